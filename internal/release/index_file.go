package release

import (
	"context"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

const indexFile = "releases.json"

// readIndex returns an empty index with an error.
func readIndex(d *plan.Draft, prefix string) (Index, error) {
	const cure = "restore it from a backup, or delete it, which forgets the open rollout and what was withdrawn"
	var index Index
	if err := state.Read(d, prefix+indexFile, &index, cure); err != nil {
		return Index{}, err
	}
	return index, nil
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

// IndexOrEmpty is Index for work on one account. The run as a whole reports an index that cannot be read.
func (r *Root) IndexOrEmpty() Index {
	index, _ := r.Index()
	return index
}

// ForgetIndex has the next call of Index read it again, as a run must that has waited for others.
func (r *Root) ForgetIndex() {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.index = nil
}

// Update changes the index under the root's lock. change may be called more than once.
func (r *Root) Update(ctx context.Context, change func(*Index)) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	var index Index
	err := r.write(ctx, func(d *plan.Draft, prefix string) (err error) {
		index, err = readIndex(d, prefix)
		if err != nil {
			return err
		}
		index.Versioned = state.Current()
		before := state.Marshal(index)
		change(&index)
		after := state.Marshal(index)
		if after == before {
			return nil
		}
		return d.Write(plan.Put{Path: prefix + indexFile, Data: after, Why: whyRelease})
	})
	if err == nil {
		r.index, r.indexErr = &index, nil
	}
	return err
}
