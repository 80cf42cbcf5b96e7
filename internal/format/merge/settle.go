package merge

// An outcome is a merged file, as lines.
type outcome struct {
	lines    []line
	base     []line // the next last-written record
	disputes []dispute
}

// A dispute is a span of the merged lines, and what both templates have there.
type dispute struct {
	at           span
	base, theirs []line
}

// settle joins the pieces, and decides the disputed ones as side says.
func settle(pieces []piece, side Side) outcome {
	var out outcome
	for _, p := range pieces {
		if side.Settle(p.verdict) == Conflicting {
			out.base = append(out.base, p.base...)
		} else {
			out.base = append(out.base, arriving(p.theirs)...)
		}
		if p.verdict != Conflicting {
			out.take(p, side)
			continue
		}
		// The lines that both sides agree on are no part of the conflict.
		for _, part := range compareLines(p.base, p.ours, p.theirs) {
			out.take(part, side)
		}
	}
	return out
}

func (out *outcome) take(p piece, side Side) {
	if side.Settle(p.verdict) == Take {
		out.lines = append(out.lines, arriving(p.theirs)...)
		return
	}
	from := len(out.lines)
	out.lines = append(out.lines, p.ours...)
	if side.Settle(p.verdict) == Conflicting {
		out.disputes = append(out.disputes, dispute{span{from, len(out.lines)}, p.base, p.theirs})
	}
}

// newConflict describes the lines at a span of a file that has total lines.
func newConflict(at span, base, ours, theirs []line, total int) Conflict {
	first := max(1, min(at.from+1, total))
	return Conflict{First: first, Last: max(first, at.to), Base: texts(base), Ours: texts(ours), Theirs: texts(theirs)}
}

// untilSteady repeats a merge that both changed the file and left conflicts, so
// that those it reports are the ones the next run finds, at their final lines.
// Only then are they settled, so that side decides exactly what Report lists.
func untilSteady(base, ours string, side Side, merge func(base, ours string, side Side) (Result, error)) (Result, error) {
	const rounds = 4
	for round := 1; ; round++ {
		result, err := merge(base, ours, Report)
		steady := result.Text == ours && result.Base == base || round == rounds
		if err != nil || len(result.Conflicts) == 0 || steady && side == Report {
			return result, err
		}
		base, ours = result.Base, result.Text
		if steady {
			return merge(base, ours, side)
		}
	}
}
