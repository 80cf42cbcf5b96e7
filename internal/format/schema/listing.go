package schema

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Entry is a top-level name that a region lists.
type Entry struct {
	Name    string
	Plugin  string // empty for a bucket
	Purpose string // empty for a file
}

// Listing is the wanted content of one region.
type Listing struct {
	entries []Entry
	body    string
}

// NewListing renders a region. Every name must pass CheckName.
func NewListing(kind RegionKind, entries []Entry) *Listing {
	if len(entries) == 0 {
		return &Listing{}
	}
	var out strings.Builder
	out.Grow(64 * (len(entries) + 1))
	write := func(parts ...string) {
		for _, part := range parts {
			out.WriteString(part)
		}
	}
	write([...]string{
		OwnedDirs:     "| Directory | Plugin | Purpose |\n|---|---|---|\n",
		Buckets:       "| Directory | Purpose |\n|---|---|\n",
		DeclaredFiles: "```declared-files\n",
	}[kind])
	for _, e := range entries {
		if kind == DeclaredFiles {
			write(e.Name, "\t", e.Plugin, "\n")
			continue
		}
		if strings.ContainsAny(e.Name, "`|<") {
			write("| ", cell(e.Name), "/")
		} else {
			write("| `", e.Name, "/`")
		}
		if kind == OwnedDirs {
			write(" | ", cell(e.Plugin))
		}
		write(" | ", cell(e.Purpose), " |\n")
	}
	if kind == DeclaredFiles {
		write("```\n")
	}
	return &Listing{entries, out.String()}
}

// Entries returns what the listing was made from; a nil one has none.
func (l *Listing) Entries() []Entry {
	if l == nil {
		return nil
	}
	return l.entries
}

// Listed reads back what a region lists now.
func (d *Doc) Listed(kind RegionKind) []Entry {
	var entries []Entry
	if kind == DeclaredFiles {
		for _, f := range d.Fences {
			if f.Kind == Declared && f.InRegion {
				for _, r := range f.Rows {
					entries = append(entries, Entry{Name: r.Name, Plugin: r.Value})
				}
			}
		}
		return entries
	}
	for line := range strings.Lines(d.slice(d.Regions[kind].Body)) {
		cells := markdown.Cells(text.Trim(line))
		if len(cells) < 2 || text.Trim(line)[0] != '|' {
			continue
		}
		name, isCode := strings.CutPrefix(cells[0].Text, "`")
		if isCode {
			name = strings.TrimSuffix(name, "`")
		} else {
			name = uncell(name)
		}
		name, isDir := strings.CutSuffix(name, "/")
		if !isDir && !isCode {
			continue // the header, or the rule below it
		}
		entry := Entry{Name: name, Purpose: uncell(cells[len(cells)-1].Text)}
		if kind == OwnedDirs {
			entry.Plugin = uncell(cells[1].Text)
		}
		entries = append(entries, entry)
	}
	return entries
}

// cell keeps text from ending a table cell or opening a code span or a comment.
func cell(s string) string {
	if text.HasControl(s) {
		s = text.OneLine(strings.ToValidUTF8(s, "\ufffd"))
	}
	if !strings.ContainsAny(s, "\\|`<&") {
		return text.Trim(s)
	}
	return strings.NewReplacer(`\`, `\\`, "|", `\|`, "`", "\\`", "<", "&lt;", "&lt;", "&amp;lt;", "&amp;", "&amp;amp;").
		Replace(text.Trim(s))
}

func uncell(s string) string {
	if !strings.ContainsAny(s, `\&`) {
		return s
	}
	return strings.NewReplacer(`\\`, `\`, `\|`, "|", "\\`", "`", "&lt;", "<", "&amp;", "&").Replace(s)
}
