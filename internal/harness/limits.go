package harness

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/harness/codex"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Limit is a way to start a harness without hooks that are enforced on a plain start.
type Limit struct {
	Harness Harness `json:"harness"`
	Route   string  `json:"route"`
	Cure    string  `json:"cure"`
}

const homeCure = "run hooks install --home as the agents' user"

var flagsWithoutHooks = map[Harness]string{
	Claude:   "--bare, --safe-mode, --restricted, --setting-sources or --settings",
	Codex:    "--disable hooks, --ignore-user-config, --config or --profile",
	OpenCode: "--pure or --attach",
	Pi:       "--no-extensions or --agent-dir",
}

// Limits lists what no reading of a harness's settings can rule out.
func (host *Host) Limits(h Harness) []Limit {
	route := "with " + flagsWithoutHooks[h] + ", or in another environment"
	if h == Claude || h == Codex {
		route += " or folder"
	}
	limits := []Limit{{h, route, "start agents through run, which checks"}}
	if h != Claude {
		return limits
	}
	settings := slices.Concat(host.claude().Managed, host.claude().User)
	if prefix, _ := claude.Variable(claude.ShellPrefix, settings); prefix != "" {
		route := "with a " + claude.ShellPrefix + " that does not run its argument and pass on its exit code"
		limits = append(limits, Limit{h, route, "unset it, or look at when the guard last ran"})
	}
	return limits
}

// AccountLimits lists the starts in an account that its own hooks do not cover,
// and for Codex a setting that waits only for the project to be trusted.
func (host *Host) AccountLimits(d *plan.Draft, h Harness) (limits []Limit) {
	switch {
	case h == Claude && !Overall(host.userClaude()).Enforced():
		limits = []Limit{{h, "in a subfolder of an account", homeCure}}
		if _, isRepository, _ := d.Type(layout.GitDir); isRepository && !worktreesHaveHooks(d) {
			limits = append(limits, Limit{h, "with -w, where the worktree gets no current copy of " + claude.SettingsFile, homeCure})
		}
	case h == Codex && HasProjectSettings(d, h):
		name := d.Dir() + "/" + codex.ProjectFile
		if fault, _ := codex.FeatureOff([]codex.Layer{codex.ReadLayer(name)}, "features"); fault != nil {
			limits = []Limit{
				{
					h,
					"in " + text.Printable(d.Dir()) + " once that project is trusted",
					"remove the hooks feature from its " + codex.ProjectFile,
				},
			}
		}
	}
	return limits
}

// NoteUserHooks adds to the rows of an account whose own hooks would not run that
// the user's would. Their state stays: it is the account's, whoever starts an agent there.
func (host *Host) NoteUserHooks(d *plan.Draft, rows []Row) []Row {
	if Overall(rows).Enforced() || Overall(host.userClaude()).State == NotInstalled ||
		!Overall(host.UserStatusAt(Claude, cmdline.Start{Dir: d.Dir()})).Enforced() {
		return rows
	}
	for i, row := range rows {
		if !row.Enforced() {
			rows[i].Detail += "; meanwhile the hooks in this user's own settings run here"
		}
	}
	return rows
}

// HasProjectSettings reports whether an account has settings that bear on hooks in a user's own.
func HasProjectSettings(d *plan.Draft, h Harness) bool {
	if h != Codex {
		return false
	}
	_, exists, _ := d.Type(codex.ProjectFile)
	return exists
}
