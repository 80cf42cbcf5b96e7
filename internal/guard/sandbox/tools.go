package sandbox

import (
	"os"
	"path"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Confinement is what the sandbox adds to the guard's rules under a harness, whose own
// tools run outside it. With the sandbox off, a client is still kept from what other agents run.
func (s Scope) Confinement(harness string, client bool) guard.Confinement {
	c := guard.Confinement{Sandboxed: s.On(harness)}
	if c.Sandboxed || client {
		c.Outside = closedCheck(client)
	}
	if c.Sandboxed && client {
		c.ShellHome = s.Account + "/" + layout.ShellHome
		c.FilesOutside = s.writableCheck()
	}
	return c
}

// closedCheck blocks changes to what runs outside the sandbox. The kernel stops neither
// a file tool nor a change of mode, and either could leave the next start without hooks.
func closedCheck(client bool) func(string, effect.Write) guard.Decision {
	closed := sync.OnceValue(func() []closedPath {
		r := new(Rules)
		program, _ := os.Executable() // without a name it is not closed
		r.findClosed([]string{program})
		return r.closed
	})
	return func(name string, w effect.Write) guard.Decision {
		for _, c := range closed() {
			inside := within(name, c.path) && (client || !isClaudeNote(name))
			if inside || w.Tree && within(c.path, name) && exists(c.path) {
				return guard.Decision{
					Path: name, Reason: ReadOnly, Rule: "no agent here may change " + c.path + ": " + c.why, Cure: guard.AskOperator,
				}
			}
		}
		return guard.Decision{}
	}
}

// writableCheck keeps a client's file tools to where its shell may write.
func (s Scope) writableCheck() func(string, effect.Write) guard.Decision {
	load := sync.OnceValues(func() (*Rules, error) { return Load(s) })
	return func(name string, w effect.Write) guard.Decision {
		r, err := load()
		if err != nil {
			return guard.Failure(err)
		}
		resolved := r.disk.Real(name)
		if w.NoFollow {
			resolved = path.Join(r.disk.Real(path.Dir(name)), path.Base(name))
		}
		// The guard's own rules judge a path that leads back into the account.
		if r.writable(resolved) || within(resolved, r.own.dir) {
			return guard.Decision{}
		}
		return guard.Decision{
			Path: name, Reason: ReadOnly, Rule: "a client's file tools write only where its shell may, and the sandbox keeps that out",
			Cure: "Write inside your own account, " + s.Account + ", or ask the operator for an agent-writable row.",
		}
	}
}
