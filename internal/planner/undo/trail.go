package undo

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// state is what a path holds: nothing, a known file, or something that was
// moved unread, such as a link.
type state struct {
	exists bool
	file   *plan.File
}

func stateOf(f *plan.File) state { return state{f != nil, f} }

// trail is the states that one run led a path through. After a killed run, or a
// killed undo, the path may be at any of them; anything else is a later change.
type trail struct {
	path   string
	states []state
}

func trails(steps []plan.Step) []trail {
	var all []trail
	index := map[string]int{}
	add := func(path string, before, after state) {
		i, known := index[path]
		if !known {
			i, index[path] = len(all), len(all)
			all = append(all, trail{path, []state{before}})
		}
		all[i].states = append(all[i].states, after)
	}
	for _, s := range steps {
		switch s.Op {
		case plan.Mkdir, plan.Rmdir:
		case plan.Move:
			add(s.From, state{true, s.After}, state{})
			add(s.Path, state{}, state{true, s.After})
		default:
			add(s.Path, stateOf(s.Before), stateOf(s.After))
		}
	}
	return all
}

// passes reports whether the path is at one of its states, from the given one on.
func (t trail) passes(d *plan.Draft, from int) bool {
	return slices.ContainsFunc(t.states[from:], func(s state) bool { return t.at(d, s) })
}

func (t trail) at(d *plan.Draft, s state) bool {
	if s.exists && s.file == nil {
		_, exists, _ := d.Entry(t.path)
		return exists
	}
	now, err := d.File(t.path)
	if err != nil || now == nil || !s.exists {
		return err == nil && now == nil && !s.exists
	}
	// A backup may have lost the modes of the tool's records, which nobody chose.
	return now.Data == s.file.Data && (now.Mode == s.file.Mode || plan.IsState(t.path))
}
