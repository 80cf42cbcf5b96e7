// Package status reports the state of accounts, and changes nothing.
package status

import (
	"cmp"
	"context"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/registry"
	"github.com/sitedesk/sitedesk-account/templates"
)

// State is what a routing line leads to.
type State string

// The states.
const (
	OK       State = "ok"
	Disabled State = "disabled (operator)"
	Missing  State = "missing file"
	Degraded State = "degraded — chrome not running"
)

// browserUser is the specialist that needs Chrome.
const browserUser = "personal-assistant"

// Specialist is one routing line.
type Specialist struct {
	Name   string `json:"name"`
	Status State  `json:"status"`
}

// Report is the state of one account.
type Report struct {
	Account     string         `json:"account"`    // the directory's name
	Registered  int            `json:"registered"` // routing lines
	Missing     int            `json:"missing"`
	Disabled    int            `json:"disabled"`
	Specialists []Specialist   `json:"specialists"` // in file order
	Withheld    []string       `json:"withheld"`    // names in the store that have no line
	Findings    []plan.Finding `json:"findings"`    // each a reconcile.Finding
	Fenced      bool           `json:"fenced"`      // its deny fence has rows
	// Guard is "enforced" if Claude Code and every other harness that the user has
	// would run the hooks, and else what hooks status says. GuardDetail then gives the cause and the cure.
	Guard       string  `json:"guard"`
	GuardDetail string  `json:"guardDetail,omitempty"`
	Sandbox     Sandbox `json:"sandbox"`
	Private     bool    `json:"private"`   // it is new, or an upgrade has given it the defaults
	Suspended   bool    `json:"suspended"` // no agent may work in it

	Release      string       `json:"release"` // empty if it is not known
	Version      string       `json:"version"` // of that release, if it has one
	ReleaseState ReleaseState `json:"releaseState"`
	Edited       []string     `json:"edited"`            // files in which the operator changed a template; nil if that is not known
	Deleted      []string     `json:"deleted,omitempty"` // its release's files that the operator deleted, and that stay so
	Role         string       `json:"role"`
	Tier         string       `json:"tier"`
	Plugins      []string     `json:"plugins"` // the enabled ones; nil if they are not known

	// Unknown names the fields that say nothing, because a file could not be read:
	// "fenced", "specialists" with its counts, "role", "tier" and "plugins".
	Unknown []string       `json:"unknown,omitempty"`
	Error   string         `json:"error,omitempty"` // what could not be read; the rest holds
	Code    text.ErrorCode `json:"code,omitempty"`
}

// Sandbox says whether the agents' commands are confined. Its State is "off",
// "enforced", or else what hooks status says.
type Sandbox = harness.SandboxSummary

// Options says what to look at.
type Options struct {
	Platform   *templates.Platform // what ReleaseState and missing plugins are judged by; nil leaves that to the root
	ChromeDown bool                // a live personal-assistant is Degraded

	// For All, as in reconcile.Options.
	fleet.Selector
	Jobs     int
	Progress func(done, total int)
}

// One reads one account and writes nothing. With an error, the report has
// what could still be read.
func One(ctx context.Context, dir string, opts Options) (Report, error) {
	run, survey := opts.prepare()
	run.AnyDir = true
	result, report := fleet.One(ctx, dir, run, survey)
	return report.with(result), result.Err
}

// each passes over the accounts that are skipped, such as an account's second name.
func each(ctx context.Context, root string, opts Options, report func(Report)) error {
	targets, err := fleet.Root(root, WithFindings(release.WithReleases(opts.Selector)))
	if err != nil {
		return err
	}
	run, survey := opts.prepare()
	_, err = fleet.Run(ctx, targets, run, survey, func(result plan.Result, r Report) {
		if result.Outcome != plan.Skipped {
			report(r.with(result))
		}
	})
	return err
}

func (o Options) prepare() (fleet.Options, fleet.Planner[Report]) {
	from, releases := templates.OrDefaults(o.Platform), reconcile.NewPlanners(o.Platform)
	host := harness.NewHost().CheckCopies()
	run := fleet.Options{Write: fleet.ReadOnly, Jobs: o.Jobs, Progress: o.Progress, Account: account.Options{Platform: from.Dir()}}
	machine := newMachine()
	plugins := new(release.PluginChecks)
	return run, func(d *plan.Draft) Report {
		if err := d.CheckDamage(); err != nil {
			d.Fail(err)
			return Report{}
		}
		if err := registry.CheckAccount(d); err != nil {
			d.Fail(err)
			return Report{}
		}
		r := o.specialists(d)
		own := releases.HeldTo(d)
		if !releases.With(cmp.Or(releases.Named, own, from), reconcile.OwnRelease).Inspect(d, own) {
			r.Unknown = append(r.Unknown, "fenced")
		}
		r.readRelease(d, releases)
		releases.InspectPlugins(d, plugins)
		r.readProfile(d, releases, cmp.Or(own, releases.Named))
		r.readPrivacy(d, machine)
		settings.Inspect(d)
		guard := host.Guarded(d)
		r.Guard, r.GuardDetail = string(guard.State), guard.Detail
		r.Sandbox = host.InspectSandbox(d)
		if guard.State != harness.Enforced {
			d.Report(plan.GuardUnregistered, ".claude/settings.json", 0, "the write guard is not enforced: "+guard.Detail)
		}
		return r
	}
}

func (o Options) specialists(d *plan.Draft) (r Report) {
	all, routed := registry.Survey(d)
	for _, name := range routed {
		state := Missing
		switch live := all.Live.Has(name); {
		case live && o.ChromeDown && name == browserUser:
			state = Degraded
		case live:
			state = OK
		case all.Store.Names.Has(name):
			state = Disabled
			r.Disabled++
		default:
			r.Missing++
		}
		r.Specialists = append(r.Specialists, Specialist{name, state})
	}
	r.Registered = len(routed)
	if routed == nil && len(d.Errors) > 0 {
		r.Unknown = append(r.Unknown, "specialists")
	}
	slices.Sort(routed)
	r.Withheld = slices.DeleteFunc(all.Store.Names, specialist.Names(routed).Has)
	return r
}

// with adds the run's part, and makes every list one that JSON shows as [].
func (r Report) with(result plan.Result) Report {
	r.Account, r.Findings, r.Fenced, r.Error = result.Account, result.Findings, result.Fenced, result.Error
	r.Code, r.ReleaseState = result.Code, cmp.Or(r.ReleaseState, ReleaseUnknown)
	if r.Guard == "" { // it was not looked into at all
		r.Unknown = []string{"specialists", "fenced", "role", "tier", "plugins"}
	}
	if r.Specialists == nil {
		r.Specialists = []Specialist{}
	}
	if r.Withheld == nil {
		r.Withheld = []string{}
	}
	return r
}
