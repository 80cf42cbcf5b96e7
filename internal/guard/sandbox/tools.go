package sandbox

import (
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// A harness's own tools run outside the sandbox. With it on, the guard asks these rules too.

// WriteCheck returns a rule for guard.Place.Outside that blocks changes to what runs
// outside the sandbox. The kernel stops neither a file tool nor a change of mode,
// and either could leave the next start without hooks.
func WriteCheck() func(string, effect.Write) guard.Decision {
	closed := sync.OnceValue(func() []closedPath {
		r := new(Rules)
		program, _ := os.Executable() // without a name it is not closed
		r.findClosed([]string{program})
		return r.closed
	})
	return func(name string, w effect.Write) guard.Decision {
		for _, c := range closed() {
			if within(name, c.path) && !isClaudeNote(name) || w.Tree && within(c.path, name) && exists(c.path) {
				return guard.Decision{
					Path: name, Reason: ReadOnly, Rule: "the sandbox is on, and no agent may change " + c.path + ": " + c.why,
					Cure: guard.AskOperator,
				}
			}
		}
		return guard.Decision{}
	}
}

// isClaudeNote reports a path in Claude Code's folder that nothing runs. It writes its plans and memory there.
func isClaudeNote(name string) bool {
	dir, err := HarnessDir(Claude)
	rel, ok := guard.Below(name, dir)
	if !ok {
		rel, ok = guard.Below(name, new(guard.Disk).Real(dir))
	}
	first, _, _ := strings.Cut(rel, "/")
	return err == nil && ok && slices.Contains([]string{"agent-memory", "CLAUDE.md", "plans", "projects", "rules"}, first)
}

// CheckRead keeps a client's read and search tools out of its siblings, whose
// files its commands cannot read either.
func (s Scope) CheckRead(name string, search bool) (guard.Decision, error) {
	if s.Account == "" {
		return guard.Decision{}, nil
	}
	r := &Rules{Scope: s}
	r.findRoots()
	written := r.disk.Real(path.Dir(path.Clean(name)))
	resolved, before := r.disk.Follow(name)
	for _, name := range slices.Concat([]string{resolved, r.disk.Real(path.Clean(name)), path.Join(written, path.Base(name))}, before) {
		d := r.decideRead(path.Clean(name), search)
		if !d.Blocked() {
			continue
		}
		if client, err := guard.IsClient(s.Account); !client || err != nil {
			return guard.Decision{}, err
		}
		return d, nil
	}
	return guard.Decision{}, nil
}

// decideRead decides as for a client.
func (r *Rules) decideRead(name string, search bool) guard.Decision {
	d := guard.Decision{Path: r.shown(name), Reason: guard.OtherAccount, Cure: "Work inside your own account, " + r.Account + "."}
	if dir, _ := r.siblingHolding(name); dir != "" {
		d.Rule = path.Base(dir) + " is another account, and a client account reads only its own"
		return d
	}
	if search && slices.ContainsFunc(r.roots, func(root string) bool { return within(root, name) }) {
		d.Rule = "the search would take in other accounts, and a client account reads only its own"
		return d
	}
	return guard.Decision{}
}
