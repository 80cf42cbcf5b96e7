// Package release keeps a root's releases: their store, the index and the rollout,
// and each account's record of the release that it is on.
package release

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

const indexFile = "releases.json"

// Index is what has been done with a root's releases. Each list has the latest last.
type Index struct {
	state.Versioned
	Releases    []string `json:"releases,omitempty"` // provisioned, or named by an upgrade
	Named       string   `json:"named,omitempty"`    // by the last upgrade
	Provisioned []string `json:"provisioned,omitempty"`
	Reached     []string `json:"reached,omitempty"`    // every account that is not held has been on it
	Superseded  []string `json:"superseded,omitempty"` // the root was upgraded from it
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

func readIndex(d *plan.Draft, prefix string) (index Index, err error) {
	err = state.Read(
		d,
		prefix+indexFile,
		&index,
		"restore it from a backup, or delete it, which forgets the open rollout and what was withdrawn",
	)
	return index, err
}

// Index returns the index as it was first read, or as Update left it.
func (r *Root) Index() (Index, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.index == nil {
		r.index = new(Index)
		r.indexErr = r.read(func(d *plan.Draft) (err error) {
			*r.index, err = readIndex(d, "")
			return err
		})
	}
	return *r.index, r.indexErr
}

// Update changes the index under the root's lock. change may be called more than once.
func (r *Root) Update(ctx context.Context, change func(*Index)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var index Index
	err := r.write(ctx, func(d *plan.Draft, prefix string) (err error) {
		if index, err = readIndex(d, prefix); err != nil {
			return err
		}
		index.Versioned = state.Current()
		before := state.Marshal(index)
		change(&index)
		if state.Marshal(index) == before {
			return nil
		}
		return d.Write(plan.Put{Path: prefix + indexFile, Data: state.Marshal(index), Why: whyRelease})
	})
	if err == nil {
		r.index, r.indexErr = &index, nil
	}
	return err
}

// IsWithdrawn reports whether a rollback has withdrawn a release.
func (x Index) IsWithdrawn(id string) bool { return len(x.Withdrawn[id]) > 0 }

// WithdrawnIDs lists the withdrawn releases.
func (x Index) WithdrawnIDs() []string { return slices.Sorted(maps.Keys(x.Withdrawn)) }

// IsStale reports whether the root has left a release behind.
func (x Index) IsStale(id string) bool { return x.IsWithdrawn(id) || slices.Contains(x.Superseded, id) }

// latest returns the last release of a list that is not withdrawn, or "".
func (x Index) latest(ids []string) string {
	for _, id := range slices.Backward(ids) {
		if !x.IsWithdrawn(id) {
			return id
		}
	}
	return ""
}

// Current is the last release that reached the whole root, or before that the latest provisioned.
func (x Index) Current() string { return cmp.Or(x.latest(x.Reached), x.latest(x.Provisioned)) }

// Newest is the release that accounts should be on in the end.
func (x Index) Newest() string { return x.latest(x.Releases) }

// Before is the release that the root had before this one, or "".
func (x Index) Before(id string) string {
	earlier := x.Releases
	if i := slices.Index(earlier, id); i >= 0 {
		earlier = earlier[:i]
	}
	reached := slices.DeleteFunc(slices.Clone(x.Reached), func(id string) bool { return !slices.Contains(earlier, id) })
	return cmp.Or(x.latest(reached), x.latest(earlier))
}

// Needs lists the releases that --release and rollback may ask for, whatever the accounts are on.
func (x Index) Needs() []string {
	return []string{x.Current(), x.Newest(), x.Named, x.Before(x.Named), x.latest(x.Provisioned)}
}

// Provision notes that an account is being provisioned with a release.
func (x *Index) Provision(id string) {
	x.Provisioned = moveLast(x.Provisioned, id)
	if !slices.Contains(x.Releases, id) {
		x.Releases = moveLast(x.Releases, id)
	}
}

// Name notes that an upgrade has named a release, which is then neither stale nor withdrawn.
func (x *Index) Name(id string) {
	x.Named, x.Releases, x.Superseded = id, moveLast(x.Releases, id), remove(x.Superseded, id)
	x.TakenBack = nil
	delete(x.Withdrawn, id)
	delete(x.Lifted, id)
}

// Reach notes that every account that is not held is on a release.
func (x *Index) Reach(id string) {
	if !slices.Contains(x.Releases, id) {
		x.Releases = moveLast(x.Releases, id)
	}
	x.Reached, x.Superseded = moveLast(x.Reached, id), remove(x.Superseded, id)
}

// Supersede notes releases that accounts were upgraded from.
func (x *Index) Supersede(ids []string) {
	for _, id := range ids {
		if !slices.Contains(x.Superseded, id) {
			x.Superseded = moveLast(x.Superseded, id)
		}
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

// Withdraw notes a run of rollback, which closes an open rollout.
func (x *Index) Withdraw(id, run string) {
	if x.Rollout != nil && x.Rollout.Release == id {
		x.TakenBack = x.Rollout
	}
	x.Withdrawn, x.Rollout = withRun(x.Withdrawn, id, run), nil
	delete(x.Lifted, id)
	x.Superseded = remove(x.Superseded, x.Before(id))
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

func moveLast(list []string, id string) []string {
	list = append(remove(list, id), id)
	return list[max(0, len(list)-maxListed):]
}

func remove(list []string, id string) []string {
	return slices.DeleteFunc(list, func(other string) bool { return other == id })
}
