package merge

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// A header is a file's frontmatter in entries: the opening rule, each key with
// its value, each comment between keys, and the closing rule.
type header struct {
	lines   []line
	names   []string
	entries map[string][]line
	keys    map[string]int // how often each stands
}

// The names of the two rules. No key holds a space.
const opening, closing = " opening", " closing"

// maxHeaderLines bounds the work of ordering keys. Real frontmatter has a few dozen.
const maxHeaderLines = 2000

// readHeader reports false for frontmatter that never closes or is too long.
func readHeader(s string, lines []line) (h header, ok bool) {
	front := markdown.ReadFrontmatter(s)
	if !front.Closed || text.LineAt(s, front.End) > maxHeaderLines {
		return h, front.Line == 0
	}
	h = header{lines: lines[:strings.Count(s[:front.End-1], "\n")+1], entries: map[string][]line{}, keys: map[string]int{}}
	starts := map[int]string{0: opening, len(h.lines) - 1: closing}
	for _, f := range front.Fields {
		starts[f.Line-1] = f.Key
		h.keys[f.Key]++
	}
	for i := len(h.lines) - 2; i >= front.Line; i-- {
		next := i + 1
		for h.lines[next].blank() {
			next++
		}
		if strings.HasPrefix(h.lines[i].text, "#") && starts[next] != "" {
			starts[i] = h.lines[i].text
		}
	}
	var name string
	for i, l := range h.lines {
		if starts[i] != "" {
			for name = starts[i]; h.entries[name] != nil; {
				name += " "
			}
			h.names = append(h.names, name)
		}
		h.entries[name] = append(h.entries[name], l)
	}
	return h, true
}

func (h header) repeatsKey() bool {
	for _, n := range h.keys {
		if n > 1 {
			return true
		}
	}
	return false
}

// alignHeaders decides each entry on its own, so no key is written twice.
func alignHeaders(base, ours, theirs header) (pieces []piece) {
	if base.repeatsKey() || ours.repeatsKey() || theirs.repeatsKey() {
		return []piece{judged(base.lines, ours.lines, theirs.lines)} // the keys cannot be paired
	}
	for _, name := range mergeOrder(base.names, ours.names, theirs.names) {
		p := judged(base.entries[name], ours.entries[name], theirs.entries[name])
		// A list or a block of text can take changes from both sides.
		if p.verdict == Conflicting && min(len(p.base), len(p.ours), len(p.theirs)) > 1 && equal(p.ours[:1], p.theirs[:1]) {
			if parts := guardMoves(align(p.base, p.ours, p.theirs, false)); clean(parts) {
				pieces = append(pieces, parts...)
				continue
			}
		}
		pieces = append(pieces, p)
	}
	return pieces
}

// mergeOrder lists every name once, in the operator's order unless only the
// template changed it. Each other name follows the one that it follows at home.
func mergeOrder(base, ours, theirs []string) []string {
	shared := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
			return !slices.Contains(base, name) || !slices.Contains(ours, name) || !slices.Contains(theirs, name)
		})
	}
	order := slices.Clone(ours)
	if Decide(shared(base), shared(ours), shared(theirs), slices.Equal) == Take {
		order = slices.Clone(theirs)
	}
	for _, names := range [...][]string{ours, theirs, base} {
		at := 0
		for _, name := range names {
			if i := slices.Index(order, name); i >= 0 {
				at = i
			} else {
				at++
				order = slices.Insert(order, at, name)
			}
		}
	}
	return order
}
