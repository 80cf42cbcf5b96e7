package merge

import "slices"

// A piece is a stretch of the merged file: as each of the three texts has it,
// and whose version is taken.
type piece struct {
	base, ours, theirs []line
	verdict            Verdict
}

func judged(base, ours, theirs []line) piece {
	return piece{base, ours, theirs, Decide(base, ours, theirs, equal)}
}

// ownSections counts the lines at the end of ours that are sections under the
// operator's own headings. Those are a place of their own: what the template
// changes or adds at the same spot goes above them.
func (p piece) ownSections() int {
	known := headings(slices.Concat(p.base, p.theirs))
	from := len(p.ours)
	for i, l := range slices.Backward(p.ours) {
		if _, ok := known[l.text]; ok {
			break
		}
		if l.heading() {
			from = i
		}
	}
	if from == len(p.ours) {
		return 0
	}
	for cut, least := from, aboveBlanks(p.ours, from); cut >= least; cut-- {
		// The heading may be an old one reworded, unless all the rest is accounted for.
		if rest := p.ours[:cut]; equal(rest, p.base) ||
			equal(rest, p.theirs) && (hasWords(rest) || !hasWords(p.base)) && !slices.ContainsFunc(p.base, line.heading) {
			return len(p.ours) - cut
		}
	}
	return 0
}

// disputeAll is the merge that takes nothing for granted: whatever differs is a conflict.
func disputeAll(base, ours, theirs []line, side Side) outcome {
	return settle([]piece{{base, ours, theirs, Conflicting}}, side)
}

// alignProse decides each stretch of prose as git does. Where git gives up, edits
// that only touch may both stand, and so may new sections at one place.
func alignProse(base, ours, theirs []line) []piece {
	return guardMoves(align(base, ours, theirs, true))
}

// align cuts three texts into pieces that cover each of them in order. Unless
// lenient, changes that overlap or touch are a conflict, as they are to git.
func align(base, ours, theirs []line, lenient bool) []piece {
	mine, template := diff(base, ours), diff(base, theirs)
	var pieces []piece
	var b, o, t int // the next line of each text
	peek := func(nb, no, nt int) piece { return judged(base[b:b+nb], ours[o:o+no], theirs[t:t+nt]) }
	emit := func(nb, no, nt int) {
		if nb+no+nt > 0 {
			pieces = append(pieces, peek(nb, no, nt))
			b, o, t = b+nb, o+no, t+nt
		}
	}
	for len(mine)+len(template) > 0 {
		at, m, n := nextCluster(mine, template, false)
		emit(at.from-b, at.from-b, at.from-b)
		sizes := func() (int, int, int) { return at.len(), at.len() + growth(mine[:m]), at.len() + growth(template[:n]) }
		own := 0
		if lenient && peek(sizes()).verdict == Conflicting {
			if sideBySide(mine[0].old, template[0].old) && unrelated(mine[0].new.of(ours), template[0].new.of(theirs)) {
				at, m, n = nextCluster(mine, template, true)
			} else {
				own = peek(sizes()).ownSections()
			}
		}
		nb, no, nt := sizes()
		emit(nb, no-own, nt)
		emit(0, own, 0)
		mine, template = mine[m:], template[n:]
	}
	emit(len(base)-b, len(ours)-o, len(theirs)-t)
	return pieces
}

func growth(hunks []hunk) int {
	n := 0
	for _, h := range hunks {
		n += h.new.len() - h.old.len()
	}
	return n
}

// nextCluster takes the first hunk and, unless it stands apart, all that touch
// it in a chain. It returns the base lines they cover and how many each side gave.
func nextCluster(mine, template []hunk, apart bool) (at span, m, n int) {
	if len(template) == 0 || len(mine) > 0 && precedes(mine[0].old, template[0].old) {
		at, m = mine[0].old, 1
	} else {
		at, n = template[0].old, 1
	}
	if apart {
		return at, m, n
	}
	for {
		switch {
		case m < len(mine) && mine[m].old.from <= at.to:
			at.to = max(at.to, mine[m].old.to)
			m++
		case n < len(template) && template[n].old.from <= at.to:
			at.to = max(at.to, template[n].old.to)
			n++
		default:
			return at, m, n
		}
	}
}

func precedes(a, b span) bool { return a.from < b.from || a.from == b.from && a.to <= b.to }

func sideBySide(a, b span) bool { return a != b && (a.to == b.from || b.to == a.from) }

// unrelated reports whether two changes side by side can both stand, as edits
// to successive rows of a table can. A removal cannot, since the edit beside it
// may belong to the text that went; nor can two that write the same line.
func unrelated(mine, template []line) bool {
	written := map[string]bool{}
	for _, l := range mine {
		if !l.blank() {
			written[l.text] = true
		}
	}
	return len(written) > 0 && hasWords(template) &&
		!slices.ContainsFunc(template, func(l line) bool { return written[l.text] })
}

// compareLines cuts a conflict into the places at which the two sides differ.
// Differences with only blank lines between them count as one.
func compareLines(base, ours, theirs []line) []piece {
	var hunks []hunk
	for _, h := range diff(ours, theirs) {
		if n := len(hunks) - 1; n >= 0 && !hasWords(ours[hunks[n].old.to:h.old.from]) {
			hunks[n].old.to, hunks[n].new.to = h.old.to, h.new.to
			continue
		}
		hunks = append(hunks, h)
	}
	var pieces []piece
	o, t, toBase := 0, 0, diff(theirs, base)
	for _, h := range hunks {
		pieces = append(pieces,
			piece{ours: ours[o:h.old.from], theirs: theirs[t:h.new.from]},
			piece{mapSpan(toBase, h.new, true).of(base), h.old.of(ours), h.new.of(theirs), Conflicting})
		o, t = h.old.to, h.new.to
	}
	return append(pieces, piece{ours: ours[o:], theirs: theirs[t:]})
}
