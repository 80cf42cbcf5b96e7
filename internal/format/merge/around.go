package merge

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Item is the lines First to Last of a file, counted from 1.
type Item struct{ First, Last int }

// Around is Text for a file with list items that another job maintains, such as
// routing lines. They are no part of the comparison, and those of ours stay below
// the text that they followed. find lists the items of a file, in order.
func Around(base, ours, theirs string, side Side, find func(raw string) ([]Item, error)) (Result, error) {
	if base != "" && base == theirs {
		if _, err := find(ours); err != nil {
			return Result{}, err
		}
		return Result{Text: ours, Base: theirs}, nil
	}
	read := func(raw string) (listed, error) { return readListed(raw, find) }
	b, o, t, err := ReadAll(base, ours, theirs, read)
	if err != nil {
		return Result{}, err
	}
	if len(b.lists)+len(o.lists)+len(t.lists) == 0 {
		return Text(base, ours, theirs, side)
	}
	// The blank lines above a list at the very end may be the template's or the list's.
	trim := len(o.lists) > 0 && o.lists[len(o.lists)-1].at == len(o.prose)
	if base != "" {
		base = b.rest(trim)
	}
	result, err := Text(base, o.rest(trim), t.rest(trim), side)
	if err != nil {
		return Result{}, err
	}
	if len(result.Conflicts) == 0 {
		result.Base = theirs
	}
	merged, encoding, _ := text.Decode(result.Text) // the merge encoded it
	lines := split(merged)
	if !hasWords(lines) && !hasWords(o.prose) {
		lines = o.prose
	}
	for _, place := range []func(int) int{placesAfter(o.prose, lines), func(int) int { return len(lines) }} {
		in := insertions{}
		for _, l := range o.lists {
			at := place(l.at)
			in.add(at, l.lines)
			if at < len(lines) && !lines[at].blank() && (l.at == len(o.prose) || lines[at].text != o.prose[l.at].text) {
				in.add(at, []line{{arrived: true}}) // or the text would continue the last item
			}
		}
		raw := encoding.Encode(join(in.into(lines), text.EOL(o.text, 0)))
		if after, err := read(raw); err != nil || !slices.Equal(after.items, o.items) {
			continue // a list landed in a comment or a code block
		}
		result.Text = raw
		for i, c := range result.Conflicts {
			result.Conflicts[i].First, result.Conflicts[i].Last = in.moved(c.First), in.moved(c.Last)
		}
		return result, nil
	}
	return Result{}, &text.Error{
		Cause: "merging the template's text would hide its routing lines",
		Cure:  "bring the file in line with the template by hand",
	}
}

// A listed file is its prose, and the lists that were taken out of it.
type listed struct {
	text     string
	encoding text.Encoding
	prose    []line
	lists    []list
	items    []string // their lines, sorted
}

type list struct {
	at    int    // the index in the prose that it stood before
	lines []line // with the blank lines above it
}

func readListed(raw string, find func(string) ([]Item, error)) (f listed, err error) {
	items, err := find(raw)
	if err != nil {
		return f, err
	}
	f.text, f.encoding, _ = text.Decode(raw) // find has read it
	lines, done := split(f.text), 0
	for n, item := range items {
		from, to := max(done, aboveBlanks(lines, item.First-1)), item.Last
		if !hasWords(lines[to:]) {
			to = len(lines)
		}
		f.prose = append(f.prose, lines[done:from]...)
		if n == 0 || from > done {
			f.lists = append(f.lists, list{at: len(f.prose)})
		}
		last := &f.lists[len(f.lists)-1]
		last.lines, done = append(last.lines, lines[from:to]...), to
		f.items = append(f.items, texts(lines[item.First-1:item.Last])...)
	}
	slices.Sort(f.items)
	f.prose = append(f.prose, lines[done:]...)
	return f, nil
}

// rest is the file without its lists. It is never empty, which would mean no base.
func (f listed) rest(trim bool) string {
	lines := f.prose
	if trim {
		lines = lines[:aboveBlanks(lines, len(lines))]
	}
	if len(lines) == 0 {
		lines = []line{{arrived: true}}
	}
	if trim {
		lines = append(slices.Clip(lines), line{}) // so the last line gets its end
	}
	return f.encoding.Encode(join(lines, text.EOL(f.text, 0)))
}

// placesAfter maps an index in the old prose to the merged: below the line that
// was above it or what replaced that, and below new text up to the next heading.
func placesAfter(old, merged []line) func(int) int {
	hunks := diff(old, merged)
	was, now := map[string]int{}, map[string][]int{}
	for _, l := range old {
		was[l.text]++
	}
	for i, l := range merged {
		now[l.text] = append(now[l.text], i)
	}
	return func(at int) int {
		if at == 0 {
			return 0
		}
		above := mapSpan(hunks, span{at - 1, at}, false)
		to := above.to
		if text := old[at-1].text; was[text] == 1 && len(now[text]) == 1 {
			to = now[text][0] + 1
		} else if i := slices.IndexFunc(hunks, func(h hunk) bool { return h.old.from < at && at <= h.old.to }); i >= 0 {
			to = above.from
			for _, l := range old[hunks[i].old.from:at] {
				if l.heading() {
					to = min(nextHeading(merged, to)+1, above.to)
				}
			}
		}
		for to < len(merged) && !merged[to].heading() && (was[merged[to].text] == 0 || merged[to].blank() || to < above.to) {
			to++
		}
		return aboveBlanks(merged, to)
	}
}

// moved is the number that a line has once the insertions are made.
func (in insertions) moved(no int) int {
	shift := 0
	for at, lines := range in {
		if at < no {
			shift += len(lines)
		}
	}
	return no + shift
}
