package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Parse reads a SCHEMA.md as it was saved. It fails only when the rules cannot
// be known: see Check for the other faults.
func Parse(raw string) (*Doc, error) {
	s, enc, err := text.Decode(raw)
	if err != nil {
		return nil, err
	}
	d := &Doc{Text: s, Encoding: enc}
	p := parser{doc: d, Scanner: markdown.Scan(s)}
	for p.Next() {
		if err := p.line(); err != nil {
			return nil, err
		}
	}
	if p.fence != nil {
		return nil, p.opener.Unclosed()
	}
	p.unpaired()
	if p.Err() != nil {
		return nil, p.Err()
	}
	d.dropExamples()
	d.splitRows()
	return d, nil
}

type parser struct {
	markdown.Scanner
	doc    *Doc
	fence  *Fence // being read
	opener markdown.Block
	region *Region // being read
	inside RegionKind
}

func (p *parser) line() error {
	if p.fence != nil && (p.Kind == markdown.Prose || p.Kind == markdown.Open) {
		return p.opener.Unclosed()
	}
	switch p.Kind {
	case markdown.Prose:
		p.doc.note(p.Conflict())
		p.marker()
	case markdown.Open:
		p.openFence()
	case markdown.Code:
		if name := p.Reopens(); name != "" {
			if _, ours := fenceKind(name); ours || p.fence != nil {
				return p.Block.Unclosed()
			}
		}
		if p.fence != nil {
			return p.row()
		}
	case markdown.Close:
		p.closeFence()
	}
	return nil
}

func fenceKind(info string) (FenceKind, bool) {
	matches := func(name string) bool { return len(info) == len(name) && strings.EqualFold(info, name) }
	kind := slices.IndexFunc(fenceNames[:], matches)
	return FenceKind(kind), kind >= 0
}

func (p *parser) openFence() {
	kind, ours := fenceKind(p.Block.Info)
	if !ours {
		return
	}
	p.doc.Fences = append(p.doc.Fences, Fence{
		Kind: kind, Line: p.No, Span: Span{Start: p.Start}, Body: Span{Start: p.End},
		InRegion: p.region != nil, indent: p.Block.Indent,
	})
	p.fence, p.opener = &p.doc.Fences[len(p.doc.Fences)-1], p.Block
	if name, ok := strings.CutPrefix(p.Text, "```"); !ok || name != kind.String() || !p.plainLine() {
		p.fence.inexact = p.No
	}
	if p.region != nil && (kind != Declared || p.inside != DeclaredFiles) {
		p.refuse(p.No, fmt.Sprintf("the %s fence stands inside the %s region, which is rewritten whole", kind, p.inside),
			"move the fence outside the region's markers")
	}
}

func (p *parser) closeFence() {
	f := p.fence
	if f == nil {
		return
	}
	f.End, f.Body.End = p.End, p.Start
	if f.inexact == 0 && (p.Text != "```" || !p.plainLine()) {
		f.inexact = p.No
	}
	p.fence = nil
}

// plainLine reports whether a byte-wise reader sees just the line's text.
func (p *parser) plainLine() bool {
	end := p.Start + len(p.Text)
	return p.doc.Encoding.ByteReadable(p.Start) && (end == p.End || p.doc.Text[end] == '\n')
}

// row keeps the whole line as the name until splitRows, which needs all fences.
func (p *parser) row() error {
	line := text.Trim(p.Text)
	if line == "" {
		return nil
	}
	if line[0] == '<' || line[0] == '>' {
		if err := p.Conflict(); err != nil {
			p.doc.note(err)
			return nil
		}
		if _, _, ok := parseMarker(line); ok {
			return p.opener.Unclosed()
		}
	}
	if p.fence.inexact == 0 && (p.Text[0] != line[0] || !p.plainLine() || p.fence.Kind == Allowed && len(line) != len(p.Text)) {
		p.fence.inexact = p.No
	}
	p.fence.Rows = append(p.fence.Rows, Row{Name: line, Line: p.No, Span: Span{p.Start, p.End}})
	return nil
}

func (p *parser) refuse(line int, cause, cure string) {
	p.doc.note(&text.Error{Line: line, Cause: cause, Cure: cure})
}

func (d *Doc) note(fault error) {
	if d.fault == nil {
		d.fault = fault
	}
}

// dropExamples forgets a fence that is indented as code when the file has a
// plain one of the same name. Alone, it is taken as the real one.
func (d *Doc) dropExamples() {
	var plain [fenceKinds]bool
	for _, f := range d.Fences {
		plain[f.Kind] = plain[f.Kind] || f.indent < markdown.CodeIndent
	}
	d.Fences = slices.DeleteFunc(d.Fences, func(f Fence) bool { return f.indent >= markdown.CodeIndent && plain[f.Kind] })
}
