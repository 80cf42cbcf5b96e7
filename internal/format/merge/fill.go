package merge

import (
	"slices"
	"sort"
)

// A filler turns merged outline lines back into the lines of a file. Fences
// come from own where it has them, and else from other.
type filler struct{ own, other outline }

// fence returns the lines that l stands for: itself, if it is prose.
func (f filler) fence(l line) []line {
	if !l.fence {
		return []line{l}
	}
	if own, ok := f.own.fences[l.text]; ok {
		return own.lines
	}
	return arriving(f.other.fences[l.text].lines)
}

func (f filler) fences(lines []line) []line {
	var out []line
	for _, l := range lines {
		out = append(out, f.fence(l)...)
	}
	return out
}

// A filled file has each fence once.
type filled struct {
	lines  []line
	starts []int // where each outline line starts in lines
	fences int
}

// fill expands the lines, with extra blocks before the indexes that in names.
func (f filler) fill(lines []line, in insertions) filled {
	out := filled{lines: make([]line, 0, len(lines))}
	stays, done := map[string]bool{}, map[string]bool{}
	for _, l := range lines {
		if l.fence && !l.arrived {
			stays[l.text] = true
		}
	}
	for i, l := range lines {
		out.lines = append(out.lines, in[i]...)
		out.starts = append(out.starts, len(out.lines))
		switch {
		case !l.fence:
			out.lines = append(out.lines, l)
		case !done[l.text] && (!l.arrived || !stays[l.text]):
			out.lines = append(out.lines, f.fence(l)...)
			done[l.text] = true
		}
	}
	out.starts = append(out.starts, len(out.lines))
	out.lines, out.fences = append(out.lines, in[len(lines)]...), len(done)
	return out
}

// placeRegions puts each region of ours below the line that it followed, or
// the nearest above that is left. But if the line that it follows in the
// template has just arrived, it goes there, as does one that ours lacks.
func placeRegions(lines []line, ours, theirs []region, in insertions) (placed int) {
	mine := map[int]region{}
	for _, r := range ours {
		mine[r.kind] = r
	}
	moved := insertions{}
	for _, r := range theirs {
		i := slices.IndexFunc(lines, func(l line) bool { return l.arrived && l.no == r.below })
		if i < 0 {
			continue
		}
		block := arriving(r.lines)
		if own, ok := mine[r.kind]; ok {
			notBlank := func(l line) bool { return !l.blank() }
			block = append(block[:slices.IndexFunc(block, notBlank)], own.lines[slices.IndexFunc(own.lines, notBlank):]...)
			delete(mine, r.kind)
		}
		moved.add(i+1, block)
		placed++
	}
	below := placesBelow(lines)
	for _, r := range ours {
		if _, stays := mine[r.kind]; stays {
			in.add(below(r.below), r.lines)
			placed++
		}
	}
	for at, block := range moved {
		in.add(at, block)
	}
	return placed
}

// placesBelow returns a search for the index below a line of ours, given by
// its number, or below the nearest one above it that is still there.
func placesBelow(lines []line) func(no int) int {
	var kept []int
	for i, l := range lines {
		if !l.arrived && !l.blank() {
			kept = append(kept, i)
		}
	}
	return func(no int) int {
		if n := sort.Search(len(kept), func(n int) bool { return lines[kept[n]].no > no }); n > 0 {
			return kept[n-1] + 1
		}
		return 0
	}
}
