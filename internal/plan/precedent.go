package plan

import (
	"slices"
	"sync"
	"sync/atomic"
)

// Precedents keeps the plans of one planner in one root, for one run, each with all
// that it learned about its account. Most accounts are like an earlier one, and
// to find that out costs far less than to plan them. T is what the planner returns.
// The zero value is empty, and it is safe for concurrent use.
type Precedents[T any] struct {
	first       atomic.Pointer[branch[T]]
	misses      atomic.Int64 // calls of Find since the last that found a plan
	mu          sync.Mutex   // held by Add
	count, size int
}

// When there are more than this, all are forgotten.
const (
	maxPrecedents     = 512
	maxPrecedentsSize = 16 << 20
)

// branch is a check, shared by all precedents that begin with the same ones.
type branch[T any] struct {
	check
	next atomic.Pointer[[]*branch[T]]
	end  atomic.Pointer[precedent[T]]
}

type precedent[T any] struct {
	plan  Plan
	value T
}

// resting is true for most accounts of a root in which no two have been alike lately.
func (p *Precedents[T]) resting() bool {
	const patience, every = 64, 16
	misses := p.misses.Load()
	return misses > patience && misses%every != 0
}

// Track has a draft keep what planners learn, for Add. It comes before the first read.
func (p *Precedents[T]) Track(d *Draft) { d.tracking = !p.resting() }

// Add keeps the finished plan of a draft that was tracked, unless it is that
// account's alone. Later accounts share value.
func (p *Precedents[T]) Add(d *Draft, value T) {
	read, written := 0, 0
	for i := range d.checks {
		read += len(d.checks[i].data)
	}
	for _, s := range d.Steps {
		if s.After != nil {
			written += len(s.After.Data)
		}
	}
	if !d.tracking || len(d.Errors) > 0 || max(d.loaded, read, written) > peekSize {
		return
	}
	size := d.loaded + read + written

	p.mu.Lock()
	defer p.mu.Unlock()
	if p.first.Load() == nil || p.count == maxPrecedents || p.size+size > maxPrecedentsSize {
		p.first.Store(new(branch[T]))
		p.count, p.size = 0, 0
	}
	p.count, p.size = p.count+1, p.size+size
	at := p.first.Load()
	for i := range d.checks {
		at = at.follow(&d.checks[i])
	}
	at.end.Store(&precedent[T]{d.clone(), value})
}

// follow returns the branch for the next check, which it adds if there is none.
func (b *branch[T]) follow(c *check) *branch[T] {
	branches := b.branches()
	if i := slices.IndexFunc(branches, func(next *branch[T]) bool { return next.check == *c }); i >= 0 {
		return branches[i]
	}
	next := &branch[T]{check: *c}
	b.next.Store(new(append(slices.Clip(branches), next))) // a copy, since Find takes no lock
	return next
}

func (b *branch[T]) branches() []*branch[T] {
	if next := b.next.Load(); next != nil {
		return *next
	}
	return nil
}

// Find returns the plan of an earlier account, if the one at dir passes all its checks.
func (p *Precedents[T]) Find(dir string, src Peeker) (plan Plan, value T, ok bool) {
	first := p.first.Load()
	var found *precedent[T]
	if first != nil && !p.resting() {
		c := newCandidate(dir, src)
		found = first.find(c)
		c.release()
	}
	if found == nil {
		p.misses.Add(1)
		return plan, value, false
	}
	if p.misses.Load() > 0 { // a store each time would have the cores fight over it
		p.misses.Store(0)
	}
	return found.plan.clone(), found.value, true
}

func (b *branch[T]) find(c *candidate) *precedent[T] {
	if end := b.end.Load(); end != nil {
		return end
	}
	for _, next := range b.branches() {
		if c.passes(&next.check) {
			if found := next.find(c); found != nil {
				return found
			}
		}
	}
	return nil
}

// clone shares only the files of the steps, which nobody changes. The rest ends up with callers, who may.
func (p Plan) clone() Plan {
	p.Steps, p.Findings, p.Notes, p.Releases = slices.Clone(p.Steps), slices.Clone(p.Findings), slices.Clone(p.Notes), slices.Clone(p.Releases)
	for i := range p.Steps {
		p.Steps[i].Why = slices.Clone(p.Steps[i].Why)
	}
	if p.Routing != nil {
		p.Routing = new(*p.Routing)
		p.Routing.Withheld = slices.Clone(p.Routing.Withheld)
	}
	return p
}
