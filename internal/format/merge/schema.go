package merge

import (
	"cmp"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Schema is Text for SCHEMA.md. Fences merge row by row, and the template's
// deny rows always arrive. Regions keep what ours has in them. The result
// always parses: prose that would not is left as it is, as a conflict.
//
// A row that only ours has is the operator's own, also with no base. It is no
// conflict, and stays under every Side.
func Schema(base, ours, theirs string, side Side) (Result, error) {
	return untilSteady(base, ours, side, func(base, ours string, side Side) (Result, error) {
		b, o, t, err := ReadAll(base, ours, theirs, readSchema)
		if err != nil {
			return Result{}, err
		}
		sameEnd := base == "" || strings.HasSuffix(b.Text, "\n") == strings.HasSuffix(t.Text, "\n")
		if sameEnd && (sameText(o.Text, t.Text) || sameText(b.Text, t.Text) && o.Has(schema.Denied) == t.Has(schema.Denied)) {
			return Result{Text: withDenyRows(ours, o, t), Base: theirs}, nil
		}
		if sameEnd && sameText(b.Text, o.Text) &&
			!slices.ContainsFunc(o.Regions[:], func(r schema.Region) bool { return r.Body.End > r.Body.Start }) {
			return Lines(base, ours, theirs, Theirs)
		}
		s := schemaMerge{base: b, ours: o, theirs: t, known: base != "", side: side}
		return s.run(theirs)
	})
}

func readSchema(raw string) (*schema.Doc, error) {
	doc, err := schema.Parse(raw)
	if err != nil {
		return nil, err
	}
	return doc, doc.Check()
}

func withDenyRows(raw string, doc, template *schema.Doc) string {
	if filled, changed := doc.Backfill(template); changed {
		return filled
	}
	return raw
}

type schemaMerge struct {
	base, ours, theirs *schema.Doc
	known              bool // there is a base
	side               Side
	b, o, t            outline
	rows               []*rowMerge // by schema.FenceKind
}

// run merges once. The lines of its conflicts hold only if it changed no row,
// which untilSteady sees to.
func (s *schemaMerge) run(theirs string) (Result, error) {
	for _, kind := range schema.FenceKinds() {
		s.rows = append(s.rows, mergeRows(kind, s))
	}
	outlined := func(doc *schema.Doc) outline { return outlineOf(doc, s.base, s.ours, s.theirs) }
	s.b, s.o, s.t = outlined(s.base), outlined(s.ours), outlined(s.theirs)

	merged, sound := s.assemble(s.mergeProse())
	if !sound {
		// Edits that were each whole left a code block open between them.
		side := Report
		if s.side == Ours {
			side = Ours
		}
		merged, _ = s.assemble(disputeAll(s.b.lines, s.o.lines, s.t.lines, side))
	}

	var edits, baseEdits []text.Edit
	result := Result{Base: theirs, Conflicts: merged.conflicts}
	for _, m := range s.rows {
		edits = append(edits, m.edits(merged.file, m.want, m.ours)...)
		baseEdits = append(baseEdits, m.edits(merged.record, m.record, m.theirs)...)
		result.Conflicts = append(result.Conflicts, m.conflicts()...)
	}
	raw := s.ours.Encoding.Encode(text.Splice(merged.file.Text, edits...))
	doc, err := readSchema(raw)
	if err != nil {
		return Result{}, text.InFile("the merged text", err)
	}
	result.Text = withDenyRows(raw, doc, s.theirs)
	if exact, ok := s.likeGit(result.Text); ok {
		return Result{Text: exact, Base: theirs}, nil
	}
	if len(result.Conflicts) > 0 {
		slices.SortStableFunc(result.Conflicts, func(a, b Conflict) int { return cmp.Compare(a.First, b.First) })
		result.Base = ""
		if s.known {
			result.Base = text.Splice(merged.record.Text, baseEdits...)
		}
	}
	return result, nil
}

// likeGit returns git's merge if it differs from the one by rows only in prose.
func (s *schemaMerge) likeGit(byRows string) (string, bool) {
	if !s.known || slices.ContainsFunc(s.rows, func(m *rowMerge) bool { return len(m.disputed) > 0 }) {
		return "", false
	}
	exact, ok := likeGit(s.base.Text, s.ours.Text, s.theirs.Text)
	exact = s.ours.Encoding.Encode(exact)
	return exact, ok && (exact == byRows || slices.Equal(rulesOf(exact), rulesOf(byRows)))
}

// rulesOf lists a file's rows and regions, or nothing if it does not parse.
func rulesOf(raw string) []string {
	doc, err := readSchema(raw)
	if err != nil {
		return nil
	}
	var rules []string
	for _, f := range doc.Fences {
		rules = append(rules, f.Kind.String())
		for _, r := range f.Rows {
			rules = append(rules, f.Kind.String()+"\t"+r.Name+"\t"+r.Value)
		}
	}
	slices.Sort(rules)
	for _, r := range doc.Regions {
		rules = append(rules, text.Trim(doc.Text[r.Start:r.End]))
	}
	return rules
}

func (s *schemaMerge) mergeProse() outcome {
	ours := s.withDenyFence()
	if !s.known {
		return disputeAll(nil, ours, s.t.lines, s.side)
	}
	base, ours := addNewSections(s.b.lines, ours, s.t.lines)
	return settle(alignProse(base, ours, s.t.lines), s.side)
}

// withDenyFence returns ours with the deny fence put back under its heading, if
// that is still there. Backfill would bring the heading a second time.
func (s *schemaMerge) withDenyFence() []line {
	if s.ours.Has(schema.Denied) || !s.base.Has(schema.Denied) {
		return s.o.lines
	}
	in := insertions{}
	inOurs, at := headings(s.o.lines), -1
	for i, l := range s.t.lines {
		if j, ok := inOurs[l.text]; ok && l.heading() {
			at = j
		} else if l.heading() {
			at = -1
		}
		if l.fence && at >= 0 && s.t.fences[l.text].Kind == schema.Denied {
			in.add(sectionAt(s.o.lines, at).to, arriving(s.t.lines[aboveBlanks(s.t.lines, i):i+1]))
		}
	}
	return in.into(s.o.lines)
}

// An assembly is the merged prose with fences and regions back in it, before
// any row changes.
type assembly struct {
	file, record *schema.Doc
	conflicts    []Conflict
}

// assemble also reports whether both texts parse to the fences and regions
// that went into them. One that does not parse is replaced by its original.
func (s *schemaMerge) assemble(out outcome) (a assembly, sound bool) {
	in := insertions{}
	rescued := s.rescueFences(out.lines, in)
	regions := placeRegions(out.lines, s.o.regions, s.t.regions, in)
	fill := filler{s.o, s.t}
	file := fill.fill(out.lines, in)
	for _, d := range out.disputes {
		at := span{file.starts[d.at.from], file.starts[d.at.from]}
		ours := fill.fences(d.at.of(out.lines))
		if len(ours) > 0 {
			at.to = file.starts[d.at.to-1] + len(fill.fence(out.lines[d.at.to-1]))
		}
		base, theirs := filler{s.b, s.t}.fences(d.base), filler{own: s.t}.fences(d.theirs)
		a.conflicts = append(a.conflicts, newConflict(at, base, ours, theirs, len(file.lines)))
	}
	if s.known {
		followFinalNewline(file.lines, s.base.Text, s.ours.Text, s.theirs.Text)
	}
	a.file, sound = reread(join(file.lines, text.EOL(s.ours.Text, 0)), file.fences+rescued, regions, s.ours)
	a.record = s.theirs
	if len(out.disputes) > 0 && s.known {
		in = insertions{}
		regions = placeRegions(out.base, nil, s.t.regions, in)
		next := filler{s.t, s.b}.fill(out.base, in)
		var recordSound bool
		a.record, recordSound = reread(record(next.lines, s.theirs.Text), next.fences, regions, s.base)
		sound = sound && recordSound
	}
	return a, sound
}

func reread(merged string, fences, regions int, original *schema.Doc) (*schema.Doc, bool) {
	doc, err := readSchema(merged)
	if err != nil || doc.Text != merged {
		return original, false
	}
	for _, f := range doc.Fences {
		if !f.InRegion {
			fences--
		}
	}
	for _, r := range doc.Regions {
		if r.Line > 0 {
			regions--
		}
	}
	if fences != 0 || regions != 0 {
		return original, false
	}
	return doc, true
}

// rescueFences keeps each fence of ours that went with the prose around it,
// if a row in it is to stay and is not the template's.
func (s *schemaMerge) rescueFences(lines []line, in insertions) (rescued int) {
	present := map[string]bool{}
	for _, l := range lines {
		if l.fence {
			present[l.text] = true
		}
	}
	below := placesBelow(lines)
	for i, l := range s.o.lines {
		if !l.fence || present[l.text] {
			continue
		}
		f := s.o.fences[l.text]
		m := s.rows[f.Kind]
		if slices.ContainsFunc(f.Rows, func(r schema.Row) bool { return m.want[r.Name].present && m.theirs.count[r.Name] == 0 }) {
			in.add(below(l.no), slices.Concat(s.o.lines[aboveBlanks(s.o.lines, i):i], f.lines))
			rescued++
		}
	}
	return rescued
}
