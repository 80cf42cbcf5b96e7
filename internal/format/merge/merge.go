// Package merge brings a new template into a file that an operator may have
// edited. It works on whole files as they were saved, and does no I/O.
//
// Each merge takes three texts: base, the template as last written; ours, the
// file now; and theirs, the new template. An empty base means that none is
// known. Then nothing can be told from an edit, and every difference between
// the file and the template is a conflict.
package merge

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Result is a merged file. Merging its Text again, with its Base or with the
// old one, changes nothing.
type Result struct {
	// Text is the file, in the operator's encoding and line ends.
	Text string
	// Base is the next last-written record: the new template, but with the old
	// base's lines at each conflict. It stays empty while a file that had no
	// base has conflicts.
	Base string
	// Conflicts are in file order. Only Report leaves any.
	Conflicts []Conflict
}

// Conflict is a place where the operator's text stayed and the template's did not arrive.
type Conflict struct {
	// First and Last are lines of Result.Text, from 1. Where the operator has no
	// lines, both name the line next to the gap.
	First, Last int
	// Ours and Theirs are each side's lines, without line ends.
	Ours, Theirs []string
}

// Text merges a file line by line. An error about base or theirs names that
// text as its file; one about ours names none.
func Text(base, ours, theirs string, side Side) (Result, error) {
	return untilSteady(base, ours, func(base, ours string) (Result, error) { return mergeText(base, ours, theirs, side) })
}

func mergeText(base, ours, theirs string, side Side) (Result, error) {
	b, o, t, err := ReadAll(base, ours, theirs, readProse)
	if err != nil {
		return Result{}, err
	}
	if sameText(b.text, t.text) || sameText(o.text, t.text) {
		return Result{Text: ours, Base: theirs}, nil
	}
	if ours == base && o.encoding == t.encoding && !strings.Contains(o.text, "\r") && !strings.Contains(t.text, "\r") {
		return Result{Text: theirs, Base: theirs}, nil
	}
	var out outcome
	if base == "" {
		out = disputeAll(nil, split(o.text), split(t.text), side)
	} else {
		out = mergeLines(split(b.text), split(o.text), split(t.text), side)
	}
	result := Result{Text: o.encoding.Encode(join(out.lines, text.EOL(o.text, 0))), Base: theirs}
	for _, d := range out.disputes {
		result.Conflicts = append(result.Conflicts, newConflict(d.at, d.at.of(out.lines), d.theirs, len(out.lines)))
	}
	if len(result.Conflicts) > 0 {
		result.Base = ""
		if base != "" {
			result.Base = record(out.base)
		}
	}
	return result, nil
}

// Same reports whether two files have the same lines, whatever their
// encoding, mark, line ends and final newline.
func Same(a, b string) bool {
	x, _, errA := text.Decode(a)
	y, _, errB := text.Decode(b)
	return a == b || errA == nil && errB == nil && sameText(x, y)
}

func sameText(a, b string) bool {
	for a != b && a != "" && b != "" {
		var x, y line
		x, a = cutLine(a)
		y, b = cutLine(b)
		if x.text != y.text {
			return false
		}
	}
	return a == b
}

// ReadAll reads the three texts, and says which one a fault is in.
func ReadAll[T any](base, ours, theirs string, read func(string) (T, error)) (b, o, t T, err error) {
	if o, err = read(ours); err != nil {
		return b, o, t, err
	}
	if t, err = read(theirs); err != nil {
		return b, o, t, text.InFile("the new template", err)
	}
	b, err = read(base)
	return b, o, t, text.InFile("the last-written template", err)
}

type prose struct {
	text     string
	encoding text.Encoding
}

// readProse refuses merge-conflict markers, unless a code block quotes them.
func readProse(raw string) (prose, error) {
	s, encoding, err := text.Decode(raw)
	if err != nil || !strings.Contains(s, "<<<<<<<") && !strings.Contains(s, ">>>>>>>") {
		return prose{s, encoding}, err
	}
	for sc := markdown.Scan(s); sc.Next(); {
		if err := sc.Conflict(); err != nil && sc.Kind == markdown.Prose {
			return prose{}, err
		}
	}
	return prose{s, encoding}, nil
}
