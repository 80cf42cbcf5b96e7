package customers

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// How far into a file its header may be.
const (
	maxTitleLines = 100
	maxHeaderEnd  = 256 << 10
)

// header is the row that names a CSV file's columns.
type header struct {
	offset, line int
	separator    rune
	headings     []string
	known        int // how many of its headings are read
}

func newReader(content string, separator rune) *csv.Reader {
	r := csv.NewReader(strings.NewReader(content))
	r.Comma, r.FieldsPerRecord = separator, -1
	r.TrimLeadingSpace = separator != '\t' // It would take an empty cell's tab for a space.
	return r
}

// findHeader passes over titles, and learns the separator: of the first lines that have
// the column "account", the header is the one in which most headings are known.
func findHeader(content string, wanted columns) (best header, err error) {
	start := content[:min(len(content), maxHeaderEnd)]
	at := header{line: 1}
	for line := range strings.Lines(start) {
		for _, at.separator = range ",;\t" {
			at.headings, _ = newReader(start[at.offset:], at.separator).Read() // A title need not be CSV.
			names := make([]string, len(at.headings))
			for i, heading := range at.headings {
				at.headings[i], names[i] = text.Trim(heading), wanted.named(heading)
			}
			names = slices.DeleteFunc(names, func(name string) bool { return name == "" })
			at.known = len(names)
			if slices.Contains(names, columnAccount) && at.isBetterThan(best) {
				best = at
			}
		}
		at.offset, at.line = at.offset+len(line), at.line+1
		if at.line > maxTitleLines || best.known > 1 {
			break
		}
	}
	if best.known == 0 {
		return best, noHeader(content)
	}
	return best, best.checkRepeats(wanted)
}

// isBetterThan tells a header whose other headings are all unknown from a title that is just "Account".
func (h header) isBetterThan(other header) bool {
	return h.known > other.known || h.known == other.known && len(h.written()) > len(other.written())
}

// written returns the headings that are not empty.
func (h header) written() []string { return slices.DeleteFunc(slices.Clone(h.headings), text.Blank) }

func noHeader(content string) error {
	if strings.HasPrefix(content, "PK\x03\x04") || strings.HasPrefix(content, "\xd0\xcf\x11\xe0") {
		return &text.Error{Cause: "it is a workbook", Cure: "save the sheet as CSV"}
	}
	return &text.Error{
		Line:  1,
		Cause: `it has no header with a column "account"`,
		Cure:  "name the columns in a row above the customers, with commas, semicolons or tabs between them",
	}
}

func (h header) checkRepeats(wanted columns) error {
	seen := map[string]bool{}
	for _, heading := range h.headings {
		column := wanted.named(heading)
		if column != "" && seen[column] {
			return &text.Error{Line: h.line, Cause: fmt.Sprintf("it has the column %q twice", column), Cure: "remove one"}
		}
		seen[column] = true
	}
	return nil
}

// csvRecords returns the headings and the rows below them. Empty rows are left out, and so
// is the header where it stands again, as in two exports that were joined.
func csvRecords(content string, wanted columns) ([]string, iter.Seq[record], error) {
	h, err := findHeader(content, wanted)
	if err != nil {
		return nil, nil, err
	}
	records := func(yield func(record) bool) {
		reader := newReader(content[h.offset:], h.separator)
		reader.ReuseRecord = true
		var cells []cell
		extraLines := 0 // of cells that have several, so far
		for {
			fields, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			var r record
			if malformed, ok := errors.AsType[*csv.ParseError](err); ok {
				r.Line, r.fault = malformed.StartLine, quoteFault
			} else {
				r.Line, _ = reader.FieldPos(0)
			}
			r.Line += h.line - 1
			r.Row = r.Line - extraLines
			for i, field := range fields {
				extraLines += strings.Count(field, "\n")
				fields[i] = text.Trim(field)
			}
			if r.fault == nil {
				cells, r.fault = h.appendCells(cells[:0], fields)
				r.cells = cells
			}
			if (r.fault != nil || len(cells) > 0 && !h.isRepeatedBy(fields)) && !yield(r) {
				return
			}
		}
	}
	return h.written(), records, nil
}

var quoteFault = &text.Error{
	Cause: "it has a quote that does not enclose a whole cell",
	Cure:  `put the cell in quotes, and write a quote inside it as ""`,
}

// appendCells leaves empty fields out.
func (h header) appendCells(cells []cell, fields []string) ([]cell, *text.Error) {
	for i, field := range fields {
		switch {
		case field == "":
		case i >= len(h.headings):
			return nil, &text.Error{
				Cause: fmt.Sprintf("its cell %d, %q, is beyond the last heading", i+1, field),
				Cure:  fmt.Sprintf("put a cell that holds %q in quotes", h.separator),
			}
		case h.headings[i] == "":
			cells = append(cells, cell{heading: fmt.Sprintf("column %d", i+1), text: field})
		default:
			cells = append(cells, cell{heading: h.headings[i], text: field})
		}
	}
	return cells, nil
}

func (h header) isRepeatedBy(fields []string) bool {
	return slices.EqualFunc(fields, h.headings, func(field, heading string) bool {
		return strings.TrimPrefix(field, "\ufeff") == heading
	})
}
