package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestReferenceKeepsHelpAsText(t *testing.T) {
	got := helpMarkdown("Takes <root>/*.md, as_is:\n  a  <b>\n\n  c\n- not a list")
	want := "Takes \\<root\\>/\\*.md, as\\_is:\n\n```text\na  <b>\n\nc\n```\n\n\\- not a list"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

// referenceCommands lists the root and every command that the help shows.
func referenceCommands() (all []*cobra.Command) {
	var walk func(cmd *cobra.Command)
	walk = func(cmd *cobra.Command) {
		all = append(all, cmd)
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				walk(sub)
			}
		}
	}
	root := newRoot(newConsole(os.Stdout, os.Stderr))
	root.InitDefaultVersionFlag()
	walk(root)
	return all
}

func description(cmd *cobra.Command) string {
	if cmd.Long == "" {
		return escapeMarkdown(cmd.Short) + "."
	}
	return helpMarkdown(cmd.Long)
}

var (
	indentedLines = regexp.MustCompile(`(?m)^  .*(\n+  .*)*`)
	indent        = regexp.MustCompile(`(?m)^  `)
	markup        = regexp.MustCompile("(?m)[][\\\\`*_<>|~]|^[-+#]")
)

// helpMarkdown keeps plain help as it reads in a terminal: indented lines are laid out by hand.
func helpMarkdown(help string) string {
	var parts []string
	blocks := indentedLines.FindAllString(help, -1)
	for i, prose := range indentedLines.Split(help, -1) {
		if prose = strings.TrimSpace(prose); prose != "" {
			parts = append(parts, escapeMarkdown(prose))
		}
		if i < len(blocks) {
			parts = append(parts, codeBlock(blocks[i]))
		}
	}
	return strings.Join(parts, "\n\n")
}

func escapeMarkdown(s string) string { return markup.ReplaceAllString(s, `\$0`) }

func codeBlock(s string) string { return "```text\n" + indent.ReplaceAllString(s, "") + "\n```" }
