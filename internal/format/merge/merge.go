// Package merge brings a new template into a file that an operator may have
// edited. It works on whole files as they were saved, and does no I/O.
//
// Each merge takes three texts: base, the template as last written; ours, the
// file now; and theirs, the new template. An empty base means that none is
// known. Then nothing can be told from an edit, and every difference between
// the file and the template is a conflict.
//
// Every change of either side is in the result or in a conflict. A line that all
// three texts have is neither lost nor doubled. Subject to that, prose that
// git merge-file merges cleanly comes out with the same bytes.
package merge

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Result is a merged file. Merging its Text again with its Base changes nothing.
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
	// Base, Ours and Theirs are each version's lines, without line ends.
	Base, Ours, Theirs []string
}

// Text merges a Markdown file: its frontmatter by key, and the rest line by line.
// An error about base or theirs names that text as its file; one about ours names none.
func Text(base, ours, theirs string, side Side) (Result, error) {
	return untilSteady(base, ours, side, func(base, ours string, side Side) (Result, error) {
		b, o, t, err := ReadAll(base, ours, theirs, readProse)
		switch {
		case err != nil:
			return Result{}, err
		case base == "":
			return mergeLines(b, o, t, side, alignProse), nil
		case base == theirs, ours == theirs:
			return Result{Text: ours, Base: theirs}, nil
		case base == ours:
			return Result{Text: theirs, Base: theirs}, nil
		}
		return mergeMarkdown(b, o, t, side), nil
	})
}

// Lines is Text for a file that has no frontmatter and keeps its encoding and
// line ends even if it is unedited.
func Lines(base, ours, theirs string, side Side) (Result, error) {
	return untilSteady(base, ours, side, func(base, ours string, side Side) (Result, error) {
		b, o, t, err := ReadAll(base, ours, theirs, readProse)
		if err != nil {
			return Result{}, err
		}
		return mergeLines(b, o, t, side, alignProse), nil
	})
}

// Any is Text for a file that need not be text. If a template is not, or holds
// conflict markers, the file is taken whole or not at all, and its conflict has no lines.
func Any(base, ours, theirs string, side Side) (Result, error) {
	binary := func(raw string) bool {
		p, err := readProse(raw)
		return err != nil || strings.Contains(p.text, "\x00")
	}
	if !binary(base) && !binary(theirs) {
		return Text(base, ours, theirs, side)
	}
	switch side.Settle(DecideValues(base, ours, theirs, base != "")) {
	case Take:
		return Result{Text: theirs, Base: theirs}, nil
	case Conflicting:
		return Result{Text: ours, Base: base, Conflicts: []Conflict{{First: 1, Last: 1}}}, nil
	}
	return Result{Text: ours, Base: theirs}, nil
}

func mergeMarkdown(b, o, t prose, side Side) Result {
	if back, _, _ := text.Decode(t.encoding.Encode(o.text)); o.encoding == b.encoding && back == o.text {
		o.encoding = t.encoding
	}
	var heads [3]header
	byKey := true
	for i, version := range [...]prose{b, o, t} {
		h, closed := readHeader(version.text, split(version.text))
		heads[i], byKey = h, byKey && closed && (h.lines != nil || i == 0)
	}
	var head []piece
	if byKey {
		head = alignHeaders(heads[0], heads[1], heads[2])
	}
	if exact, ok := likeGit(b.text, o.text, t.text); ok {
		// Git's frontmatter serves if it has the same lines, in whatever order.
		sorted := func(lines []line) []string { return slices.Sorted(slices.Values(texts(lines))) }
		got, _ := readHeader(exact, split(exact))
		if !byKey || clean(head) && slices.Equal(sorted(got.lines), sorted(settle(head, side).lines)) {
			return Result{Text: o.encoding.Encode(exact), Base: t.raw}
		}
	}
	if !byKey {
		return mergeLines(b, o, t, side, alignProse)
	}
	return mergeLines(b, o, t, side, func(base, ours, theirs []line) []piece {
		return append(head, alignProse(base[len(heads[0].lines):], ours[len(heads[1].lines):], theirs[len(heads[2].lines):])...)
	})
}

// likeGit returns what git merge-file makes of three texts, if that is clean and
// harms no shared line. To git, a line's end is part of it.
func likeGit(base, ours, theirs string) (merged string, ok bool) {
	withEnds := func(s string) (lines []line) {
		for l := range strings.Lines(s) {
			lines = append(lines, line{text: l})
		}
		return lines
	}
	pieces := align(withEnds(base), withEnds(ours), withEnds(theirs), false)
	if !clean(pieces) {
		return "", false
	}
	merged = strings.Join(texts(settle(pieces, Report).lines), "")
	for i, p := range pieces {
		pieces[i].base, pieces[i].ours, pieces[i].theirs = withoutEnds(p.base), withoutEnds(p.ours), withoutEnds(p.theirs)
	}
	return merged, clean(guardMoves(pieces))
}

func withoutEnds(lines []line) []line {
	for i, l := range lines {
		lines[i], _ = cutLine(l.text)
	}
	return lines
}

// mergeLines compares lines without their ends, and writes the file in the form of ours.
func mergeLines(b, o, t prose, side Side, align func(base, ours, theirs []line) []piece) Result {
	if sameText(b.text, t.text) || sameText(o.text, t.text) {
		return Result{Text: o.encoding.Encode(o.text), Base: t.raw}
	}
	var out outcome
	if b.raw == "" {
		out = disputeAll(nil, split(o.text), split(t.text), side)
	} else {
		out = settle(align(split(b.text), split(o.text), split(t.text)), side)
		followFinalNewline(out.lines, b.text, o.text, t.text)
	}
	result := Result{Text: o.encoding.Encode(join(out.lines, text.EOL(o.text, 0))), Base: t.raw}
	for _, d := range out.disputes {
		result.Conflicts = append(result.Conflicts, newConflict(d.at, d.base, d.at.of(out.lines), d.theirs, len(out.lines)))
	}
	if len(result.Conflicts) > 0 {
		result.Base = ""
		if b.raw != "" {
			result.Base = t.encoding.Encode(record(out.base, t.text))
		}
	}
	return result
}

// followFinalNewline adds or drops it if only the template did so.
func followFinalNewline(merged []line, base, ours, theirs string) {
	ended := func(s string) bool { return strings.HasSuffix(s, "\n") }
	if n := len(merged); n > 0 && DecideValues(ended(base), ended(ours), ended(theirs), true) == Take {
		merged[n-1].end, merged[n-1].arrived = "", true
		if ended(theirs) {
			merged[n-1].end = "\n"
		}
	}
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
	raw, text string
	encoding  text.Encoding
}

// readProse refuses merge-conflict markers, unless a code block quotes them.
func readProse(raw string) (prose, error) {
	s, encoding, err := text.Decode(raw)
	if err != nil || !strings.Contains(s, "<<<<<<<") && !strings.Contains(s, ">>>>>>>") {
		return prose{raw, s, encoding}, err
	}
	for sc := markdown.Scan(s); sc.Next(); {
		if err := sc.Conflict(); err != nil && sc.Kind == markdown.Prose {
			return prose{}, err
		}
	}
	return prose{raw, s, encoding}, nil
}
