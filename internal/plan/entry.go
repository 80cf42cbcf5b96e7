package plan

import (
	"bytes"
	"io/fs"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Entry is a name in a directory. Type is 0 for a regular file, and a link is
// not followed.
type Entry struct {
	Name string
	Type fs.FileMode
}

func (e Entry) isTemp() bool { return e.Name[0] == '.' && layout.IsTemp(e.Name) }

// RawListing is a directory's entries in one piece, to be compared without a
// string for each. Each is a name, a slash, and the top byte of its type.
type RawListing []byte

const typeShift = 24

// Append adds an entry.
func (l RawListing) Append(name []byte, typ fs.FileMode) RawListing {
	return append(append(l, name...), '/', byte(typ>>typeShift))
}

// Entries cuts all names from one string.
func (l RawListing) Entries() []Entry {
	entries := make([]Entry, 0, bytes.Count(l, []byte("/")))
	for rest := string(l); rest != ""; rest = rest[1:] {
		var name string
		name, rest, _ = strings.Cut(rest, "/")
		entries = append(entries, Entry{name, fs.FileMode(rest[0]) << typeShift})
	}
	return entries
}

// RawListingOf is the reverse of Entries.
func RawListingOf(entries []Entry) (l RawListing) {
	for _, e := range entries {
		l = l.Append([]byte(e.Name), e.Type)
	}
	return l
}

// NameSet is the names that a directory is meant to hold.
type NameSet struct{ names map[string]bool }

// NewNameSet leaves out a name that the writer's temporary files could have.
func NewNameSet(names ...string) *NameSet {
	s := &NameSet{make(map[string]bool, len(names))}
	for _, name := range names {
		s.names[name] = !layout.IsTemp(name)
	}
	return s
}

func (s *NameSet) holdsAll(l RawListing) bool {
	for len(l) > 0 {
		end := bytes.IndexByte(l, '/')
		if !s.names[string(l[:end])] {
			return false
		}
		l = l[end+2:]
	}
	return true
}
