package agentsmd

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// placeIndex finds where lines that were taken out of a file belong.
type placeIndex struct {
	size    int
	lines   []markdown.Line
	byText  map[string][]int // the numbers of the lines that can stand above one
	byName  map[string]int   // where each name's first routing line starts
	crowded []bool           // a line put before this one would split an item, a comment or code
}

func (f *File) indexPlaces() *placeIndex {
	x := &placeIndex{size: len(f.text), byText: map[string][]int{}, byName: map[string]int{}}
	b, inLiteral := markdown.ScanBlocks(f.text), false
	for ; b.Next(); inLiteral = b.InLiteral() {
		indent, _ := text.Indent(b.Text)
		isNested := !text.Blank(b.Text) && (b.Nested || indent > 1)
		x.lines = append(x.lines, b.Line)
		x.crowded = append(x.crowded, inLiteral || isNested)
		if !text.Blank(b.Text) {
			x.byText[b.Text] = append(x.byText[b.Text], b.No)
		}
	}
	x.crowded = append(x.crowded, inLiteral)
	for i, line := range slices.Backward(x.lines) {
		x.crowded[i] = x.crowded[i] || text.Blank(line.Text) && x.crowded[i+1]
	}
	for _, line := range slices.Backward(f.Lines) {
		x.byName[line.Name] = line.start
	}
	return x
}

// find returns the offset for an entry: below the line that stood above it,
// else above the routing line that followed it, else home.
func (x *placeIndex) find(e Entry, home int) int {
	if next, ok := x.below(e); ok {
		for gap := e.Gap; gap > 0 && next < len(x.lines) && text.Blank(x.lines[next].Text); gap-- {
			next++
		}
		switch {
		case x.crowded[next]:
		case next == len(x.lines):
			return x.size
		default:
			return x.lines[next].Start
		}
	}
	if at, ok := x.byName[e.Next]; ok {
		return at
	}
	return home
}

// below is the index of the line after e.Above. Of several such lines, it takes
// the nearest to where that stood.
func (x *placeIndex) below(e Entry) (int, bool) {
	if e.Above == "" {
		return 0, true // the top of the file
	}
	numbers, was := x.byText[e.Above], e.Number-e.Gap-1
	if len(numbers) == 0 {
		return 0, false
	}
	i, _ := slices.BinarySearch(numbers, was)
	if i == len(numbers) || (i > 0 && was-numbers[i-1] < numbers[i]-was) {
		i--
	}
	return numbers[i], true
}
