package fleet

import (
	"context"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Walk names the accounts of an operation.
type Walk struct {
	Paths    []string // accounts, or with All one root
	All      bool
	Selector // with All
	Jobs     int
	Progress func(done, total int)
}

// Targets lists the accounts.
func (w Walk) Targets() (Targets, error) {
	if w.All {
		return Root(w.Paths[0], w.Selector)
	}
	return Dirs(w.Paths...)
}

// Each is Run over the accounts of a Walk.
func Each[T any](
	ctx context.Context, w Walk, opts Options, planner Planner[T], report func(plan.Result, T),
) (plan.Summary, error) {
	targets, err := w.Targets()
	if err != nil {
		return plan.Summary{}, err
	}
	opts.Jobs, opts.Progress = w.Jobs, w.Progress
	return Run(ctx, targets, opts, planner, report)
}
