package merge

import "slices"

// headings maps the text of each heading to the index of its first occurrence.
func headings(lines []line) map[string]int {
	at := map[string]int{}
	for i, l := range slices.Backward(lines) {
		if l.heading() {
			at[l.text] = i
		}
	}
	return at
}

// nextHeading is the index of the first heading at or after i, or the end.
func nextHeading(lines []line, i int) int {
	for i < len(lines) && !lines[i].heading() {
		i++
	}
	return i
}

// sectionAt is the heading at i and its text, without the blank lines after it.
func sectionAt(lines []line, i int) span { return span{i, aboveBlanks(lines, nextHeading(lines, i+1))} }

// addNewSections puts each section that is new in the template into both base
// and ours, so that the line merge has no more to do there. Line by line, such
// a section would collide with the deny section that reconcile copied in.
func addNewSections(base, ours, theirs []line) (newBase, newOurs []line) {
	inBase, inOurs := headings(base), headings(ours)
	toBase, toOurs := insertions{}, insertions{}
	ourPlace := placesInOurs(base, ours)
	lastBase, at := -1, 0 // where the previous new section went in base, and where the next goes in ours
	for _, h := range diff(base, theirs) {
		if slices.ContainsFunc(h.old.of(base), line.heading) {
			continue // a section reworded, which is the line merge's business
		}
		for i := h.new.from; i < h.new.to; i++ {
			if _, old := inBase[theirs[i].text]; old || !theirs[i].heading() {
				continue
			}
			s := sectionAt(theirs, i)
			if s.to > h.new.to {
				continue // a new heading over old text
			}
			if place := nextHeading(base, max(h.old.to, lastBase)); place != lastBase {
				lastBase, at = place, ourPlace[place]
			}
			section := theirs[aboveBlanks(theirs, i):s.to]
			if j, has := inOurs[theirs[i].text]; has {
				mine := sectionAt(ours, j)
				if mine.len() < s.len() || !equal(mine.of(ours)[:s.len()], s.of(theirs)) {
					section = section[:len(section)-s.len()+1] // the heading alone, so the two texts conflict
				}
				at = nextHeading(ours, mine.to)
			} else {
				for at < len(ours) && ours[at].level > theirs[i].level {
					at = nextHeading(ours, at+1) // past the operator's subsections
				}
				toOurs.add(aboveBlanks(ours, at), arriving(section))
			}
			toBase.add(aboveBlanks(base, lastBase), section)
		}
	}
	return toBase.into(base), toOurs.into(ours)
}

// placesInOurs maps each heading of base, and its end, to the index in ours at
// which the section before it ends: above any that the operator added there.
func placesInOurs(base, ours []line) map[int]int {
	inOurs := headings(ours)
	places := map[int]int{}
	before, known := nextHeading(ours, 0), true
	for i := nextHeading(base, 0); ; i = nextHeading(base, i+1) {
		j, has := len(ours), true
		if i < len(base) {
			j, has = inOurs[base[i].text]
		}
		places[i] = before
		if !known && has {
			places[i] = j // the operator reworded or removed the heading before
		}
		if i == len(base) {
			return places
		}
		known = has
		if has {
			before = nextHeading(ours, j+1)
		}
	}
}

// insertions holds lines to put before each index of a text.
type insertions map[int][]line

func (in insertions) add(at int, lines []line) { in[at] = append(in[at], lines...) }

func (in insertions) into(lines []line) (out []line) {
	for i, l := range lines {
		out = append(append(out, in[i]...), l)
	}
	return append(out, in[len(lines)]...)
}
