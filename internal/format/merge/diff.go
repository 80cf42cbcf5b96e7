package merge

// A hunk replaces the lines old of one text by the lines new of another.
type hunk struct{ old, new span }

// diff lists the changes from a to b in order. Two hunks never touch.
func diff(a, b []line) []hunk {
	ids := make(map[string]int, len(a))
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
	ids     []int
	changed []bool
}

func newSide(lines []line, ids map[string]int) diffSide {
	s := diffSide{make([]int, len(lines)), make([]bool, len(lines))}
	for i, l := range lines {
		id, ok := ids[l.text]
		if !ok {
			id = len(ids)
			ids[l.text] = id
		}
		s.ids[i] = id
	}
	return s
}

// mapSpan returns what stands in the new text for a span of the old one. A hunk
// that overlaps it counts whole, and so may one that only touches it.
func mapSpan(hunks []hunk, s span, touching bool) span {
	out := s
	for _, h := range hunks {
		switch {
		case h.old.to < s.from || h.old.to == s.from && !touching:
			out = span{h.new.to + s.from - h.old.to, h.new.to + s.to - h.old.to}
		case h.old.from < s.to || h.old.from == s.to && touching:
			out = span{min(out.from, h.new.from), h.new.to + max(0, s.to-h.old.to)}
		}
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
		r.to = s.runEnd(r.from)
		if r.len() == 0 {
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
