// Package fleet runs a planner over one account or many: in parallel, each
// under its own lock, reported in order.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// Options says how to run a planner.
type Options struct {
	Write

	// For the history and the audit trail.
	Command string // as typed
	Subject string // unless the planner sets one
	RunID   string // from NewRunID, for several calls that are one run; "" is a new one

	Jobs     int // accounts in hand at once; 0 chooses
	Progress func(done, total int)

	Account   account.Options // Closed and Reserve are filled in here
	AnyDir    bool            // a named directory needs no account.json or SCHEMA.md
	Create    bool            // a named directory that is missing is created
	LockFirst bool            // plan under the lock even if nothing is to be written
	// OwnerOf, if set, names the owner of a directory that is created; nil chooses.
	OwnerOf func(dir string) *account.Owner

	// Urgent marks a change that makes an account safer. It goes on when a flock on the
	// account outlasts LockTimeout. A plan that adds a deny row does so without this.
	Urgent bool

	// MaxFailures, if set, starts no further account once more than so many have failed.
	MaxFailures *int
	// BeforeAccount is called before each account is started, and may cancel the run's context.
	BeforeAccount func()
	// BeforeWrite is called before an account is planned under its lock, or
	// created. It may be called for several at once. An error fails the account.
	BeforeWrite func(dir string) error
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
	defaultWriters = 128
	// maxWaiting bounds the accounts that wait for a lock without a job's place.
	maxWaiting = 512
	// filesPerWriter is the descriptors of one account in hand, with room to spare.
	filesPerWriter = 40
	// groupFrom is how many accounts must have needed writing before flushing a
	// whole file system, with other programs' data, beats syncing their files.
	groupFrom = 16
)

// ErrStopped is wrapped by the error of a run that MaxFailures stopped.
var ErrStopped = errors.New("too many accounts failed")

// NewRunID returns an id that starts with the time, in state.RunTimeLayout.
func NewRunID() string {
	return fmt.Sprintf("%s-%06x", time.Now().UTC().Format(state.RunTimeLayout), rand.N(1<<24))
}

// Run plans and applies every target. It calls report once for each account, in
// order and never twice at once. An account that fails is only reported; the
// error is for a root without accounts, for MaxFailures, and for a cancelled
// ctx, which lets the accounts in hand finish.
func Run[T any](
	ctx context.Context,
	targets Targets,
	opts Options,
	planner Planner[T],
	report func(plan.Result, T),
) (plan.Summary, error) {
	opts.RunID = cmp.Or(opts.RunID, NewRunID())
	opts.DryRun = opts.DryRun || opts.Diff
	opts.LockTimeout = max(cmp.Or(opts.LockTimeout, DefaultLockTimeout), 0)
	p := &pass[T]{
		Options: opts, targets: targets, planner: planner,
		run: sync.OnceValue(opts.newRun), budget: newBudget(),
		writers: make(chan struct{}, cmp.Or(opts.Jobs, withinFileLimit(defaultWriters, filesPerWriter))),
		waiting: make(chan struct{}, withinFileLimit(maxWaiting, 8)),
	}
	p.order = order[T]{
		early:    map[int]*outcome[T]{},
		report:   report,
		progress: opts.Progress,
		total:    targets.Len(),
		summary:  plan.Summary{Run: opts.RunID},
		failures: newFailureLimit(opts.MaxFailures),
	}
	if !opts.DryRun {
		targets.removeStagingDirs(ctx)
		targets.pruneAccess()
	}
	// With two readers for each core, none idles while one waits for the disk or the report.
	readers := cmp.Or(opts.Jobs, 2*runtime.GOMAXPROCS(0))
	if opts.MaxFailures != nil {
		readers = 1 // so that an account whose plan fails is known before the next is started
	}
	for range min(readers, targets.Len()) {
		p.work.Go(func() { p.read(ctx) })
	}
	p.work.Wait()
	p.group.Close()

	return p.order.summary, p.runError(ctx)
}

// runError is the error of a finished pass as a whole.
func (p *pass[T]) runError(ctx context.Context) error {
	summary, left := p.order.summary, p.targets.Len()-p.order.next
	notReached := fmt.Sprintf("%d of %d directories not reached", left, p.targets.Len())
	switch {
	case left > 0 && ctx.Err() == nil:
		return &text.Error{
			Cause: "stopped after " + text.Count(summary.Failed, "failure") + ", with " + notReached,
			Cure:  "mend what failed and run again",
			Code:  text.CodeRolloutStopped,
			Err:   ErrStopped,
		}
	case left > 0:
		return &text.Error{
			Cause: "interrupted with " + notReached,
			Cure:  "run again to finish",
			Code:  text.CodeInterrupted,
			Err:   ctx.Err(),
		}
	case ctx.Err() != nil && p.targets.Len() > 1:
		return &text.Error{Cause: "interrupted, though every account was reached", Code: text.CodeInterrupted, Err: ctx.Err()}
	case summary.Accounts == 0 && p.targets.root != "":
		return p.targets.noAccounts()
	}
	return nil
}

func (o Options) newRun() account.Run {
	if o.Actor == "" {
		o.Actor = defaultActor()
	}
	return account.Run{
		ID: o.RunID, Command: o.Command, Time: state.RunTime(o.RunID),
		Subject: o.Subject, Actor: o.Actor, Why: o.Why, Encoder: state.NewEncoder(),
	}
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
	run     func() account.Run // made when the first account is written
	budget  *budget
	failed  atomic.Int64
	// writing says that the account planned last needed writing. The next probably
	// does too, so it is locked first and planned only once.
	writing atomic.Bool

	recordedRoots sync.Map // of makeRecord

	group   account.SyncGroup
	order   order[T]
	work    sync.WaitGroup
	taken   atomic.Int64 // targets handed out
	written atomic.Int64 // accounts that needed writing
	writers chan struct{}
	waiting chan struct{}
}

// read plans one account after another.
func (p *pass[T]) read(ctx context.Context) {
	draft := plan.NewDraft("", nil)
	for p.mayStart(ctx) {
		i := int(p.taken.Add(1)) - 1
		if i >= p.targets.Len() {
			return
		}
		p.visit(ctx, i, draft)
	}
}

// mayStart waits until the next account is due, and reports false if the pass is to end instead.
func (p *pass[T]) mayStart(ctx context.Context) bool {
	if p.MaxFailures != nil || p.BeforeAccount != nil {
		// The account could not be written before a writer is free, and by then the run may have to stop.
		p.writers <- struct{}{}
		<-p.writers
	}
	if !p.order.failures.admit(func() int { return int(p.failed.Load()) }) {
		return false
	}
	if p.BeforeAccount != nil {
		p.BeforeAccount()
	}
	return ctx.Err() == nil
}
