package merge

import (
	"slices"
	"sort"

	"github.com/aymanbagabas/go-udiff/lcs"
)

// exactEdits is how many changed lines lcs handles before it gives up on the
// middle of its input and calls all of that changed.
const exactEdits = 100

// A hunk replaces the lines old of one text by the lines new of another.
type hunk struct{ old, new span }

// diff lists the changes from a to b in order. Two hunks never touch.
func diff(a, b []line) []hunk {
	ids := make(map[string]rune, len(a))
	x, y := newSide(a, ids), newSide(b, ids)
	markChanges(x, y, len(ids))
	x.slide(y)
	y.slide(x)

	var hunks []hunk
	for i, j := 0, 0; i <= len(a); {
		h := hunk{span{i, x.runEnd(i)}, span{j, y.runEnd(j)}}
		if h.old.len()+h.new.len() > 0 {
			hunks = append(hunks, h)
		}
		i, j = h.old.to+1, h.new.to+1
	}
	return hunks
}

// A diffSide is one text of a comparison, with a number for each distinct line.
type diffSide struct {
	ids     []rune
	changed []bool
}

func newSide(lines []line, ids map[string]rune) diffSide {
	s := diffSide{make([]rune, len(lines)), make([]bool, len(lines))}
	next := rune(len(ids)) //nolint:gosec // a file has far fewer than 2^31 lines
	for i, l := range lines {
		id, ok := ids[l.text]
		if !ok {
			id, ids[l.text] = next, next
			next++
		}
		s.ids[i] = id
	}
	return s
}

func markChanges(x, y diffSide, distinct int) {
	inX, inY := x.counts(distinct), y.counts(distinct)
	a, aAt := x.shared(inY)
	b, bAt := y.shared(inX)
	diffs := lcs.DiffRunes(a, b)
	edits := 0
	for _, d := range diffs {
		edits += d.End - d.Start + d.ReplEnd - d.ReplStart
	}
	if edits >= exactEdits {
		diffs = diffBetween(anchors(a, b, inX, inY), a, b)
	}
	for _, d := range diffs {
		for _, i := range aAt[d.Start:d.End] {
			x.changed[i] = true
		}
		for _, j := range bAt[d.ReplStart:d.ReplEnd] {
			y.changed[j] = true
		}
	}
}

func (s diffSide) counts(distinct int) []int {
	n := make([]int, distinct)
	for _, id := range s.ids {
		n[id]++
	}
	return n
}

// shared returns the lines that the other text has too, with their indexes,
// and marks the rest as changed. That leaves lcs little to search in prose.
func (s diffSide) shared(inOther []int) (ids []rune, at []int) {
	ids, at = make([]rune, 0, len(s.ids)), make([]int, 0, len(s.ids))
	for i, id := range s.ids {
		if inOther[id] == 0 {
			s.changed[i] = true
			continue
		}
		ids, at = append(ids, id), append(at, i)
	}
	return ids, at
}

// An anchor pairs a line of one text with the same line of the other.
type anchor struct{ a, b int }

// anchors finds the longest sequence of lines that occur once in each text
// and in the same order.
func anchors(a, b []rune, inA, inB []int) []anchor {
	where := make([]int, len(inB))
	for j, id := range b {
		where[id] = j
	}
	var tails []int // tails[n] ends the best sequence of n+1 lines so far
	before := make([]int, len(a))
	for i, id := range a {
		if inA[id] != 1 || inB[id] != 1 {
			continue
		}
		n := sort.Search(len(tails), func(k int) bool { return where[a[tails[k]]] > where[id] })
		if n > 0 {
			before[i] = tails[n-1]
		}
		if n == len(tails) {
			tails = append(tails, i)
		}
		tails[n] = i
	}
	for n := len(tails) - 1; n > 0; n-- {
		tails[n-1] = before[tails[n]]
	}
	out := make([]anchor, len(tails))
	for n, i := range tails {
		out[n] = anchor{i, where[a[i]]}
	}
	return out
}

// diffBetween compares each stretch between two anchors on its own.
func diffBetween(anchors []anchor, a, b []rune) []lcs.Diff {
	var out []lcs.Diff
	i, j := 0, 0
	for _, next := range append(anchors, anchor{len(a), len(b)}) {
		if !slices.Equal(a[i:next.a], b[j:next.b]) {
			for _, d := range lcs.DiffRunes(a[i:next.a], b[j:next.b]) {
				out = append(out, lcs.Diff{Start: i + d.Start, End: i + d.End, ReplStart: j + d.ReplStart, ReplEnd: j + d.ReplEnd})
			}
		}
		i, j = next.a+1, next.b+1
	}
	return out
}

// runEnd returns the end of the run of changed lines that starts at i.
func (s diffSide) runEnd(i int) int {
	for i < len(s.changed) && s.changed[i] {
		i++
	}
	return i
}

// runStart returns the start of the run of changed lines that ends at i.
func (s diffSide) runStart(i int) int {
	for i > 0 && s.changed[i-1] {
		i--
	}
	return i
}

// slide gives one position to each run of changes that repeated lines leave
// free to move: opposite a change in the other text if it can be, else as
// late as possible. Two diffs of one base then place one edit alike.
func (s diffSide) slide(other diffSide) {
	// faces[k] says that the other text has a change before its k-th kept line.
	var faces []bool
	for j := 0; j <= len(other.ids); {
		end := other.runEnd(j)
		faces = append(faces, end > j)
		j = end + 1
	}
	for r := (run{diffSide: s}); r.from <= len(s.ids); r.from, r.kept = r.to+1, r.kept+1 {
		if r.to = s.runEnd(r.from); r.len() == 0 {
			continue
		}
		facing := -1
		for size := 0; size != r.len(); { // again whenever it swallowed a neighbour
			size, facing = r.len(), -1
			for r.canRise() {
				r.rise()
			}
			for {
				if faces[r.kept] {
					facing = r.kept
				}
				if !r.canSink() {
					break
				}
				r.sink()
			}
		}
		for facing >= 0 && r.kept > facing {
			r.rise()
		}
	}
}

// A run is a stretch of changed lines with kept unchanged lines before it.
type run struct {
	diffSide
	span
	kept int
}

func (r *run) canRise() bool { return r.from > 0 && r.ids[r.from-1] == r.ids[r.to-1] }
func (r *run) canSink() bool { return r.to < len(r.ids) && r.ids[r.from] == r.ids[r.to] }

func (r *run) rise() {
	r.changed[r.from-1], r.changed[r.to-1] = true, false
	r.from, r.to, r.kept = r.runStart(r.from-1), r.to-1, r.kept-1
}

func (r *run) sink() {
	r.changed[r.from], r.changed[r.to] = false, true
	r.from, r.to, r.kept = r.from+1, r.runEnd(r.to+1), r.kept+1
}
