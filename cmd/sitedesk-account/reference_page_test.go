package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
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
	if got, err := os.ReadFile(name); err != nil || string(got) != want {
		t.Errorf("docs/commands.md is not what the commands' help gives; run make docs (read error: %v)", err)
	}
}

func referencePage(commands []*cobra.Command) string {
	title := func(cmd *cobra.Command) string { return strings.TrimPrefix(cmd.CommandPath(), programName+" ") }
	var page strings.Builder
	page.WriteString("# Commands\n\n`make docs` writes this page from the commands' own help. " +
		"`sitedesk-account completion --help` sets up completion in a shell.\n\n| Command | Does |\n|---|---|\n")
	for _, cmd := range commands[1:] {
		fmt.Fprintf(&page, "| [`%s`](#%s) | %s |\n", title(cmd), strings.ReplaceAll(title(cmd), " ", "-"), escapeMarkdown(cmd.Short))
	}
	for _, cmd := range commands {
		fmt.Fprintf(&page, "\n## %s\n", title(cmd))
		if cmd.Runnable() {
			fmt.Fprintf(&page, "\n%s\n", codeBlock(cmd.UseLine()))
		}
		fmt.Fprintf(&page, "\n%s\n", description(cmd))
		if rows := flagRows(cmd); rows != "" {
			fmt.Fprintf(&page, "\n| Flag | Meaning |\n|---|---|\n%s", rows)
		}
		if cmd.Example != "" {
			fmt.Fprintf(&page, "\nFor example:\n\n%s\n", codeBlock(cmd.Example))
		}
	}
	return page.String()
}

func flagRows(cmd *cobra.Command) string {
	var rows strings.Builder
	row := func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, usage := pflag.UnquoteUsage(f)
		name := strings.TrimSpace("--" + f.Name + " " + strings.ReplaceAll(value, "|", `\|`))
		if f.Shorthand != "" {
			name = "-" + f.Shorthand + ", " + name
		}
		if f.DefValue != "" && f.DefValue != "false" && f.DefValue != "0" && f.DefValue != "[]" {
			usage += " (default " + f.DefValue + ")"
		}
		fmt.Fprintf(&rows, "| `%s` | %s |\n", name, escapeMarkdown(usage))
	}
	cmd.LocalFlags().VisitAll(row)
	cmd.InheritedFlags().VisitAll(row)
	return rows.String()
}
