package merge

import "slices"

// A census says where one line stands in the pieces that changed.
type census struct {
	base, ours, theirs int // how often, in the whole of each text
	places             []place
}

type place struct {
	piece   int
	surplus int // how much more often theirs has it there than ours
}

// guardMoves makes conflicts of the pieces that would lose or double a line. To a
// diff, a moved section is a removal and an addition, and either both must happen
// or neither, whichever side settles the conflicts.
func guardMoves(pieces []piece) []piece {
	all := takeCensus(pieces)
	conflicted := !clean(pieces)
	for again := true; again; {
		again = false
		for _, c := range all {
			if !c.harmed(pieces, conflicted) {
				continue
			}
			again, conflicted = true, true
			for _, at := range c.places {
				pieces[at.piece].verdict = Conflicting
			}
		}
	}
	return pieces
}

func (c *census) harmed(pieces []piece, conflicted bool) bool {
	kept, taken := c.ours, c.ours // how often it stands if conflicts are kept, or taken
	for _, at := range c.places {
		if pieces[at.piece].verdict == Take {
			kept += at.surplus
		}
		if pieces[at.piece].verdict != Keep {
			taken += at.surplus
		}
	}
	if c.base == 1 && c.ours == 1 && c.theirs <= 1 {
		// With none in theirs, the operator moved what the template removed.
		return taken != c.theirs || c.theirs == 1 && kept != 1
	}
	// Which copy of a repeated line was changed cannot be known, and each side may
	// well remove another. So only a conflict is kept from taking the last.
	return conflicted && min(c.base, c.ours, c.theirs) > 0 && min(kept, taken) == 0
}

// takeCensus covers the lines that are not blank and stand in several changed pieces.
func takeCensus(pieces []piece) (several []*census) {
	byText := map[string]*census{}
	for i, p := range pieces {
		if equal(p.base, p.ours) && equal(p.base, p.theirs) {
			continue
		}
		for version, lines := range [...][]line{p.ours, p.base, p.theirs} {
			for _, l := range lines {
				c := byText[l.text]
				if c == nil {
					c = &census{}
					byText[l.text] = c
				}
				if n := len(c.places); n == 0 || c.places[n-1].piece != i {
					c.places = append(c.places, place{piece: i})
					if n == 1 && !l.blank() {
						several = append(several, c)
					}
				}
				c.places[len(c.places)-1].surplus += version - 1
			}
		}
	}
	for _, p := range pieces {
		for version, lines := range [...][]line{p.base, p.ours, p.theirs} {
			for _, l := range lines {
				if c := byText[l.text]; c != nil {
					*[...]*int{&c.base, &c.ours, &c.theirs}[version]++
				}
			}
		}
	}
	return several
}

func clean(pieces []piece) bool {
	return !slices.ContainsFunc(pieces, func(p piece) bool { return p.verdict == Conflicting })
}
