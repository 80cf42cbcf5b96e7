package reconcile

import (
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Options says how to run. The zero value writes, and holds each account to its own release.
type Options struct {
	Platform *templates.Platform // nil is each account's own release, or else templates.Defaults

	// Program is the path of a sitedesk-account binary. The guard that hooks
	// run is a copy of it, kept beside the accounts.
	Program string

	fleet.Write
	fleet.Selector     // among a root's accounts; choosing none is an error
	Jobs           int // accounts in hand at once; 0 chooses

	// Report is called with each account's result, in name order and never
	// twice at once. Progress is called as directories are finished.
	Report   func(Result)
	Progress func(done, total int)
}

// Targets lists the accounts under a root that the options choose.
func (o Options) Targets(dir string) (fleet.Targets, error) {
	return fleet.Root(dir, release.WithReleases(o.Selector))
}

// Fleet returns the options of a run that the history knows by this command.
func (o Options) Fleet(command string) fleet.Options {
	run := o.As(command)
	run.Jobs, run.Progress = o.Jobs, o.Progress
	run.Account.Platform = templates.OrDefaults(o.Platform).Dir()
	run.BeforeMigration = harness.ReplaceOutdatedCopy(o.Program)
	return run
}
