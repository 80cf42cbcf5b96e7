package fleet

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

const vanished = "it vanished during the run"

// visit is one account's turn in a pass.
type visit[T any] struct {
	*pass[T]
	index   int
	path    string
	dir     *account.Dir
	share   share
	value   T    // of the latest plan
	counted bool // it is among pass.failed

	isAside   bool           // it goes on in a goroutine of its own, after stepAside
	urgent    bool           // its change goes on when a flock outlasts the timeout
	recovered []plan.Finding // about the run before, which was killed
}

// visit takes no lock unless there is, or probably is, something to write. draft is for reuse.
func (p *pass[T]) visit(ctx context.Context, i int, draft *plan.Draft) {
	name := p.targets.names[i]
	v := &visit[T]{pass: p, index: i, path: p.targets.pathOf(name), share: share{budget: p.budget}, urgent: p.Urgent}
	if !v.open(ctx) {
		return
	}
	inRoot, lockFirst := p.targets.root != "", !p.DryRun && (p.LockFirst || p.writing.Load())
	draft.Reset(v.path, v.dir)
	defer draft.Reset("", nil)
	switch isAccount := (p.AnyDir && !inRoot) || draft.IsAccount(); {
	case !isAccount && !inRoot:
		v.fail(notAnAccount(v.path))
	case !isAccount && v.dir.Vanished():
		v.skip(vanished)
	case !isAccount:
		v.report(plan.Result{})
	case p.targets.aliases[name] != "":
		v.skip("it is a link to the account " + p.targets.aliases[name])
	case !p.AnyDir && draft.CheckDamage() != nil:
		v.fail(draft.CheckDamage())
	case p.targets.undecided[name] != nil:
		v.fail(p.targets.undecided[name])
	case lockFirst && v.dir.Lock(ctx, 0) == nil:
		v.write(ctx)
	case !p.DryRun && p.LockFirst:
		v.lockAndWrite(ctx)
	default:
		v.planWithoutLock(ctx, draft)
	}
}

// planWithoutLock ends the visit, unless its plan has something to write.
func (v *visit[T]) planWithoutLock(ctx context.Context, draft *plan.Draft) {
	v.value = v.planner(draft)
	planned := draft.Finish()
	draft.Reset("", nil)
	if v.retryAfterLeases(ctx) {
		return
	}
	if v.DryRun || !needsWriting(planned) && !v.dir.WasInterrupted() {
		v.finish(planned)
		return
	}
	v.urgent = v.urgent || addsDenyRow(planned)
	v.lockAndWrite(ctx)
}

// addsDenyRow reports whether a plan closes a name that agents could write so far.
func addsDenyRow(p plan.Plan) bool {
	for _, s := range p.Steps {
		if s.Path != layout.SchemaFile || s.After == nil {
			continue
		}
		closed := map[string]bool{}
		if s.Before != nil {
			for _, name := range guard.ClosedNames(s.Before.Data) {
				closed[name] = true
			}
		}
		return slices.ContainsFunc(guard.ClosedNames(s.After.Data), func(name string) bool { return !closed[name] })
	}
	return false
}

func needsWriting(p plan.Plan) bool { return len(p.Steps) > 0 || p.HasTempFiles || p.Access != nil }

func notAnAccount(path string) error {
	return &text.Error{
		File: path, Code: text.CodeUnknownAccount, Cause: "it is not an account: it has neither account.json nor SCHEMA.md",
		Cure: "use --all for a root of accounts, or provision to make it one",
	}
}

// open reports false if it has ended the visit.
func (v *visit[T]) open(ctx context.Context) bool {
	opts, inRoot := v.Account, v.targets.root != ""
	opts.Closed, opts.Reserve = guard.ClosedNames, v.share.reserve
	var err error
	if v.dir, err = account.Open(v.path, opts); errors.Is(err, fs.ErrNotExist) && v.Create {
		if v.create(ctx) {
			return false
		}
		v.dir, err = account.Open(v.path, opts)
	}
	switch {
	case err == nil:
	case inRoot && errors.Is(err, fs.ErrNotExist):
		v.skip(vanished)
	case inRoot && filepath.Base(v.path) == lostAndFound:
		v.report(plan.Result{})
	default:
		v.fail(err)
	}
	return err == nil
}

// write plans under the lock, and hands the plan to a goroutine, which will
// mostly wait for the disk.
func (v *visit[T]) write(ctx context.Context) {
	recovered, err := v.dir.Recover()
	v.recovered = append(v.recovered, recovered...)
	if err == nil && v.BeforeWrite != nil {
		err = v.BeforeWrite(v.path)
	}
	if err != nil {
		v.fail(err)
		return
	}
	next := new(v.planLocked(0))
	if v.retryAfterLeases(ctx) {
		return
	}
	v.writing.Store(needsWriting(*next))
	if !needsWriting(*next) {
		v.finish(*next)
		return
	}
	if err := v.makeRecord(); err != nil {
		v.fail(err)
		return
	}
	if len(next.Errors) > 0 {
		v.countFailure()
	}
	var notes []string
	if len(next.Steps) > 0 && v.dir.WouldMigrate() {
		notes = v.beforeMigration()
	}
	v.writers <- struct{}{}
	v.share.noWait = true
	v.work.Go(func() {
		defer func() { <-v.writers }()
		appended := 0
		done := v.dir.Apply(v.nextRun(), func() (p plan.Plan) {
			if next != nil {
				p, next = *next, nil
			} else {
				p = v.planLocked(appended)
			}
			if p.Routing != nil {
				appended = p.Routing.Appended
			}
			return p
		})
		done.Notes = append(done.Notes, notes...)
		v.finish(done)
	})
}

// nextRun returns the run for one more account that is written. Once those are many, they share their syncs.
func (p *pass[T]) nextRun() account.Run {
	run := p.run()
	if p.written.Add(1) > groupFrom && cap(p.writers) > 1 {
		run.Group = &p.group
	}
	return run
}

func (v *visit[T]) beforeMigration() (notes []string) {
	if v.BeforeMigration == nil {
		return nil
	}
	if note := v.BeforeMigration(v.path); note != "" {
		return []string{note}
	}
	return nil
}

// planLocked plans from what is on disk now. appended is the number of routing
// lines that an earlier plan of this visit added, and that this one may find in place.
func (v *visit[T]) planLocked(appended int) plan.Plan {
	v.share.read, v.value = 0, *new(T)
	if v.dir.Vanished() {
		return skipped(vanished)
	}
	draft := plan.NewDraft(v.path, v.dir)
	if v.targets.root != "" && !draft.IsAccount() {
		return skipped(vanished)
	}
	value := v.planner(draft)
	planned := draft.Finish()
	if r := planned.Routing; r != nil && r.Appended == 0 {
		r.Appended = min(appended, r.Existing)
		r.Existing -= r.Appended
	}
	v.value = value
	return planned
}

func skipped(why string) plan.Plan { return plan.Plan{Skipped: true, Notes: []string{why}} }

func (v *visit[T]) fail(err error) {
	v.value = *new(T)
	v.finish(plan.Plan{Errors: []error{err}})
}

func (v *visit[T]) skip(why string) {
	v.value = *new(T)
	v.finish(skipped(why))
}

func (v *visit[T]) finish(done plan.Plan) {
	if len(done.Errors) > 0 && v.dir != nil && v.dir.Vanished() {
		v.skip(vanished)
		return
	}
	v.recordAccess(&done)
	if len(done.Errors) > 0 {
		v.countFailure()
	}
	done.Findings = append(done.Findings, v.recovered...)
	v.report(newResult(v.path, v.RunID, done, v.Diff))
}

func (v *visit[T]) countFailure() {
	if !v.counted {
		v.counted = true
		v.failed.Add(1)
	}
}

// report ends the visit. The zero result is for a directory that is no account.
func (v *visit[T]) report(result plan.Result) {
	if v.dir != nil {
		v.dir.Close()
	}
	v.share.release()
	v.order.put(v.index, outcome[T]{result, v.value})
}
