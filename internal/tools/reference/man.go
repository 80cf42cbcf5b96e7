package main

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
)

var (
	// Left alone, groff sets these as typographic signs, and a pasted command fails.
	roffSigns   = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`)
	roffRequest = regexp.MustCompile(`(?m)^\.`)
)

func asRoff(s string) string { return roffRequest.ReplaceAllString(roffSigns.Replace(s), `\&.`) }

var roffHelp = helpFormat{
	prose:    func(s string) string { return ".PP\n" + asRoff(s) + "\n" },
	verbatim: func(s string) string { return ".PP\n.EX\n" + asRoff(s) + "\n.EE\n" },
}

func manName(cmd *cobra.Command) string { return strings.ReplaceAll(cmd.CommandPath(), " ", "-") }

// manPage stands in for cobra/doc, which shows "--exclude GLOB" as "--exclude=[]".
func manPage(cmd *cobra.Command) string {
	var page strings.Builder
	fmt.Fprintf(&page, ".TH %s 1 \"\" \"%s %s\" \" \"\n.nh\n.ad l\n", strings.ToUpper(manName(cmd)), view.Program,
		cmd.Root().Version)
	fmt.Fprintf(&page, ".SH NAME\n%s \\- %s\n", manName(cmd), asRoff(cmd.Short))
	synopsis := cmd.UseLine()
	if !cmd.Runnable() {
		synopsis = cmd.CommandPath() + " COMMAND"
	}
	fmt.Fprintf(&page, ".SH SYNOPSIS\n%s\n.SH DESCRIPTION\n%s", asRoff(synopsis), roffHelp.description(cmd))

	list := func(heading string, entries []helpEntry) {
		if len(entries) > 0 {
			fmt.Fprintf(&page, ".SH %s\n", heading)
		}
		for _, e := range entries {
			fmt.Fprintf(&page, ".TP\n\\fB%s\\fR\n%s\n", asRoff(e.form), asRoff(e.meaning))
		}
	}
	var subcommands []helpEntry
	for _, sub := range cmd.Commands() {
		if sub.IsAvailableCommand() {
			subcommands = append(subcommands, helpEntry{manName(sub) + "(1)", sub.Short})
		}
	}
	list("COMMANDS", subcommands)
	list("OPTIONS", flagEntries(cmd))
	if cmd.Example != "" {
		page.WriteString(".SH EXAMPLES\n" + roffHelp.block(cmd.Example))
	}
	if cmd.HasParent() {
		fmt.Fprintf(&page, ".SH SEE ALSO\n.BR %s (1)\n", asRoff(manName(cmd.Parent())))
	}
	return page.String()
}
