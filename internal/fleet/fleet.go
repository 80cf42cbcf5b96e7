// Package fleet runs a planner over one account or many: in parallel, each
// under its own lock, reported in order.
package fleet

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// DefaultLockTimeout is how long a writer waits for an account's lock.
const DefaultLockTimeout = 5 * time.Second

// Options says how to run a planner.
type Options struct {
	Command     string // as typed, for the history
	DryRun      bool
	Diff        bool          // fill Result.Diff; implies DryRun
	Jobs        int           // accounts in hand at once; 0 chooses
	LockTimeout time.Duration // 0 is DefaultLockTimeout; below 0 does not wait
	Progress    func(done, total int)

	Account   account.Options // Closed is filled in here
	AnyDir    bool            // a named directory needs no account.json or SCHEMA.md
	Create    bool            // a named directory that is missing is created
	LockFirst bool            // plan under the lock even if nothing is to be written
}

// Planner decides what should change in one account, and may return more for
// the report. It may be called again for the same account, and for several at
// once, so it must have no effect but on the draft.
type Planner[T any] func(*plan.Draft) T

// Plain adapts a planner that has nothing more to report.
func Plain(planner func(*plan.Draft)) Planner[struct{}] {
	return func(d *plan.Draft) struct{} {
		planner(d)
		return struct{}{}
	}
}

const (
	// Writers mostly wait for the disk, and share those waits, so far more of
	// them than cores pay off.
	defaultWriters = 64
	// maxWaiting bounds the accounts that wait for a lock without a job's place.
	maxWaiting = 512
	// filesPerWriter is the descriptors of one account in hand, with room to spare.
	filesPerWriter = 40
	// groupFrom is how many accounts must have needed writing before flushing a
	// whole file system, with other programs' data, beats syncing their files.
	groupFrom = 16
)

// withinFileLimit lowers a count to what the limit on open files allows, at so many each.
func withinFileLimit(count, filesEach uint64) int {
	var files syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &files) == nil {
		count = max(min(count, files.Cur/filesEach), 1)
	}
	return int(count)
}

// Run plans and applies every target. It calls report once for each account, in
// order and never twice at once. An account that fails is only reported; the
// error is for a root without accounts and for a cancelled ctx, which lets the
// accounts in hand finish.
func Run[T any](ctx context.Context, targets Targets, opts Options, planner Planner[T], report func(plan.Result, T)) (plan.Summary, error) {
	now := time.Now().UTC()
	opts.DryRun = opts.DryRun || opts.Diff
	opts.LockTimeout = max(cmp.Or(opts.LockTimeout, DefaultLockTimeout), 0)
	p := &pass[T]{
		Options: opts, targets: targets, planner: planner,
		run:     account.Run{ID: fmt.Sprintf("%s-%06x", now.Format("20060102-150405"), rand.N(1<<24)), Command: opts.Command, Time: now.Truncate(time.Second)},
		writers: make(chan struct{}, cmp.Or(opts.Jobs, withinFileLimit(defaultWriters, filesPerWriter))),
		waiting: make(chan struct{}, withinFileLimit(maxWaiting, 8)),
	}
	p.order = order[T]{early: map[int]*outcome[T]{}, report: report, progress: opts.Progress, total: targets.Len(), summary: plan.Summary{Run: p.run.ID}}
	if !opts.DryRun {
		targets.removeStagingDirs(ctx)
	}
	for range min(cmp.Or(opts.Jobs, runtime.GOMAXPROCS(0)), targets.Len()) {
		p.work.Go(func() { p.read(ctx) })
	}
	p.work.Wait()
	p.group.Close()

	summary := p.order.summary
	switch left := targets.Len() - p.order.next; {
	case left > 0:
		cause := fmt.Sprintf("interrupted with %d of %d directories not reached", left, targets.Len())
		return summary, &text.Error{Cause: cause, Cure: "run again to finish", Err: ctx.Err()}
	case ctx.Err() != nil && targets.Len() > 1:
		return summary, &text.Error{Cause: "interrupted, though every account was reached", Err: ctx.Err()}
	case summary.Accounts == 0 && targets.root != "":
		return summary, targets.noAccounts()
	}
	return summary, nil
}

// One runs a planner on one directory. Every failure is in the result.
func One[T any](ctx context.Context, dir string, opts Options, planner Planner[T]) (result plan.Result, value T) {
	targets, err := Dirs(dir)
	if err == nil {
		_, err = Run(ctx, targets, opts, planner, func(r plan.Result, v T) { result, value = r, v })
	}
	if err != nil {
		result = Failure(dir, err)
	}
	return result, value
}

// pass is one call of Run.
type pass[T any] struct {
	Options
	targets Targets
	planner Planner[T]
	run     account.Run
	group   account.SyncGroup
	order   order[T]
	work    sync.WaitGroup
	taken   atomic.Int64 // targets handed out
	written atomic.Int64 // accounts that needed writing
	writers chan struct{}
	waiting chan struct{}
}

// read plans accounts without their lock until none is left.
func (p *pass[T]) read(ctx context.Context) {
	draft := plan.NewDraft("", nil)
	for ctx.Err() == nil {
		i := int(p.taken.Add(1)) - 1
		if i >= p.targets.Len() {
			return
		}
		p.visit(ctx, i, draft)
	}
}
