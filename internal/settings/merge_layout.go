package settings

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/text"
)

// runs are a contract's runs of consecutive key rows, each with a name that is
// the same for the same table in another version of the contract.
type runs struct {
	*contract
	rowsOf map[string][]*row
	nameOf map[*row]string
}

// runs names each run after the run, in the first of the others that has one
// left, with which it shares most keys.
func (c *contract) runs(prefix string, others ...runs) runs {
	out := runs{c, map[string][]*row{}, map[*row]string{}}
	for rest := c.rows; len(rest) > 0; {
		n := 1
		for n < len(rest) && rest[n].No == rest[n-1].No+1 {
			n++
		}
		name, shared, most := prefix+strconv.Itoa(rest[0].No), map[string]int{}, 0
		for _, other := range others {
			for _, r := range rest[:n] {
				if match := other.nameOf[other.first[r.key]]; match != "" && out.rowsOf[match] == nil {
					if shared[match]++; shared[match] > most {
						name, most = match, shared[match]
					}
				}
			}
			if most > 0 {
				break
			}
		}
		out.rowsOf[name] = rest[:n]
		for _, r := range rest[:n] {
			out.nameOf[r] = name
		}
		rest = rest[n:]
	}
	return out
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
func place(prose, mark string, ours, theirs runs, verdicts map[string]verdict) layout {
	l := layout{prose, map[string]*slot{}}
	var last *slot
	for sc := text.Scan(prose); sc.Next(); {
		if strings.HasPrefix(sc.Text, mark) && l.runs[sc.Text] == nil {
			last = &slot{run: sc.Text}
			l.runs[sc.Text] = last
		}
	}
	if last == nil && len(verdicts) > 0 {
		last = &slot{run: mark}
		l.runs[mark] = last
		l.prose = text.Splice(prose, text.InsertBlock(prose, len(prose), "| Key | Class | Default | Reason |\n|---|---|---|---|\n"+mark+"\n"))
	}
	placed := map[string]*slot{}
	var orphans []*slot
	for _, r := range ours.rows {
		s := &slot{text: r.Text, eol: ours.src[r.Start+len(r.Text) : r.End], run: ours.nameOf[r]}
		if ours.first[r.key] == r {
			v, stays := verdicts[r.key]
			// A row that the template moved to a new table is placed with the new rows.
			if to := theirs.nameOf[theirs.first[r.key]]; !stays || l.runs[to] != nil && (ours.rowsOf[to] == nil || l.runs[s.run] == nil) {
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
		v, stays := verdicts[r.key]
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
	for sc := text.Scan(l.prose); sc.Next(); starts = append(starts, no) {
		run := l.runs[sc.Text]
		if run == nil {
			out.WriteString(l.prose[sc.Start:sc.End])
			no++
			continue
		}
		l.runs[sc.Text] = &slot{} // a section that both sides added can come out twice; its rows must not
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
			switch no++; {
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
