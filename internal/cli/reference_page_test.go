package cli

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

var writeReference = flag.Bool("write-reference", false, "write docs/commands.md instead of checking it")

func TestReferencePage(t *testing.T) {
	const name = "../../docs/commands.md"
	want := referencePage(referenceCommands())
	if *writeReference {
		if err := os.WriteFile(name, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	if got, err := os.ReadFile(name); err != nil {
		t.Fatal(err)
	} else if string(got) != want {
		t.Error("docs/commands.md is not what the commands' help gives; run make docs")
	}
}

func TestReferencePageKeepsHelpAsText(t *testing.T) {
	got := markdownHelp.description(&cobra.Command{Long: "Takes <root>/*.md, as_is:\n  a  <b>\n\n  c\n- not a list"})
	want := "\nTakes \\<root\\>/\\*.md, as\\_is:\n\n```text\na  <b>\n\nc\n```\n\n\\- not a list\n"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

var markdownMarks = regexp.MustCompile("(?m)[][\\\\`*_<>|~]|^[-+#]")

func asMarkdown(s string) string { return markdownMarks.ReplaceAllString(s, `\$0`) }

var markdownHelp = helpFormat{
	prose:    func(s string) string { return "\n" + asMarkdown(s) + "\n" },
	verbatim: func(s string) string { return "\n```text\n" + s + "\n```\n" },
}

func referencePage(commands []*cobra.Command) string {
	title := func(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), programName+" ") }
	var page strings.Builder
	page.WriteString("# Commands\n\n`make docs` writes this page from the commands' own help. " +
		"`sitedesk-account completion --help` sets up completion in a shell.\n\n| Command | Does |\n|---|---|\n")
	for _, cmd := range commands[1:] {
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", title(cmd), strings.ReplaceAll(title(cmd), " ", "-"), asMarkdown(cmd.Short))
	}
	for _, cmd := range commands {
		fmt.Fprintf(&page, "\n## %s\n", title(cmd))
		if cmd.Runnable() {
			page.WriteString(markdownHelp.block(cmd.UseLine()))
		}
		page.WriteString(markdownHelp.description(cmd))
		for i, f := range flagEntries(cmd) {
			if i == 0 {
				page.WriteString("\n| Flag | Meaning |\n|---|---|\n")
			}
			fmt.Fprintf(&page, "| `%s` | %s |\n", strings.ReplaceAll(f.form, "|", `\|`), asMarkdown(f.meaning))
		}
		if cmd.Example != "" {
			page.WriteString("\nFor example:\n" + markdownHelp.block(cmd.Example))
		}
	}
	return page.String()
}
