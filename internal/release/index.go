// Package release keeps a root's releases: their store, the index and the rollout,
// and each account's record of the release that it is on.
package release

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Index is what has been done with a root's releases. Each list has the latest last.
type Index struct {
	state.Versioned
	Releases    []string `json:"releases,omitempty"`    // provisioned, or named by an upgrade
	Named       string   `json:"named,omitempty"`       // by the last upgrade
	Provisioned []string `json:"provisioned,omitempty"` // before the first upgrade
	Reached     []string `json:"reached,omitempty"`     // every account that is not held has been on it
	Superseded  []string `json:"superseded,omitempty"`  // the root was upgraded from it
	Failed      []string `json:"failed,omitempty"`      // its verification failed, and has not passed since
	BuiltIn     []string `json:"builtIn,omitempty"`     // it is the built-in templates of some version of this tool
	// Withdrawn has the runs that withdrew each release, and Lifted those that
	// took a withdrawal back. To undo one of them is to reverse that.
	Withdrawn map[string][]string `json:"withdrawn,omitempty"`
	Lifted    map[string][]string `json:"lifted,omitempty"`
	Rollout   *Rollout            `json:"rollout,omitempty"` // while one is open
	// TakenBack is the rollout that a rollback or an undo closed. To undo that opens it again.
	TakenBack *Rollout `json:"takenBack,omitempty"`
}

// Rollout is an upgrade that is meant to reach only some accounts so far.
type Rollout struct {
	Release    string    `json:"release"`
	Opened     time.Time `json:"opened"`
	Batches    int       `json:"batches,omitempty"`    // how many have passed
	Unverified []string  `json:"unverified,omitempty"` // the accounts of a batch that has not
}

// maxListed bounds each list of the index.
const maxListed = 256

// IsWithdrawn reports whether a rollback has withdrawn a release.
func (x Index) IsWithdrawn(id string) bool { return len(x.Withdrawn[id]) > 0 }

// HasFailed reports whether a release's verification failed, and has not passed since.
func (x Index) HasFailed(id string) bool { return slices.Contains(x.Failed, id) }

// IsRejected reports whether no account should be on a release: it is withdrawn, or has failed.
func (x Index) IsRejected(id string) bool { return x.IsWithdrawn(id) || x.HasFailed(id) }

// Rejected lists the withdrawn releases, and then the failed ones.
func (x Index) Rejected() []string { return append(slices.Sorted(maps.Keys(x.Withdrawn)), x.Failed...) }

// IsRollingOut reports whether an open rollout is bringing a release.
func (x Index) IsRollingOut(id string) bool { return x.Rollout != nil && x.Rollout.Release == id }

// IsStale reports whether the root has left a release behind. One that has failed
// is not stale while its rollout is open, since that may yet go on.
func (x Index) IsStale(id string) bool {
	return x.IsWithdrawn(id) || slices.Contains(x.Superseded, id) || x.HasFailed(id) && !x.IsRollingOut(id)
}

// IsEstablished reports whether a release is current because it has reached the whole root.
func (x Index) IsEstablished(id string) bool {
	return x.Current() == id && slices.Contains(x.Reached, id)
}

// Current is the release of a new account: the last that reached the whole root, or
// before any upgrade the latest provisioned. It is never rejected, and may be "".
func (x Index) Current() string { return x.best(x.proven()) }

// Newest is the release that accounts should be on in the end.
func (x Index) Newest() string { return x.best(x.Releases) }

// Before is the release that the root had before this one, or "".
func (x Index) Before(id string) string {
	earlier := x.Releases
	if i := slices.Index(earlier, id); i >= 0 {
		earlier = earlier[:i]
	}
	proven := slices.DeleteFunc(x.proven(), func(id string) bool { return !slices.Contains(earlier, id) })
	return cmp.Or(x.best(proven), x.best(earlier))
}

// proven lists the releases that may be current, the best last. The one that the last upgrade
// named has to reach the whole root first, even if some account was provisioned with it.
func (x Index) proven() []string { return append(moveFirst(x.Provisioned, x.Named), x.Reached...) }

// best returns the last release of a list that is not rejected, or "". Any platform
// comes before the built-in templates, which a forgotten --platform must not spread.
func (x Index) best(ids []string) (builtIn string) {
	for _, id := range slices.Backward(ids) {
		switch {
		case x.IsRejected(id):
		case slices.Contains(x.BuiltIn, id):
			builtIn = cmp.Or(builtIn, id)
		default:
			return id
		}
	}
	return builtIn
}

// Needs lists the releases that --release and rollback may ask for, whatever the accounts are on.
func (x Index) Needs() []string { return []string{x.Current(), x.Newest(), x.Named, x.Before(x.Named)} }

// Classify notes whether a platform is the built-in templates. It comes before Provision and Name.
func (x *Index) Classify(p *templates.Platform) {
	if p.IsBuiltIn() {
		x.BuiltIn = addOnce(x.BuiltIn, p.ID())
	}
}

// Provision notes that an account is being provisioned with a release. After the
// first upgrade, that no longer makes the release current.
func (x *Index) Provision(id string) {
	x.Releases = addOnce(x.Releases, id)
	if x.Named != "" || x.Current() == id {
		return
	}
	for _, earlier := range append(x.Reached, id) {
		x.Provisioned = moveLast(x.Provisioned, earlier)
	}
	x.Reached = nil
}

// Name notes that an upgrade has named a release, which is then neither superseded nor withdrawn.
func (x *Index) Name(id string) {
	if o := x.Rollout; o != nil && o.Release != id && len(o.Unverified) > 0 {
		x.Fail(o.Release) // It is given up with a batch that never passed.
	}
	if x.IsWithdrawn(id) {
		x.Reached = remove(x.Reached, id) // It has to reach the whole root again.
	}
	x.Provisioned = moveFirst(x.Provisioned, x.Named)
	x.Named, x.Releases, x.Superseded = id, moveLast(x.Releases, id), remove(x.Superseded, id)
	x.TakenBack = nil
	delete(x.Withdrawn, id)
	delete(x.Lifted, id)
}

// Reach notes that every account that is not held is on a release.
func (x *Index) Reach(id string) {
	x.Releases, x.Reached = addOnce(x.Releases, id), moveLast(x.Reached, id)
	x.Superseded, x.Failed = remove(x.Superseded, id), remove(x.Failed, id)
}

// Fail notes that a release's verification failed. That says nothing against an
// established release, which an upgrade was only bringing to a straggler.
func (x *Index) Fail(id string) {
	if !x.IsEstablished(id) {
		x.Failed = addOnce(x.Failed, id)
	}
}

// Pass notes that a release's verification passed.
func (x *Index) Pass(id string) { x.Failed = remove(x.Failed, id) }

// Supersede notes releases that accounts were upgraded from.
func (x *Index) Supersede(ids []string) {
	for _, id := range ids {
		x.Superseded = addOnce(x.Superseded, id)
	}
}

// Abandon notes that no account is on a release that an upgrade named, so the
// root has not left the one before it.
func (x *Index) Abandon(id string) {
	if !x.IsWithdrawn(id) && slices.Contains(x.Releases, id) {
		x.Superseded = remove(x.Superseded, x.Before(id))
		x.Releases, x.Reached = remove(x.Releases, id), remove(x.Reached, id)
	}
}

// Withdraw notes a run of rollback, which closes that release's rollout.
func (x *Index) Withdraw(id, run string) {
	if x.IsRollingOut(id) {
		x.Rollout, x.TakenBack = nil, x.Rollout
	}
	x.Withdrawn = withRun(x.Withdrawn, id, run)
	delete(x.Lifted, id)
	if id == x.Named || x.Before(id) == x.Current() {
		x.Superseded = remove(x.Superseded, x.Before(id))
	}
}

// Undo reverses what a run did to a withdrawal. by is the run that takes it back.
func (x *Index) Undo(run, by string) {
	for id, runs := range x.Withdrawn {
		if slices.Contains(runs, run) {
			delete(x.Withdrawn, id)
			x.Lifted = withRun(x.Lifted, id, by)
			return
		}
	}
	for id, runs := range x.Lifted {
		if slices.Contains(runs, run) {
			x.Withdraw(id, by)
			return
		}
	}
}

func withRun(runs map[string][]string, id, run string) map[string][]string {
	if runs == nil {
		runs = map[string][]string{}
	}
	runs[id] = moveLast(runs[id], run)
	return runs
}

func addOnce(list []string, id string) []string {
	if slices.Contains(list, id) {
		return list
	}
	return moveLast(list, id)
}

func moveLast(list []string, id string) []string {
	list = append(remove(list, id), id)
	return list[max(0, len(list)-maxListed):]
}

// moveFirst returns a copy of the list, which starts with id if it has that.
func moveFirst(list []string, id string) []string {
	rest := remove(slices.Clone(list), id)
	if len(rest) == len(list) {
		return rest
	}
	return append([]string{id}, rest...)
}

func remove(list []string, id string) []string {
	return slices.DeleteFunc(list, func(other string) bool { return other == id })
}
