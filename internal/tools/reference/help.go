package main

import (
	"regexp"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitedesk/sitedesk-account/internal/cli"
	"github.com/sitedesk/sitedesk-account/internal/cli/view"
)

// referenceCommands lists the root and every command that the help shows.
func referenceCommands(version string) (all []*cobra.Command) {
	var walk func(cmd *cobra.Command)
	walk = func(cmd *cobra.Command) {
		all = append(all, cmd)
		for _, sub := range cmd.Commands() {
			if sub.IsAvailableCommand() {
				walk(sub)
			}
		}
	}
	root := cli.NewRoot(view.NewConsole(nil, view.Stream{}, view.Stream{}), version)
	root.InitDefaultVersionFlag()
	walk(root)
	return all
}

type helpEntry struct{ form, meaning string }

// flagEntries gives a command's flags as its help shows them.
func flagEntries(cmd *cobra.Command) (entries []helpEntry) {
	add := func(f *pflag.Flag) {
		if f.Hidden {
			return
		}
		value, meaning := pflag.UnquoteUsage(f)
		form := strings.TrimSpace("--" + f.Name + " " + value)
		if f.Shorthand != "" {
			form = "-" + f.Shorthand + ", " + form
		}
		if f.DefValue != "" && f.DefValue != "false" && f.DefValue != "0" && f.DefValue != "[]" {
			meaning += " (default " + f.DefValue + ")"
		}
		entries = append(entries, helpEntry{form, meaning})
	}
	cmd.LocalFlags().VisitAll(add)
	cmd.InheritedFlags().VisitAll(add)
	return entries
}

// helpFormat turns plain help into a markup language.
type helpFormat struct{ prose, verbatim func(string) string }

var (
	indentedLines = regexp.MustCompile(`(?m)^  .*(\n+  .*)*`)
	helpIndent    = regexp.MustCompile(`(?m)^  `)
)

func (f helpFormat) block(text string) string {
	return f.verbatim(helpIndent.ReplaceAllString(text, ""))
}

// description keeps the layout of indented lines, and lets the rest flow.
func (f helpFormat) description(cmd *cobra.Command) string {
	if cmd.Long == "" {
		return f.prose(cmd.Short + ".")
	}
	var out strings.Builder
	blocks := indentedLines.FindAllString(cmd.Long, -1)
	for i, between := range indentedLines.Split(cmd.Long, -1) {
		for paragraph := range strings.SplitSeq(strings.TrimSpace(between), "\n\n") {
			if paragraph != "" {
				out.WriteString(f.prose(paragraph))
			}
		}
		if i < len(blocks) {
			out.WriteString(f.block(blocks[i]))
		}
	}
	return out.String()
}
