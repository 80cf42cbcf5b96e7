package merge

import (
	"slices"
	"strings"
)

// Side says what becomes of a place that both the operator and the template changed.
type Side int

const (
	// Report keeps the operator's text and lists the conflict, on every run.
	Report Side = iota
	// Theirs takes the template's text.
	Theirs
	// Ours keeps the operator's text and settles the conflict.
	Ours
)

// Verdict is the three-way decision for one place: lines, a row, a cell or a value.
type Verdict int

// The operator's version stays, the template's arrives, or both sides changed it.
const (
	Keep Verdict = iota
	Take
	Conflicting
)

// Decide compares the three versions of one place.
func Decide[T any](base, ours, theirs T, equal func(a, b T) bool) Verdict {
	switch {
	case equal(ours, theirs), equal(base, theirs):
		return Keep
	case equal(base, ours):
		return Take
	}
	return Conflicting
}

// DecideValues is Decide for comparable values. With no base, any difference is a conflict.
func DecideValues[T comparable](base, ours, theirs T, hasBase bool) Verdict {
	if !hasBase && ours != theirs {
		return Conflicting
	}
	return Decide(base, ours, theirs, func(a, b T) bool { return a == b })
}

// Settle turns a conflict into the verdict that this side asks for.
func (s Side) Settle(v Verdict) Verdict {
	if v != Conflicting {
		return v
	}
	return [...]Verdict{Report: Conflicting, Theirs: Take, Ours: Keep}[s]
}

// Placeholders makes lines that each stand for a whole fence or table while the
// prose around it is merged. It is their prefix, which none of the texts holds.
type Placeholders string

// NewPlaceholders picks the prefix for a merge of these texts.
func NewPlaceholders(texts ...string) Placeholders {
	prefix := "\x01"
	for slices.ContainsFunc(texts, func(s string) bool { return strings.Contains(s, prefix) }) {
		prefix += prefix
	}
	return Placeholders(prefix)
}

// Line is the placeholder with this name.
func (p Placeholders) Line(name string) string { return string(p) + name }

// Is reports whether a line is a placeholder.
func (p Placeholders) Is(line string) bool { return strings.HasPrefix(line, string(p)) }
