package fleet

import (
	"path/filepath"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// newResult lets go of the files' bytes, so that a report holds little memory.
func newResult(dir, run string, p plan.Plan, withDiff bool) plan.Result {
	r := plan.Result{
		Account: filepath.Base(dir), Dir: dir, Run: run, Outcome: plan.Unchanged,
		Changes: plan.Changes(p.Steps), Findings: p.Findings, Facts: p.Facts, Note: strings.Join(p.Notes, "; "),
	}
	if r.Findings == nil {
		r.Findings = []plan.Finding{}
	}
	if len(p.Steps) == 0 && p.Access != nil {
		r.Changes = append(r.Changes, accessChange(dir))
	}
	if len(r.Changes) > 0 {
		r.Outcome = plan.Changed
	} else if p.Skipped {
		r.Outcome = plan.Skipped
	}
	if withDiff {
		r.Diff = plan.Diff(r.Account, p.Steps)
	}
	for i, err := range p.Errors {
		p.Errors[i] = text.InDir(dir, err)
	}
	r.Err = text.Join(p.Errors)
	if r.Err != nil {
		r.Created = false
		r.Outcome, r.Error, r.Code = plan.Failed, r.Err.Error(), text.CodeOf(r.Err)
	}
	return r
}

// Failure is the result for a directory that was not reached.
func Failure(dir string, err error) plan.Result {
	return newResult(dir, "", plan.Plan{Errors: []error{err}}, false)
}

// outcome is a finished target. The zero value is a directory that is no account.
type outcome[T any] struct {
	plan.Result
	value T
}

// order passes outcomes on in the order of their targets. Whoever finishes the
// next one reports it, so a slow reader of the report slows the run down
// instead of filling memory.
type order[T any] struct {
	mu       sync.Mutex
	next     int
	early    map[int]*outcome[T]
	total    int
	summary  plan.Summary
	report   func(plan.Result, T)
	progress func(done, total int)
	failures *failureLimit
}

func (o *order[T]) put(i int, done outcome[T]) {
	defer o.failures.finish(done.Outcome)
	o.mu.Lock()
	defer o.mu.Unlock()
	due := i == o.next
	if !due {
		o.early[i] = new(done)
	}
	for due {
		o.next++
		if plan.Count(&o.summary, done.Outcome) && o.report != nil {
			o.report(done.Result, done.value)
		}
		if next := o.early[o.next]; next != nil {
			done = *next
			delete(o.early, o.next)
		} else {
			due = false
		}
	}
	if o.progress != nil {
		o.progress(o.next+len(o.early), o.total)
	}
}
