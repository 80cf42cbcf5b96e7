package fleet

import (
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// failureLimit paces a run that has Options.MaxFailures. A write that fails shows only
// when it has ended, so the run starts with few accounts in hand, and takes one
// more for each that it has written. A fault that hits them all touches limit + 1.
type failureLimit struct {
	limit int

	mu              sync.Mutex
	ended           sync.Cond
	inHand, written int
}

// newFailureLimit returns nil, which limits nothing, for a nil limit.
func newFailureLimit(limit *int) *failureLimit {
	if limit == nil {
		return nil
	}
	f := &failureLimit{limit: *limit}
	f.ended.L = &f.mu
	return f
}

// admit waits until another account may be started. It reports false if too many have failed.
func (f *failureLimit) admit(failed func() int) bool {
	if f == nil {
		return true
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for f.inHand > 0 && f.inHand+failed() > f.limit+f.written {
		f.ended.Wait()
	}
	if failed() > f.limit {
		return false
	}
	f.inHand++
	return true
}

// finish is called once for each account that was admitted.
func (f *failureLimit) finish(outcome plan.Outcome) {
	if f == nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	f.inHand--
	if outcome == plan.Changed {
		f.written++
	}
	f.ended.Signal()
}
