package settings

import (
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// MergeContract is merge.Lines for the contract. Rows merge by key, the stricter
// class wins on every side and with no base, and the declared counts are made
// right. A class is never a conflict; a reason or prose can be.
func MergeContract(base, ours, theirs string, side merge.Side) (merge.Result, error) {
	return mergeContract(base, ours, theirs, side, map[string]bool{})
}

// The prose merges line by line, with each run of key rows folded into one
// line, so that a changed row never collides with the text beside it.
func mergeContract(base, ours, theirs string, side merge.Side, keep map[string]bool) (merge.Result, error) {
	b, o, t, err := merge.ReadAll(base, ours, theirs, func(raw string) (*contract, error) { return File{Raw: raw}.contract() })
	if err != nil {
		return merge.Result{}, err
	}
	if merge.Same(ours, theirs) || merge.Same(base, ours) && len(keep) == 0 {
		return merge.Lines(base, ours, theirs, merge.Theirs)
	}
	m := contractMerge{mark: merge.NewPlaceholders(b.src, o.src, t.src), mergedRows: rowMerge{b, o, t, side, keep}.mergedRows()}
	m.ours = o.runs(m.mark.Line("o"))
	m.base = b.runs(m.mark.Line("b"), m.ours)
	m.theirs = t.runs(m.mark.Line("t"), m.base, m.ours)
	prose, err := m.prose(side)
	if err != nil {
		return merge.Result{}, err
	}
	if m.keepTables(prose.Text, keep) {
		return mergeContract(base, ours, theirs, side, keep)
	}
	merged, lineOf := place(prose.Text, m.mark, m.ours, m.theirs, m.mergedRows).unfold()
	after, err := parseContract(merged)
	if err != nil || !maps.EqualFunc(after.first, m.mergedRows, func(r *row, v mergedRow) bool { return r.class == v.class }) {
		return merge.Result{}, &text.Error{
			Cause: "merging the template's prose would hide or reorder key rows",
			Cure:  "run `settings lint`, and bring the file in line with the template by hand",
		}
	}
	_, enc, _ := text.Decode(ours) // it decoded above
	result := merge.Result{Text: enc.Encode(merged), Base: theirs, Conflicts: m.conflicts(prose, after, lineOf)}
	if len(result.Conflicts) > 0 {
		result.Base = ""
		if base != "" {
			result.Base = m.record(prose)
		}
	}
	return result, nil
}

type contractMerge struct {
	base, ours, theirs runs
	mergedRows         map[string]mergedRow
	mark               merge.Placeholders
}

func (m contractMerge) prose(side merge.Side) (merge.Result, error) {
	tally := map[Class]int{"": len(m.mergedRows)}
	for _, v := range m.mergedRows {
		tally[v.class]++
	}
	base, ours, theirs := m.base.fold(tally), m.ours.fold(tally), m.theirs.fold(tally)
	result, err := merge.Lines(base, ours, theirs, side)
	// Tables share their header lines, so a line merge can pair the wrong ones and
	// give a table twice. The base is then no guide, and each difference is a conflict.
	seen := map[string]bool{}
	for sc := markdown.Scan(result.Text); sc.Next(); seen[sc.Text] = true {
		if m.mark.Is(sc.Text) && seen[sc.Text] {
			if result, err = merge.Lines("", ours, theirs, side); len(result.Conflicts) > 0 {
				result.Base = base
			}
			break
		}
	}
	return result, err
}

// keepTables keeps the rows of each dropped table that stays with the operator's
// text, and reports whether there were any.
func (m contractMerge) keepTables(prose string, keep map[string]bool) bool {
	before := len(keep)
	for line := range lineSet(prose) {
		for _, r := range m.ours.rowsOf[line] {
			if _, stays := m.mergedRows[r.key]; !stays && r.class.valid() && m.theirs.rowsOf[line] == nil {
				keep[r.key] = true
			}
		}
	}
	return len(keep) > before
}

// conflicts are those of the prose and of the rows, by their lines in after.
func (m contractMerge) conflicts(prose merge.Result, after *contract, lineOf func(folded int) int) (all []merge.Conflict) {
	lines := strings.Split(text.WithEOL(after.src, "\n"), "\n")
	for _, c := range prose.Conflicts {
		c.First, c.Last = lineOf(c.First), max(lineOf(c.First), lineOf(c.Last+1)-1)
		c.First, c.Last = min(c.First, len(lines)), min(c.Last, len(lines))
		if len(c.Ours) > 0 {
			c.Ours = lines[c.First-1 : c.Last]
		}
		c.Base, c.Theirs = m.base.expand(c.Base), m.theirs.expand(c.Theirs)
		all = append(all, c)
	}
	for _, r := range m.theirs.rows {
		mine := after.first[r.key]
		if m.theirs.first[r.key] == r && m.mergedRows[r.key].disputed {
			c := merge.Conflict{First: mine.No, Last: mine.No, Ours: []string{mine.Text}, Theirs: []string{r.Text}}
			if was := m.base.first[r.key]; was != nil {
				c.Base = []string{was.Text}
			}
			all = append(all, c)
		}
	}
	slices.SortStableFunc(all, byLine)
	return all
}

// record is the next base: the template, with the old base at each conflict.
// Each table holds its own rows alone, since they are how it is known again.
func (m contractMerge) record(prose merge.Result) string {
	present, merged := lineSet(prose.Base), lineSet(prose.Text)
	rows := map[string]mergedRow{}
	for key, b := range m.base.first {
		if table := m.base.nameOf[b]; present[table] && m.theirs.rowsOf[table] == nil {
			rows[key] = mergedRow{text: b.Text}
		}
	}
	for key, t := range m.theirs.first {
		switch b, disputed := m.base.first[key], m.mergedRows[key].disputed; {
		case b != nil && disputed:
			rows[key] = classed(b, t.class)
		case b != nil, !disputed && present[m.theirs.nameOf[t]] && merged[m.theirs.nameOf[t]]:
			rows[key] = mergedRow{text: t.Text}
		}
	}
	record, _ := place(prose.Base, m.mark, m.base, m.theirs, rows).unfold()
	return record
}

func lineSet(s string) map[string]bool {
	set := map[string]bool{}
	for sc := markdown.Scan(s); sc.Next(); {
		set[sc.Text] = true
	}
	return set
}
