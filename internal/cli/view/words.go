package view

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// sample is such as "5 accounts (a, b, c, ...)".
func sample(s plan.Sample) string {
	names := text.Printable(strings.Join(s.First, ", "))
	if s.Count > len(s.First) {
		names += ", ..."
	}
	return text.Count(s.Count, "account") + " (" + names + ")"
}

func rolloutName(o *plan.Rollout) string { return releaseName(o.Release, o.Version) }

// releaseName is such as "3f1c9a27be04 (1.4.0)".
func releaseName(id, version string) string {
	switch {
	case id == "":
		return "no known release"
	case version == "":
		return text.Printable(id)
	}
	return text.Printable(id + " (" + version + ")")
}

func shellWord(s string) string { return text.Printable(text.ShellQuote(s)) }

// sampleOf is sample for all the accounts' names.
func sampleOf(names []string) string {
	const shown = 8
	return sample(plan.Sample{Count: len(names), First: names[:min(len(names), shown)]})
}

// undoCall is the command that takes a run back in every account of a root.
func undoCall(program, root, run string) string {
	return shellWord(program) + " undo --all " + shellWord(root) + " --run " + run
}
