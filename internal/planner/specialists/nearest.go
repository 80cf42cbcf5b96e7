package specialists

import (
	"slices"
	"strings"
)

// nearest returns the name itself if it is among names, else the one that the
// fewest typing errors separate from it, or "" if there are none.
func nearest(name string, names []string) string {
	if slices.Contains(names, name) {
		return name
	}
	const longest = 255 // of a file's name; it bounds the work on a routing line's
	slices.Sort(names)
	best, least := "", 0
	for _, other := range names {
		if len(other) > longest {
			continue
		}
		if d := distance([]rune(strings.ToLower(name)), []rune(strings.ToLower(other))); best == "" || d < least {
			best, least = other, d
		}
	}
	return best
}

// distance is Levenshtein's.
func distance(a, b []rune) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range a {
		diagonal := row[0]
		row[0] = i + 1
		for j := range b {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
