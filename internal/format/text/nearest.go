package text

import (
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns name if it is among names, else the one with the smallest edit
// distance to it, ignoring case. It returns "" if there is none.
func Nearest(name string, names []string) string {
	if slices.Contains(names, name) {
		return name
	}
	const longest = 255 // of a file's name; it bounds the work on hostile input
	best, least := "", 0
	for _, other := range slices.Sorted(slices.Values(names)) {
		if len(other) > longest {
			continue
		}
		if d := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(other)); best == "" || d < least {
			best, least = other, d
		}
	}
	return best
}

// Near is Nearest for a suggestion: it returns "" unless the two names differ as a slip of the
// keyboard would, in at most two characters and at most half of them.
func Near(name string, names []string) string {
	nearest := Nearest(name, names)
	distance := levenshtein.ComputeDistance(strings.ToLower(name), strings.ToLower(nearest))
	if distance > 2 || 2*distance > max(len(name), len(nearest)) {
		return ""
	}
	return nearest
}
