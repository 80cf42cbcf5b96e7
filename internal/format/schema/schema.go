// Package schema parses an account's SCHEMA.md and splices into it. It does no I/O.
package schema

import (
	"strconv"
	"sync/atomic"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// FenceKind is one of the fences that carry rules.
type FenceKind uint8

// The fences.
const (
	Allowed FenceKind = iota
	Denied
	Declared
	MaxDepth
	Writable
	Readable
	fenceKinds
)

var fenceNames = [fenceKinds]string{
	"allowed-top-level",
	"agent-denied-top-level",
	"declared-files",
	"max-depth",
	"agent-writable",
	"agent-readable",
}

// FenceKinds lists every kind of fence, in order.
func FenceKinds() []FenceKind {
	return []FenceKind{Allowed, Denied, Declared, MaxDepth, Writable, Readable}
}

// HoldsPaths reports whether the fence's rows are paths, and not top-level names.
func (k FenceKind) HoldsPaths() bool { return k == Writable || k == Readable }

// String is the name on the fence's opening line.
func (k FenceKind) String() string { return fenceNames[k] }

// RegionKind is one of the three marker-delimited regions.
type RegionKind uint8

// The regions.
const (
	OwnedDirs RegionKind = iota
	Buckets
	DeclaredFiles
	regionKinds
)

var regionNames = [regionKinds]string{"owned-dirs", "buckets", "declared-files"}

// String is the name in the region's markers.
func (k RegionKind) String() string { return regionNames[k] }

// Span is a range of whole lines in Doc.Text.
type Span struct{ Start, End int }

// Row is a line of a fence that is not blank.
type Row struct {
	Name   string
	Value  string // the reason, the owning plugin or the depth
	Line   int
	Folder bool // the name was written with a slash at its end
	Span
}

// Depth is a max-depth row's limit, or 0 if it has none that can be used.
func (r Row) Depth() int {
	n, err := strconv.Atoi(r.Value)
	if err != nil || n < 0 {
		return 0
	}
	return n
}

// Fence is one code block that carries rules.
type Fence struct {
	Kind     FenceKind
	Line     int
	Span          // with its opening and closing lines
	Body     Span // between them
	Rows     []Row
	InRegion bool
	indent   int
	inexact  int // the first line that the older readers would miss, or 0
}

// IsOwn reports whether the fence is of this kind and stands outside the regions.
func (f Fence) IsOwn(kind FenceKind) bool { return f.Kind == kind && !f.InRegion }

// Region is the text between a pair of markers.
type Region struct {
	Line int  // of the start marker; 0 if the file has no such region
	Span      // with both markers
	Body Span // between them
}

// Doc is a parsed SCHEMA.md. Offsets refer to Text.
type Doc struct {
	Text     string
	Encoding text.Encoding
	Fences   []Fence // in file order
	Regions  [regionKinds]Region
	fault    error
	denied   atomic.Pointer[string] // denySection, which each account of a pass asks of one template
}

// Check reports what leaves the rules readable but makes the file unsafe to
// rewrite: unpaired markers, merge-conflict markers, a depth that is no number.
func (d *Doc) Check() error { return d.fault }

// Has reports whether the file has such a fence, even an empty one.
func (d *Doc) Has(kind FenceKind) bool { return d.last(kind) != nil }

// Rows reads all fences of one kind as one.
func (d *Doc) Rows(kind FenceKind) []Row {
	var rows []Row
	for i := range d.Fences {
		switch f := &d.Fences[i]; {
		case f.Kind != kind:
		case rows == nil:
			rows = f.Rows[:len(f.Rows):len(f.Rows)]
		default:
			rows = append(rows, f.Rows...)
		}
	}
	return rows
}

// Find returns the first row of this name in the fences of one kind.
func (d *Doc) Find(kind FenceKind, name string) (Row, bool) {
	for _, row := range d.Rows(kind) {
		if row.Name == name {
			return row, true
		}
	}
	return Row{}, false
}

// Lookup returns a test for the names in the fences of one kind that stays
// quick however many rows and calls there are.
func (d *Doc) Lookup(kind FenceKind) func(name string) bool {
	rows := d.Rows(kind)
	set := make(map[string]bool, len(rows))
	for _, r := range rows {
		set[r.Name] = true
	}
	return func(name string) bool { return set[name] }
}

// Inexact returns the first fence line that a reader matching the exact form,
// with LF and TAB, would miss or misread, or 0.
func (d *Doc) Inexact() (FenceKind, int) {
	for i := range d.Fences {
		if f := &d.Fences[i]; f.inexact > 0 && !f.Kind.HoldsPaths() { // which they do not read
			return f.Kind, f.inexact
		}
	}
	return 0, 0
}

func (d *Doc) last(kind FenceKind) *Fence {
	for i := len(d.Fences) - 1; i >= 0; i-- {
		if d.Fences[i].Kind == kind {
			return &d.Fences[i]
		}
	}
	return nil
}

func (d *Doc) slice(s Span) string { return d.Text[s.Start:s.End] }
