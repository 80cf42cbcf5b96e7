// Package customers reads a list of customers, as a spreadsheet or a program saves it:
// CSV, or a JSON array of objects.
package customers

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// The limits of a list.
const (
	MaxRows  = 1_000_000
	MaxBytes = 256 << 20
)

// maxFaults bounds the error of a list that is wrong throughout.
const maxFaults = 1000

// List is a file's customers, with what is wrong in it.
type List struct {
	Customers []Customer // in the file's order, without those whose name is bad
	Unused    []string   // the headings of columns that nothing reads

	file   string
	faults []*text.Error
	hidden int // faults beyond maxFaults
}

// Customer is one row. The field of an empty cell is zero.
type Customer struct {
	Place
	Account, Role, Tier, Owner string
	Plugins                    []string // empty, but not nil, for none
	Values                     map[string]string
}

// Place is where a row is. Row counts as a spreadsheet does, or in JSON the objects.
type Place struct{ Line, Row int }

// record is a row as it was saved, or why it cannot be read.
type record struct {
	Place
	cells []cell
	fault *text.Error
}

// cell is text, or in JSON a list of texts.
type cell struct {
	heading string
	text    string
	items   []string // not nil for a list
	nested  bool     // it is a JSON value that is neither
}

// Read reads a list that errors call file. values names the columns that are wanted beside
// the known ones. The error is for a file that is no list at all; Err has the rows' faults.
func Read(file string, r io.Reader, values []string) (*List, error) {
	content, err := readText(r)
	if err != nil {
		return nil, text.InFile(file, err)
	}
	parse := csvRecords
	if isJSON(content) {
		parse = jsonRecords
	}
	headings, records, err := parse(content, newColumns(values))
	if err == nil {
		err = checkLength(content, records)
	}
	if err != nil {
		return nil, text.InFile(file, err)
	}
	b := builder{List: &List{file: file}, columns: newColumns(values), first: map[string]Place{}}
	for _, heading := range headings {
		b.columnOf(heading)
	}
	for r := range records {
		b.add(r)
	}
	return b.List, nil
}

func readText(r io.Reader) (string, error) {
	tooLarge := &text.Error{Cause: fmt.Sprintf("it is larger than %d MiB", MaxBytes>>20), Cure: "split the list"}
	var raw strings.Builder
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			if info.Size() > MaxBytes {
				return "", tooLarge
			}
			raw.Grow(int(info.Size()))
		}
	}
	if _, err := io.Copy(&raw, io.LimitReader(r, MaxBytes+1)); err != nil {
		return "", err
	}
	if raw.Len() > MaxBytes {
		return "", tooLarge
	}
	content, _, err := text.Decode(raw.String())
	if err == nil && text.Blank(content) {
		// A command that failed at the other end of a pipe must not pass for a list without customers.
		err = &text.Error{Cause: "it is empty", Cure: `give a list with a column "account"`}
	}
	return content, err
}

// checkLength counts the rows without keeping them.
func checkLength(content string, records iter.Seq[record]) error {
	const shortestRow = len("a\n")
	if len(content) <= MaxRows*shortestRow {
		return nil
	}
	rows := 0
	for range records {
		rows++
		if rows > MaxRows {
			return &text.Error{Cause: fmt.Sprintf("it has more than %d rows", MaxRows), Cure: "split the list"}
		}
	}
	return nil
}

// Fault adds a fault of a row. The caller's own checks belong here, so that one error has them all.
func (l *List) Fault(at Place, cause, cure string) {
	if len(l.faults) == maxFaults {
		l.hidden++
		return
	}
	if at.Row != at.Line {
		cause = fmt.Sprintf("row %d: %s", at.Row, cause)
	}
	l.faults = append(l.faults, &text.Error{File: l.file, Line: at.Line, Cause: cause, Cure: cure})
}

// Err returns the faults in the order of their lines, or nil.
func (l *List) Err() error {
	slices.SortStableFunc(l.faults, func(a, b *text.Error) int { return cmp.Compare(a.Line, b.Line) })
	var errs []error
	for _, fault := range l.faults {
		errs = append(errs, fault)
	}
	if l.hidden > 0 {
		errs = append(errs, &text.Error{File: l.file, Cause: "it has " + text.Count(l.hidden, "further fault")})
	}
	return text.Join(errs)
}
