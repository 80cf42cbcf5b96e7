package merge

import "slices"

// A piece is a stretch of the merged file: as each of the three texts has it,
// and whose version is taken.
type piece struct {
	base, ours, theirs []line
	verdict            Verdict
}

func (p piece) judge() Verdict { return Decide(p.base, p.ours, p.theirs, equal) }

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
		if rest := p.ours[:cut]; equal(rest, p.base) || equal(rest, p.theirs) {
			return len(p.ours) - cut
		}
	}
	return 0
}

// disputeAll is the merge that takes nothing for granted: whatever differs is a conflict.
func disputeAll(base, ours, theirs []line, side Side) outcome {
	return settle([]piece{{base, ours, theirs, Conflicting}}, side)
}

// mergeLines merges three texts.
//
// A run that was interrupted leaves a merged file beside the old base, and
// among repeated lines a second merge could make a change twice. So the
// template's changes are first taken back out of ours: if merging them in
// again gives ours, and that makes the operator's edit no larger, it has them all.
func mergeLines(base, ours, theirs []line, side Side) outcome {
	mine, template := diff(base, ours), diff(base, theirs)
	merged := settle(align(base, ours, theirs, mine, template, false), side)
	if equal(merged.lines, ours) {
		merged.lines = ours
		return merged
	}
	if len(mine) == 0 {
		return merged
	}
	before := settle(align(theirs, ours, base, diff(theirs, ours), reversed(template), true), Ours).lines
	if edit := diff(base, before); size(edit) <= size(mine) {
		if again := settle(align(base, before, theirs, edit, template, false), side); equal(again.lines, ours) {
			again.lines = ours
			return again
		}
	}
	return merged
}

func size(hunks []hunk) int {
	n := 0
	for _, h := range hunks {
		n += h.old.len() + h.new.len()
	}
	return n
}

func reversed(hunks []hunk) []hunk {
	out := make([]hunk, len(hunks))
	for i, h := range hunks {
		out[i] = hunk{h.new, h.old}
	}
	return out
}

// align cuts three texts into pieces that cover each of them in order, given
// the hunks from base to the other two. If bold, hunks that only touch never collide.
func align(base, ours, theirs []line, mine, template []hunk, bold bool) []piece {
	var pieces []piece
	var b, o, t int // the next line of each text
	emit := func(nb, no, nt int, v Verdict) {
		if nb+no+nt > 0 {
			pieces = append(pieces, piece{base[b : b+nb], ours[o : o+no], theirs[t : t+nt], v})
			b, o, t = b+nb, o+no, t+nt
		}
	}
	for len(mine)+len(template) > 0 {
		apart := len(mine) > 0 && len(template) > 0 && sideBySide(mine[0].old, template[0].old) &&
			(bold || unrelated(mine[0].new.of(ours), template[0].new.of(theirs)))
		at, m, n := nextCluster(mine, template, apart)
		emit(at.from-b, at.from-b, at.from-b, Keep)
		no, nt := at.len()+growth(mine[:m]), at.len()+growth(template[:n])
		p := piece{base: at.of(base), ours: ours[o : o+no], theirs: theirs[t : t+nt]}
		own := 0
		if p.judge() == Conflicting {
			own = p.ownSections()
			p.ours = p.ours[:no-own]
		}
		emit(at.len(), no-own, nt, p.judge())
		emit(0, own, 0, Keep)
		mine, template = mine[m:], template[n:]
	}
	emit(len(base)-b, len(ours)-o, len(theirs)-t, Keep)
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

// compareLines is mergeLines without a base: whatever differs is disputed.
// Differences with only blank lines between them count as one.
func compareLines(ours, theirs []line) []piece {
	var hunks []hunk
	for _, h := range diff(ours, theirs) {
		if n := len(hunks) - 1; n >= 0 && !hasWords(ours[hunks[n].old.to:h.old.from]) {
			hunks[n].old.to, hunks[n].new.to = h.old.to, h.new.to
			continue
		}
		hunks = append(hunks, h)
	}
	var pieces []piece
	o, t := 0, 0
	for _, h := range hunks {
		pieces = append(pieces,
			piece{ours: ours[o:h.old.from], theirs: theirs[t:h.new.from]},
			piece{ours: h.old.of(ours), theirs: h.new.of(theirs), verdict: Conflicting})
		o, t = h.old.to, h.new.to
	}
	return append(pieces, piece{ours: ours[o:], theirs: theirs[t:]})
}
