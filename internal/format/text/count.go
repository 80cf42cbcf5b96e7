package text

import "strconv"

// Count is a number with its noun, such as "1 account" or "2 accounts".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
