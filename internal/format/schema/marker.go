package schema

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

func (k RegionKind) marker(side string) string {
	return "<!-- sitedesk:" + k.String() + ":" + side + " -->"
}

// parseMarker reads a trimmed line. Markers of any other form are not ours.
func parseMarker(line string) (kind RegionKind, start, ok bool) {
	inner, opens := strings.CutPrefix(line, "<!--")
	inner, closes := strings.CutSuffix(inner, "-->")
	if !opens || !closes {
		return 0, false, false
	}
	owner, inner, _ := strings.Cut(inner, ":")
	name, side, _ := strings.Cut(inner, ":")
	name, side = text.Trim(name), text.Trim(side)
	known := slices.Index(regionNames[:], name)
	return RegionKind(known), side == "start", known >= 0 && text.Trim(owner) == "sitedesk" && (side == "start" || side == "end")
}

func (p *parser) marker() {
	indent, rest := text.Indent(p.Text)
	if rest == "" || rest[0] != '<' || indent >= markdown.CodeIndent {
		return
	}
	kind, start, ok := parseMarker(text.Trim(rest))
	if !ok {
		return
	}
	region := &p.doc.Regions[kind]
	switch {
	case start:
		p.unpaired()
		if region.Line > 0 {
			cause := fmt.Sprintf("the %s region stands here and at line %d", kind, region.Line)
			p.refuse(p.No, cause, "delete one of the two, with its markers")
		}
		*region = Region{Line: p.No, Span: Span{p.Start, p.End}, Body: Span{p.End, p.End}}
		p.region, p.inside = region, kind
	case p.region == region:
		region.End, region.Body.End = p.End, p.Start
		p.region = nil
	default:
		p.unpaired()
		p.refuse(p.No, fmt.Sprintf("the %s region ends here but has not started", kind),
			"put "+kind.marker("start")+" above its rows, or delete this marker")
	}
}

func (p *parser) unpaired() {
	if p.region != nil {
		p.refuse(p.region.Line, fmt.Sprintf("the %s region starts here and has no end marker", p.inside),
			"add "+p.inside.marker("end")+" below its rows")
		p.region = nil
	}
}
