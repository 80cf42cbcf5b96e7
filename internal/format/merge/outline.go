package merge

import (
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// An outline is a SCHEMA.md as the line merge sees it: its regions are taken
// out, and each fence is one placeholder line, whatever its rows.
type outline struct {
	lines   []line
	fences  map[string]fence // by the text of the placeholder
	regions []region         // in file order
}

type fence struct {
	*schema.Fence
	lines []line
}

type region struct {
	kind  int
	lines []line // with the blank lines above it
	below int    // the number of the outline's line that it follows, or 0
}

// outlineOf outlines a file. The same fence gets the same placeholder in the
// outlines of ours and of each template.
func outlineOf(doc, base, ours, theirs *schema.Doc) outline {
	all := split(doc.Text)
	lineCount := func(s schema.Span) int { return strings.Count(doc.Text[s.Start:s.End-1], "\n") + 1 }
	keys := fenceKeys(doc, base, ours, theirs)
	out := outline{fences: map[string]fence{}}
	next := 0 // of doc.Fences
	for i := 0; i < len(all); {
		for next < len(doc.Fences) && doc.Fences[next].Line <= i {
			next++
		}
		kind := slices.IndexFunc(doc.Regions[:], func(r schema.Region) bool { return r.Line == i+1 })
		switch {
		case kind >= 0:
			kept, end := aboveBlanks(out.lines, len(out.lines)), i+lineCount(doc.Regions[kind].Span)
			r := region{kind: kind, lines: slices.Concat(out.lines[kept:], all[i:end])}
			out.lines, i = out.lines[:kept], end
			if kept > 0 {
				r.below = out.lines[kept-1].no
			}
			out.regions = append(out.regions, r)
		case next < len(doc.Fences) && doc.Fences[next].Line == i+1:
			end := i + lineCount(doc.Fences[next].Span)
			out.fences[keys[next]] = fence{&doc.Fences[next], all[i:end]}
			out.lines, i = append(out.lines, line{text: keys[next], no: i + 1, fence: true}), end
		default:
			out.lines, i = append(out.lines, all[i]), i+1
		}
	}
	return out
}

// fenceKeys names each fence by its kind and a number. Of several of one kind,
// number 0 is the one with most rows of a template, wherever it stands.
func fenceKeys(doc, base, ours, theirs *schema.Doc) []string {
	keys := make([]string, len(doc.Fences))
	placeholders := NewPlaceholders(base.Text, ours.Text, theirs.Text)
	for _, kind := range schema.FenceKinds() {
		isOwn := func(f schema.Fence) bool { return f.IsOwn(kind) }
		stock := map[string]bool{}
		for _, f := range slices.Concat(base.Fences, theirs.Fences) {
			if isOwn(f) {
				for _, r := range f.Rows {
					stock[r.Name] = true
				}
			}
		}
		var ofKind []int
		score := map[int]int{}
		for i, f := range doc.Fences {
			if !isOwn(f) {
				continue
			}
			ofKind = append(ofKind, i)
			for _, r := range f.Rows {
				if stock[r.Name] {
					score[i]++
				}
			}
		}
		sort.SliceStable(ofKind, func(a, b int) bool { return score[ofKind[a]] > score[ofKind[b]] })
		// With no fence in ours to take rows, a change to them is a change to
		// what the operator removed. Deny rows arrive regardless.
		byRows := kind != schema.Denied && !slices.ContainsFunc(ours.Fences, isOwn)
		isNew := !base.Has(kind)
		for n, i := range ofKind {
			keys[i] = placeholders.Line(fmt.Sprint(kind, n))
			if score[i] == 0 && len(doc.Fences[i].Rows) > 0 && (n > 0 || isNew) {
				keys[i] += " of the operator's"
			}
			body := doc.Fences[i].Body
			if byRows {
				keys[i] += "\n" + text.WithEOL(doc.Text[body.Start:body.End], "\n")
			}
		}
	}
	return keys
}
