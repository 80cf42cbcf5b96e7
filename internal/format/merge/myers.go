package merge

import "math"

// This file finds which lines changed. Where lines repeat, many answers are
// equally short, and a merge's bytes depend on which is taken. No Go library
// chooses as git does, so this is Myers' algorithm with git's choices.

// markChanges sets the changed lines of both sides. Their ids are below distinct.
func markChanges(x, y diffSide, distinct int) {
	head, tail, shorter := 0, 0, min(len(x.ids), len(y.ids))
	for head < shorter && x.ids[head] == y.ids[head] {
		head++
	}
	for head+tail < shorter && x.ids[len(x.ids)-1-tail] == y.ids[len(y.ids)-1-tail] {
		tail++
	}
	a, aAt := x.candidates(span{head, len(x.ids) - tail}, y.counts(distinct))
	b, bAt := y.candidates(span{head, len(y.ids) - tail}, x.counts(distinct))
	diagonals := len(a) + len(b) + 3
	s := search{
		a: a, b: b, forward: make([]int, diagonals), backward: make([]int, diagonals),
		maxCost: max(256, roughRoot(diagonals)),
		match:   func(i, j int) { x.changed[aAt[i]], y.changed[bAt[j]] = false, false },
	}
	s.compare(span{0, len(a)}, span{0, len(b)})
}

// roughRoot is the power of two above the square root of n.
func roughRoot(n int) int {
	root := 1
	for ; n > 0; n >>= 2 {
		root <<= 1
	}
	return root
}

func (s diffSide) counts(distinct int) []int {
	n := make([]int, distinct)
	for _, id := range s.ids {
		n[id]++
	}
	return n
}

// candidates marks a span as changed, and returns its lines that are worth
// matching, with their indexes. A line that the other text lacks is not, nor is
// a common line, such as a blank one, in the midst of those.
func (s diffSide) candidates(within span, inOther []int) (ids, at []int) {
	often := min(roughRoot(len(s.ids)), 1024)
	around := func(i, step int) (unmatched, common int) {
		const window = 100
		for j := i + step; j >= max(within.from, i-window) && j < min(within.to, i+window+1); j += step {
			switch n := inOther[s.ids[j]]; {
			case n == 0:
				unmatched++
			case n >= often:
				common++
			default:
				return unmatched, common
			}
		}
		return unmatched, common
	}
	for i := within.from; i < within.to; i++ {
		s.changed[i] = true
		n := inOther[s.ids[i]]
		if n >= often {
			above, commonAbove := around(i, -1)
			if below, commonBelow := around(i, 1); above > 0 && below > 0 && above+below > 3*(commonAbove+commonBelow+2) {
				continue
			}
		}
		if n > 0 {
			ids, at = append(ids, s.ids[i]), append(at, i)
		}
	}
	return ids, at
}

// A search pairs the lines of a and b. Diagonal k holds the points at which the
// index in a less the index in b is k.
type search struct {
	a, b              []int
	forward, backward []int // the furthest index in a on each diagonal
	maxCost           int   // edits after which a good split does in place of the best
	match             func(i, j int)
}

func (s *search) compare(x, y span) {
	for ; x.len() > 0 && y.len() > 0 && s.a[x.from] == s.b[y.from]; x.from, y.from = x.from+1, y.from+1 {
		s.match(x.from, y.from)
	}
	for ; x.len() > 0 && y.len() > 0 && s.a[x.to-1] == s.b[y.to-1]; x.to, y.to = x.to-1, y.to-1 {
		s.match(x.to-1, y.to-1)
	}
	if x.len() > 0 && y.len() > 0 {
		i, j := s.middle(x, y)
		s.compare(span{x.from, i}, span{y.from, j})
		s.compare(span{i, x.to}, span{j, y.to})
	}
}

// A front is the diagonals, lo to hi in steps of two, that one direction has reached.
type front struct {
	lo, hi  int
	reached []int
	zero    int // the index of diagonal 0
}

func (f *front) at(k int) *int  { return &f.reached[f.zero+k] }
func (f *front) has(k int) bool { return f.lo <= k && k <= f.hi }

// widen allows one more edit. unreached is the value for the diagonals beyond.
func (f *front) widen(x, y span, unreached int) {
	f.lo--
	if f.lo < x.from-y.to {
		f.lo += 2
	} else {
		*f.at(f.lo - 1) = unreached
	}
	f.hi++
	if f.hi > x.to-y.from {
		f.hi -= 2
	} else {
		*f.at(f.hi + 1) = unreached
	}
}

// middle searches from both corners, and returns the point at which they meet.
func (s *search) middle(x, y span) (i, j int) {
	start, end := x.from-y.from, x.to-y.to
	down, up := front{start, start, s.forward, len(s.b) + 1}, front{end, end, s.backward, len(s.b) + 1}
	*down.at(start), *up.at(end) = x.from, x.to
	odd := (start-end)%2 != 0
	for range s.maxCost {
		down.widen(x, y, -1)
		for k := down.hi; k >= down.lo; k -= 2 {
			i = max(*down.at(k - 1)+1, *down.at(k + 1))
			for i < x.to && i-k < y.to && s.a[i] == s.b[i-k] {
				i++
			}
			*down.at(k) = i
			if odd && up.has(k) && *up.at(k) <= i {
				return i, i - k
			}
		}
		up.widen(x, y, math.MaxInt)
		for k := up.hi; k >= up.lo; k -= 2 {
			i = min(*up.at(k - 1), *up.at(k + 1)-1)
			for i > x.from && i-k > y.from && s.a[i-1] == s.b[i-k-1] {
				i--
			}
			*up.at(k) = i
			if !odd && down.has(k) && i <= *down.at(k) {
				return i, i - k
			}
		}
	}
	// Too costly: split where either search has come furthest.
	best := -1
	for k := up.hi; k >= up.lo; k -= 2 {
		if at := max(*up.at(k), x.from, y.from+k); x.to+y.to-(2*at-k) > best {
			best, i, j = x.to+y.to-(2*at-k), at, at-k
		}
	}
	for k := down.hi; k >= down.lo; k -= 2 {
		if at := min(*down.at(k), x.to, y.to+k); 2*at-k-(x.from+y.from) > best {
			best, i, j = 2*at-k-(x.from+y.from), at, at-k
		}
	}
	return i, j
}
