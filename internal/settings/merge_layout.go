package settings

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// runs are a contract's runs of consecutive key rows, each with a name that is
// the same for the same table in another version of the contract.
type runs struct {
	*contract
	rowsOf map[string][]*row
	nameOf map[*row]string
	under  map[string][]string // the runs under each heading
}

// runs names each run after the same table in the first of the others that has
// it: the only one under its heading, else the one that shares most keys.
func (c *contract) runs(prefix string, others ...runs) runs {
	out := runs{c, map[string][]*row{}, map[*row]string{}, map[string][]string{}}
	var todo [][]*row
	for i, from := 1, 0; i <= len(c.rows); i++ {
		if i == len(c.rows) || c.rows[i].No != c.rows[i-1].No+1 {
			todo, from = append(todo, c.rows[from:i]), i
		}
	}
	for _, match := range []func(runs, []*row, runs) string{runs.byHeading, runs.byKeys} {
		for _, other := range others {
			todo = slices.DeleteFunc(todo, func(rows []*row) bool { return out.name(rows, match(out, rows, other)) })
		}
	}
	for _, rows := range todo {
		out.name(rows, prefix+strconv.Itoa(rows[0].No))
	}
	return out
}

// name reports whether the name was free to give.
func (r runs) name(rows []*row, name string) bool {
	if name == "" || r.rowsOf[name] != nil {
		return false
	}
	r.rowsOf[name] = rows
	r.under[rows[0].heading] = append(r.under[rows[0].heading], name)
	for _, row := range rows {
		r.nameOf[row] = name
	}
	return true
}

func (runs) byHeading(rows []*row, other runs) string {
	if same := other.under[rows[0].heading]; len(same) == 1 {
		return same[0]
	}
	return ""
}

func (r runs) byKeys(rows []*row, other runs) (name string) {
	shared := map[string]int{}
	for _, row := range rows {
		if match := other.nameOf[other.first[row.key]]; match != "" && r.rowsOf[match] == nil {
			shared[match]++
			if shared[match] > shared[name] {
				name = match
			}
		}
	}
	return name
}

// fold is the contract with each run as its name, and these counts.
func (r runs) fold(tally map[Class]int) string {
	var edits []text.Edit
	for name, rows := range r.rowsOf {
		last := rows[len(rows)-1]
		edits = append(edits, text.Edit{Start: rows[0].Start, End: last.Start + len(last.Text), Text: name})
	}
	for _, n := range r.counts {
		edits = append(edits, text.Edit{Start: n.at, End: n.end, Text: strconv.Itoa(tally[n.class])})
	}
	return text.Splice(r.src, edits...)
}

func (r runs) expand(lines []string) (out []string) {
	for _, line := range lines {
		if r.rowsOf[line] == nil {
			out = append(out, line)
		}
		for _, row := range r.rowsOf[line] {
			out = append(out, row.Text)
		}
	}
	return out
}

// slot is a row to write, with the new rows that follow it.
type slot struct {
	text, eol string
	run       string
	after     []*slot
}

// layout is folded prose with the rows of each run.
type layout struct {
	prose string
	runs  map[string]*slot // each a slot with no text of its own
}

// place keeps the operator's rows where they are, and puts each new row after
// the one that it follows in the template. A row whose table is not in the
// prose joins another: a class must arrive even where its section is in conflict.
func place(prose string, mark merge.Placeholders, ours, theirs runs, mergedRows map[string]mergedRow) layout {
	l := layout{prose, map[string]*slot{}}
	var last *slot
	for sc := markdown.Scan(prose); sc.Next(); {
		if mark.Is(sc.Text) {
			last = &slot{run: sc.Text}
			l.runs[sc.Text] = last
		}
	}
	if last == nil && len(mergedRows) > 0 {
		last = &slot{run: mark.Line("")}
		l.runs[last.run] = last
		table := "| Key | Class | Default | Reason |\n|---|---|---|---|\n" + last.run + "\n"
		l.prose = text.Splice(prose, text.InsertBlock(prose, len(prose), table))
	}
	placed := map[string]*slot{}
	var orphans []*slot
	for _, r := range ours.rows {
		s := &slot{text: r.Text, eol: ours.src[r.Start+len(r.Text) : r.End], run: ours.nameOf[r]}
		if ours.first[r.key] == r {
			v, stays := mergedRows[r.key]
			// A row that the template moved to a new table is placed with the new rows.
			if to := theirs.nameOf[theirs.first[r.key]]; !stays ||
				l.runs[to] != nil && (ours.rowsOf[to] == nil || l.runs[s.run] == nil) {
				continue
			}
			s.text, placed[r.key] = v.text, s
		}
		if run := l.runs[s.run]; run != nil {
			run.after = append(run.after, s)
		} else {
			orphans = append(orphans, s)
		}
	}
	var previous *slot
	for _, r := range theirs.rows {
		v, stays := mergedRows[r.key]
		if !stays || theirs.first[r.key] != r {
			continue
		}
		if s := placed[r.key]; s != nil {
			previous = s
			continue
		}
		s := &slot{text: v.text, run: theirs.nameOf[r]}
		switch run := l.runs[s.run]; {
		case run != nil && (previous == nil || previous.run != s.run):
			run.after = slices.Insert(run.after, 0, s)
		case previous != nil:
			previous.after = append(previous.after, s)
		default:
			orphans = append(orphans, s)
		}
		previous = s
	}
	if last != nil {
		last.after = append(last.after, orphans...)
	}
	return l
}

// unfold writes the rows out, and maps the folded lines' numbers to the new ones.
func (l layout) unfold() (string, func(folded int) int) {
	var out strings.Builder
	starts, no := []int{1}, 1
	for sc := markdown.Scan(l.prose); sc.Next(); starts = append(starts, no) {
		run := l.runs[sc.Text]
		if run == nil {
			out.WriteString(l.prose[sc.Start:sc.End])
			no++
			continue
		}
		eol := text.EOL(l.prose, sc.End)
		for todo := []*slot{run}; len(todo) > 0; {
			s := todo[len(todo)-1]
			todo = todo[:len(todo)-1]
			for _, next := range slices.Backward(s.after) {
				todo = append(todo, next)
			}
			if s == run {
				continue
			}
			out.WriteString(s.text)
			no++
			switch {
			case len(todo) == 0 && sc.End == sc.Start+len(sc.Text): // the file has no final newline
			case s.eol != "":
				out.WriteString(s.eol)
			default:
				out.WriteString(eol)
			}
		}
	}
	return out.String(), func(folded int) int { return starts[max(0, min(folded, len(starts))-1)] }
}
