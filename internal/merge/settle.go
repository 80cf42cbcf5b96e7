package merge

// An outcome is a merged file, as lines.
type outcome struct {
	lines    []line
	base     []line // the next last-written record
	disputes []dispute
}

// A dispute is a span of the merged lines, and what the template has there.
type dispute struct {
	at     span
	theirs []line
}

func (d dispute) of(lines []line) []line { return d.at.of(lines) }

// settle joins the pieces, and decides the disputed ones as side says.
func settle(pieces []piece, side Side) outcome {
	var out outcome
	for _, p := range pieces {
		if p.verdict == disputed && side == Report {
			out.base = append(out.base, p.base...)
		} else {
			out.base = append(out.base, p.theirs...)
		}
		if p.verdict != disputed {
			out.take(p, side)
			continue
		}
		// The lines that both sides agree on are no part of the conflict.
		for _, part := range compareLines(p.ours, p.theirs) {
			out.take(part, side)
		}
	}
	return out
}

func (out *outcome) take(p piece, side Side) {
	if p.verdict == takeTheirs || p.verdict == disputed && side == Theirs {
		for _, l := range p.theirs {
			l.arrived = true
			out.lines = append(out.lines, l)
		}
		return
	}
	from := len(out.lines)
	out.lines = append(out.lines, p.ours...)
	if p.verdict == disputed && side == Report {
		out.disputes = append(out.disputes, dispute{span{from, len(out.lines)}, p.theirs})
	}
}

// newConflict describes the lines at a span of a file that has total lines.
func newConflict(at span, ours, theirs []line, total int) Conflict {
	first := max(1, min(at.from+1, total))
	return Conflict{First: first, Last: max(first, at.to), Ours: texts(ours), Theirs: texts(theirs)}
}
