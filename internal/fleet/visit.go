package fleet

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

const vanished = "it vanished during the run"

// visit takes no lock unless there is something to write.
func (p *pass[T]) visit(ctx context.Context, i int, draft *plan.Draft) {
	path, inRoot := p.targets.path(i), p.targets.root != ""
	opts := p.Account
	opts.Closed = guard.ClosedNames
	dir, err := account.Open(path, opts)
	if errors.Is(err, fs.ErrNotExist) && p.Create {
		if p.create(ctx, i) {
			return
		}
		dir, err = account.Open(path, opts)
	}
	switch {
	case err == nil:
	case inRoot && errors.Is(err, fs.ErrNotExist):
		p.skip(i, vanished)
		return
	case inRoot && filepath.Base(path) == "lost+found":
		p.order.put(i, outcome[T]{})
		return
	default:
		p.fail(i, err)
		return
	}

	draft.Reset(path, dir)
	switch isAccount := (p.AnyDir && !inRoot) || draft.IsAccount(); {
	case !isAccount && !inRoot:
		p.fail(i, notAnAccount(path))
	case !isAccount && dir.Vanished():
		p.skip(i, vanished)
	case !isAccount:
		p.order.put(i, outcome[T]{})
	case p.targets.aliases[p.targets.names[i]] != "":
		p.skip(i, "it is a link to the account "+p.targets.aliases[p.targets.names[i]])
	case p.LockFirst && !p.DryRun:
		p.write(ctx, i, dir)
		return
	default:
		value := p.planner(draft)
		planned := draft.Finish()
		if !p.DryRun && (len(planned.Steps) > 0 || planned.HasTempFiles) {
			p.write(ctx, i, dir)
			return
		}
		p.finish(i, dir, planned, value)
	}
	dir.Close()
}

func notAnAccount(path string) error {
	return &text.Error{
		File: path, Cause: "it is not an account: it has neither account.json nor SCHEMA.md",
		Cure: "use --all for a root of accounts, or provision to make it one",
	}
}

// write hands the account to a goroutine of its own, which gives up its place
// while it waits for a lock: a stuck account delays no other.
func (p *pass[T]) write(ctx context.Context, i int, dir *account.Dir) {
	p.writers <- struct{}{}
	p.work.Go(func() {
		defer func() { <-p.writers }()
		defer dir.Close()
		err := dir.Lock(ctx, 0)
		if errors.Is(err, account.ErrLocked) {
			p.waiting <- struct{}{}
			<-p.writers
			err = dir.Lock(ctx, p.LockTimeout)
			<-p.waiting
			p.writers <- struct{}{}
		}
		var value T
		if err != nil {
			p.finish(i, dir, plan.Plan{Errors: []error{err}}, value)
			return
		}
		run := p.run
		if p.written.Add(1) > groupFrom && cap(p.writers) > 1 {
			run.Group = &p.group
		}
		gone, appended := false, 0
		done := dir.Apply(run, func() plan.Plan {
			draft := plan.NewDraft(p.targets.path(i), dir)
			if gone = dir.Vanished() || (p.targets.root != "" && !draft.IsAccount()); gone {
				return plan.Plan{}
			}
			value = p.planner(draft)
			if r := draft.Routing; r != nil {
				// A later plan finds in place the lines that an earlier one wrote.
				if r.Appended == 0 {
					r.Appended = min(appended, r.Existing)
					r.Existing -= r.Appended
				}
				appended = r.Appended
			}
			return draft.Finish()
		})
		if gone {
			p.skip(i, vanished)
			return
		}
		p.finish(i, dir, done, value)
	})
}

// create reports false if the directory turned out to be there after all.
func (p *pass[T]) create(ctx context.Context, i int) bool {
	path := p.targets.path(i)
	if _, err := os.Lstat(path); err == nil {
		return false
	}
	draft := plan.NewDraft(path, account.Absent(path))
	value := p.planner(draft)
	planned := draft.Finish()
	if len(planned.Errors) == 0 && !p.DryRun {
		err := account.Create(ctx, path, p.run, p.LockTimeout, planned)
		if errors.Is(err, fs.ErrExist) {
			return false
		}
		if err != nil {
			planned.Errors = []error{err}
		}
	}
	if len(planned.Errors) > 0 {
		planned = plan.Plan{Errors: planned.Errors}
	}
	p.order.put(i, outcome[T]{newResult(path, p.run.ID, planned, p.Diff), value})
	return true
}

func (p *pass[T]) finish(i int, dir *account.Dir, done plan.Plan, value T) {
	if len(done.Errors) > 0 && dir.Vanished() {
		p.skip(i, vanished)
		return
	}
	p.order.put(i, outcome[T]{newResult(p.targets.path(i), p.run.ID, done, p.Diff), value})
}

func (p *pass[T]) fail(i int, err error) {
	p.order.put(i, outcome[T]{Result: newResult(p.targets.path(i), p.run.ID, plan.Plan{Errors: []error{err}}, false)})
}

func (p *pass[T]) skip(i int, why string) {
	result := newResult(p.targets.path(i), p.run.ID, plan.Plan{Notes: []string{why}}, false)
	result.Outcome = plan.Skipped
	p.order.put(i, outcome[T]{Result: result})
}
