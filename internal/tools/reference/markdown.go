package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
)

var markdownMarks = regexp.MustCompile("(?m)[][\\\\`*_<>|~]|^[-+#]")

func asMarkdown(s string) string { return markdownMarks.ReplaceAllString(s, `\$0`) }

var markdownHelp = helpFormat{
	prose:    func(s string) string { return "\n" + asMarkdown(s) + "\n" },
	verbatim: func(s string) string { return "\n```text\n" + s + "\n```\n" },
}

func referencePage(commands []*cobra.Command) string {
	title := func(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), view.Program+" ") }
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
