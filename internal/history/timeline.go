package history

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// version is what a path holds: nothing, a known file, or something that was
// moved unread, such as a link.
type version struct {
	exists bool
	file   *plan.File
}

func versionOf(f *plan.File) version { return version{f != nil, f} }

// timeline is the versions that one run led a path through. After a killed run, or a
// killed undo, the path may be at any of them; anything else is a later change.
type timeline struct {
	path     string
	versions []version
}

func timelines(steps []plan.Step) []timeline {
	var all []timeline
	index := map[string]int{}
	add := func(path string, before, after version) {
		i, known := index[path]
		if !known {
			i, index[path] = len(all), len(all)
			all = append(all, timeline{path, []version{before}})
		}
		all[i].versions = append(all[i].versions, after)
	}
	for _, s := range steps {
		switch s.Op {
		case plan.Mkdir, plan.Rmdir, plan.Chmod:
		case plan.Move:
			add(s.From, version{true, s.After}, version{})
			add(s.Path, version{}, version{true, s.After})
		default:
			add(s.Path, versionOf(s.Before), versionOf(s.After))
		}
	}
	return all
}

// reached reports whether the path is at one of its versions, from the given one on.
func (t timeline) reached(d *plan.Draft, from int) bool {
	return slices.ContainsFunc(t.versions[from:], func(s version) bool { return t.at(d, s) })
}

func (t timeline) at(d *plan.Draft, s version) bool {
	if s.exists && s.file == nil {
		_, exists, _ := d.Entry(t.path)
		return exists
	}
	now, err := d.File(t.path)
	if err != nil {
		return !s.exists && d.HoldsNoFile(t.path) // a file may have become a folder, or the reverse
	}
	if now == nil || !s.exists {
		return now == nil && !s.exists
	}
	// A backup may have lost the modes of the tool's records, which nobody chose.
	return now.Data == s.file.Data && (now.Mode == s.file.Mode || layout.IsState(t.path))
}
