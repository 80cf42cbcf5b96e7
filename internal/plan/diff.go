package plan

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/diff"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Diff shows steps as a patch to apply in the directory above the account. It
// leaves out directories, which a diff cannot show, and the tool's own records.
func Diff(account string, steps []Step) string {
	var out strings.Builder
	for _, f := range fileChanges(steps) {
		out.WriteString(diff.Git(diffSide(account, f.from, f.before), diffSide(account, f.to, f.after)))
	}
	return out.String()
}

func diffSide(account, path string, f *File) (side diff.File) {
	if path != "" {
		side.Path = account + "/" + path
	}
	if f != nil {
		side.Data, side.Mode = f.Data, f.Mode
	}
	return side
}

// fileChange is all that a plan does to one file. "" is no path: it is created, or removed.
type fileChange struct {
	from, to      string
	before, after *File
}

// fileChanges joins a move and a rewrite of the same file, which a diff must show as one.
func fileChanges(steps []Step) []*fileChange {
	var all []*fileChange
	at := map[string]*fileChange{}
	for _, s := range steps {
		if s.Op == Mkdir || s.Op == Rmdir || s.Op == Chmod || layout.IsState(s.Path) {
			continue
		}
		from := s.Path
		if s.Op == Move {
			from = s.From
		}
		f := at[from]
		delete(at, from)
		if f == nil || s.Op == Create {
			f = &fileChange{from: from}
			if s.Op == Create {
				f.from = ""
			}
			all = append(all, f)
		}
		f.to = s.Path
		if s.Op != Move {
			if f.before == nil && f.from != "" {
				f.before = s.Before
			}
			f.after = s.After
		}
		if s.Op == Remove {
			f.to = ""
		} else {
			at[f.to] = f
		}
	}
	return slices.DeleteFunc(all, func(f *fileChange) bool { return f.from == f.to && f.before == f.after })
}
