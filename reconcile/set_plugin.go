package reconcile

import (
	"context"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/templates"
)

// SetPlugin switches one plugin on or off in each account, by the account's own
// release. fallback is for accounts that have recorded none, and may be nil.
func SetPlugin(
	ctx context.Context,
	w fleet.Walk,
	write fleet.Write,
	fallback *templates.Platform,
	name string,
	enabled bool,
	report func(plan.Result),
) (plan.Summary, error) {
	command := "plugin remove"
	if enabled {
		command = "plugin add"
	}
	run, releases := write.As(command), NewPlanners(fallback)
	run.Subject = name
	run.Account.Platform = templates.OrDefaults(fallback).Dir()
	planAccount := func(d *plan.Draft) {
		from := releases.HeldTo(d)
		switch {
		case from != nil:
		case d.Release != "" || len(d.Findings) > 0:
			d.Fail(&text.Error{
				File:  d.Dir(),
				Cause: "its release, which has the plugins' rows, is missing",
				Cure:  "run upgrade with --platform to store it again",
				Code:  text.CodeUnknownRelease,
			})
			return
		case releases.Named == nil:
			d.Fail(&text.Error{
				File:  d.Dir(),
				Cause: "it has no recorded release to take the plugins' rows from",
				Cure:  "give --platform, or upgrade it first",
				Code:  text.CodeUnknownRelease,
			})
			return
		default:
			from = releases.Named
		}
		releases.With(from, OwnRelease).SetPlugin(d, name, enabled)
	}
	return fleet.Each(ctx, w, run, fleet.Plain(planAccount), func(r plan.Result, _ struct{}) { report(r) })
}
