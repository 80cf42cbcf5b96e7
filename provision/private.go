package provision

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/privacy"
	"github.com/sitedesk/sitedesk-account/internal/release"
)

// hookOptions are those of one account, whose draft has no steps yet.
func (r *run) hookOptions(d *plan.Draft) harness.Options {
	o := r.hooks
	o.Isolation = r.Isolation
	if r.profile != nil {
		o.Privacy.House = r.profile.Role == House
		o.Privacy.New = privacy.NewAccount(d, strings.Contains(r.Owner, ":"))
	}
	return o
}

// makesPrivate is the upgrade that gives an existing account the defaults, or nil.
// provision never does, so that changing a profile stops no agent. An account that
// failed to take its release waits too, since no rollback of that release would reach it.
func (r *run) makesPrivate(before string, merged bool) *privacy.Releases {
	switch {
	case r.profile != nil:
		return nil
	case merged:
		return &privacy.Releases{From: before, To: r.release()}
	case r.releases.Named == nil:
		return &privacy.Releases{From: before, To: before}
	}
	return nil
}

// madePrivateBy reports whether the upgrade to a release gave an account the defaults.
func madePrivateBy(d *plan.Draft, id string) bool {
	holds, _ := privacy.Read(d) // Planning the hooks reports an entry that cannot be read.
	return holds.Upgrade.Done && holds.Upgrade.To == id && !release.IsHeld(d)
}

// madePrivateOn is madePrivateBy for an account that was on the release already. Any
// other that has no release to go back to is left whole, for undo.
func madePrivateOn(d *plan.Draft, id string) bool {
	holds, _ := privacy.Read(d)
	return holds.Upgrade.OnlyDefaults() && madePrivateBy(d, id)
}

// rollBackHooks repairs the hooks of an account that leaves a release, and takes back the defaults that came with it.
func rollBackHooks(host *harness.Host, d *plan.Draft, from string) {
	if madePrivateBy(d, from) {
		host.TakeBackDefaults(d)
	} else {
		host.Repair(d)
	}
}

// broughtOnlyDefaults reports whether the upgrade that named a release, or named
// none, made accounts private and moved none of those. To withdraw the release would
// then take every account off one that it had before that upgrade.
func broughtOnlyDefaults(at *release.Root, named string) (only bool) {
	all, err := fleet.Root(at.Dir, fleet.Selector{})
	if err != nil {
		return false
	}
	dirs, _ := all.Dirs() // A root without accounts has had no upgrade.
	for _, dir := range dirs {
		holds, _ := access.Read(dir)
		if upgrade := holds.Upgrade; upgrade.Done && (upgrade.To == named || named == "") {
			if !upgrade.OnlyDefaults() {
				return false
			}
			only = true
		}
	}
	return only
}

// planDefaultsBack takes the defaults from an account whose last upgrade brought nothing else.
func planDefaultsBack(host *harness.Host, d *plan.Draft) {
	holds, err := privacy.Read(d)
	d.Fail(err)
	switch {
	case !holds.Private || !holds.Upgrade.OnlyDefaults():
	case release.IsHeld(d):
		release.SkipHeld(d)
	default:
		host.TakeBackDefaults(d)
	}
}

func wasMadePrivate(r plan.Result) bool {
	return r.Defaults == plan.DefaultsOn || r.Defaults == plan.DefaultsNeedRun
}
