package fences

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
)

// Hooks plans the hook entries of one run's accounts, and keeps the program
// that they run beside them. That copy is shared, so it is made outside any
// account's plan, once for each root, and shown with the first account that needs it.
type Hooks struct {
	Source  string         // the program to copy
	Install *hooks.Options // nil only repairs

	dryRun bool
	mu     sync.Mutex
	copies map[string]*guardCopy // by root
}

type guardCopy struct {
	once   sync.Once
	change *plan.Change // until it has been reported
	err    error
}

// Run runs a planner, to which it gives the function that plans the hooks.
func (h *Hooks) Run(ctx context.Context, targets fleet.Targets, opts fleet.Options, planner func(d *plan.Draft, hooks func(*plan.Draft)), report func(plan.Result)) (plan.Summary, error) {
	h.dryRun, h.copies = opts.DryRun || opts.Diff, map[string]*guardCopy{}
	promoted := 0
	summary, err := fleet.Run(ctx, targets, opts, func(d *plan.Draft) (needed *guardCopy) {
		planner(d, func(d *plan.Draft) { needed = h.plan(ctx, d) })
		return needed
	}, func(r plan.Result, needed *guardCopy) {
		if needed != nil && needed.change != nil {
			r.Changes, needed.change = append(r.Changes, *needed.change), nil
			if r.Outcome == plan.Unchanged {
				r.Outcome = plan.Changed
				promoted++
			}
		}
		if report != nil {
			report(r)
		}
	})
	summary.Changed, summary.Unchanged = summary.Changed+promoted, summary.Unchanged-promoted
	return summary, err
}

func (h *Hooks) plan(ctx context.Context, d *plan.Draft) *guardCopy {
	root := filepath.Dir(d.Dir)
	if h.Install == nil || (h.Source == "" && h.Install.GuardBin == "" && !exists(hooks.CopyIn(root))) {
		if !hooks.Repair(d).UsesCopy {
			return nil
		}
		needed := h.copyIn(ctx, root)
		if needed.err != nil {
			d.Guarded = false
			d.Fail(needed.err)
		}
		return needed
	}
	if len(d.Errors) > 0 && !exists(d.Dir) {
		return nil // the account will not be made
	}
	// The program comes first: a hook without it would block every write.
	var needed *guardCopy
	if h.Install.GuardBin == "" {
		if needed = h.copyIn(ctx, root); needed.err != nil {
			d.Fail(needed.err)
			return nil
		}
	}
	hooks.Install(d, *h.Install)
	return needed
}

func (h *Hooks) copyIn(ctx context.Context, root string) *guardCopy {
	h.mu.Lock()
	c := h.copies[root]
	if c == nil {
		c = new(guardCopy)
		h.copies[root] = c
	}
	h.mu.Unlock()
	c.once.Do(func() {
		keep, op := hooks.RestoreCopy, plan.Create
		if h.Install != nil && h.Source != "" {
			keep = hooks.RefreshCopy
		}
		if exists(hooks.CopyIn(root)) {
			op = plan.Update
		}
		var wrote bool
		if wrote, c.err = keep(ctx, root, h.Source, h.dryRun); wrote {
			c.change = &plan.Change{Path: hooks.CopyIn(".."), Op: op, Why: []string{"guard-program"}}
		}
	})
	return c
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
