package release

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// Account is where one account of a root stands.
type Account struct {
	*Record
	Name       string
	Held       bool
	Unfinished bool
	Err        error // why its record could not be read
}

// On is the release whose text the account has, or "" if that is not known.
func (a Account) On() string {
	if a.Unfinished || a.Err != nil {
		return ""
	}
	return a.Release
}

// Survey is every account of a root, in name order.
type Survey []Account

// Survey reads one small record of each account.
func (r *Root) Survey(ctx context.Context, cache Cache) (all Survey, err error) {
	err = each(ctx, r.Dir, func(d *plan.Draft) Account {
		record, err := cache.Record(d)
		d.Fail(err)
		return Account{Record: record, Held: IsHeld(d), Unfinished: record.IsUnfinished(d)}
	}, func(result plan.Result, a Account) {
		a.Name, a.Err = result.Account, result.Err
		a.Record = cmp.Or(a.Record, &Record{}) // An account that cannot be opened has none.
		all = append(all, a)
	})
	return all, err
}

// each reads every account of a root, of which there may be none.
func each[T any](ctx context.Context, root string, read fleet.Planner[T], report func(plan.Result, T)) error {
	targets, err := fleet.Root(root, fleet.Selector{})
	if err == nil {
		_, err = fleet.Run(ctx, targets, fleet.Options{Write: fleet.ReadOnly}, read, func(result plan.Result, value T) {
			if result.Outcome != plan.Skipped {
				report(result, value)
			}
		})
	}
	if text.CodeOf(err) == text.CodeNoAccounts {
		return nil
	}
	return err
}

// Err returns why the first of these accounts could not be read, if any.
func (s Survey) Err(dirs []string) error {
	for _, a := range s {
		if a.Err != nil && slices.ContainsFunc(dirs, func(dir string) bool { return filepath.Base(dir) == a.Name }) {
			return a.Err
		}
	}
	return nil
}

// Touched reports whether any account is on a release, wholly or in part, or may be.
func (s Survey) Touched(id string) bool {
	return slices.ContainsFunc(s, func(a Account) bool { return a.Release == id || a.Unfinished || a.Err != nil })
}

// Whole returns the release that every account that is not held is on, or "".
func (s Survey) Whole() (id string) {
	for _, a := range s {
		if a.Held {
			continue
		}
		if a.On() == "" || id != "" && a.On() != id {
			return ""
		}
		id = a.On()
	}
	return id
}

// Groups says which accounts are on which release: first this one, then the commonest.
func (s Survey) Groups(first string) (groups []plan.ReleaseGroup) {
	type key struct {
		release string
		held    bool
	}
	at := map[key]int{}
	for _, a := range s {
		k := key{a.On(), a.Held}
		if _, known := at[k]; !known {
			at[k], groups = len(groups), append(groups, plan.ReleaseGroup{Release: a.On(), Held: a.Held})
		}
		g := &groups[at[k]]
		g.Accounts = append(g.Accounts, a.Name)
		if g.Release != "" {
			g.Version = a.Version
		}
	}
	rank := func(g plan.ReleaseGroup) int {
		if g.Release == first && !g.Held {
			return len(s) + 1
		}
		return len(g.Accounts)
	}
	slices.SortStableFunc(groups, func(a, b plan.ReleaseGroup) int { return cmp.Compare(rank(b), rank(a)) })
	return groups
}

// Settle brings the index in line with where the accounts are.
func (x *Index) Settle(s Survey) {
	for _, a := range s {
		if a.Release != "" && a.Source == FromBuiltIn {
			x.BuiltIn = addOnce(x.BuiltIn, a.Release) // An index of format 2 does not say so.
		}
	}
	x.settleRollout(s)
	if x.Rollout != nil {
		return
	}
	x.settleNamed(s)
	// Only its own upgrade clears a failed release. Accounts that fall back on it do not.
	if whole := s.Whole(); whole != "" && !x.IsWithdrawn(whole) && (!x.HasFailed(whole) || whole == x.Named) {
		x.Reach(whole)
	}
}

// settleRollout closes a rollout that has reached every account or has none,
// and opens one again whose accounts are back.
func (x *Index) settleRollout(s Survey) {
	if o := x.TakenBack; o != nil && x.Rollout == nil && !x.IsWithdrawn(o.Release) {
		if slices.ContainsFunc(s, func(a Account) bool { return a.On() == o.Release }) {
			x.Rollout, x.TakenBack = o, nil
		}
	}
	switch o := x.Rollout; {
	case o == nil:
	case !s.Touched(o.Release):
		x.Rollout, x.TakenBack = nil, o
	case s.Whole() == o.Release && len(o.Unverified) == 0:
		x.Rollout = nil
	}
}

// settleNamed notes whether the root has taken the release that the last upgrade named.
func (x *Index) settleNamed(s Survey) {
	if x.Named == "" {
		return
	}
	if !s.Touched(x.Named) {
		x.Abandon(x.Named)
		return
	}
	x.Releases = addOnce(x.Releases, x.Named) // An undo that abandoned it may have been undone.
	for _, a := range s {
		if a.Release == x.Named && !x.IsWithdrawn(x.Named) {
			x.Supersede(a.FormerReleases)
		}
	}
}

// DropUnneeded removes the releases that no account, kept record or rollback
// needs. stored is from before the survey, so that one which another run has
// stored since is not among them.
func (r *Root) DropUnneeded(ctx context.Context, stored []Stored, s Survey) error {
	index, err := r.Index()
	if err != nil || slices.ContainsFunc(s, func(a Account) bool { return a.Err != nil }) {
		return err
	}
	unneeded := map[string]bool{}
	for _, release := range stored {
		unneeded[release.ID] = true
	}
	need := func(ids []string) {
		for _, id := range ids {
			delete(unneeded, id)
		}
	}
	need(index.Needs())
	rejected := index.Rejected()
	for _, a := range s {
		need(a.Needs(rejected))
	}
	if len(unneeded) == 0 {
		return nil
	}
	scan, stop := context.WithCancel(ctx)
	defer stop()
	err = each(scan, r.Dir, releasesInHistory, func(result plan.Result, ids []string) {
		need(ids)
		if result.Err != nil {
			clear(unneeded) // what it needs is not known
		}
		if len(unneeded) == 0 {
			stop()
		}
	})
	if len(unneeded) == 0 {
		return nil
	}
	if err != nil {
		return err
	}
	return r.Drop(ctx, slices.Sorted(maps.Keys(unneeded)))
}

func releasesInHistory(d *plan.Draft) (ids []string) {
	names, err := state.History(d)
	d.Fail(err)
	for _, name := range names {
		ids = append(ids, state.ReadReleases(d, name)...)
	}
	return ids
}
