// Package guard decides what an agent may do. A Policy holds the rules of one
// account; a Guard applies them to one prompt or tool call.
package guard

import (
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Place says where an agent works.
type Place struct {
	// Account is the directory that the hook names. Without one, or when it has
	// been renamed, the account is looked for from Session and then from Dir.
	Account string
	Session string // where the harness was started, if that is known
	Dir     string // where relative paths start; empty means at the account
	Home    string // $HOME
	Agent   string // $MOSAIC_AGENT_NAME
}

// Confinement is what the sandbox adds to the guard's rules. The zero value adds nothing.
type Confinement struct {
	Sandboxed bool
	ShellHome string // $HOME of a shell command, if that is not Place.Home
	// Outside can block any write to a clean path that lies in no account, and
	// FilesOutside that of a file tool, which the kernel does not confine.
	Outside, FilesOutside func(name string, w effect.Write) Decision
}

// Confine sets the confinement, which depends on the account that the guard has found.
func (g *Guard) Confine(c Confinement) { g.confinement = c }

// AgentVariable names the fleet agent whose home is guarded.
const AgentVariable = "MOSAIC_AGENT_NAME"

// PlaceFromEnvironment starts a Place with what the process has inherited.
func PlaceFromEnvironment(account string) Place {
	return Place{Account: account, Home: os.Getenv("HOME"), Agent: os.Getenv(AgentVariable)}
}

// Guard decides on the writes of one tool call. It remembers what it has seen of
// the disk, so it must not outlive the call.
type Guard struct {
	place       Place
	confinement Confinement
	disk        Disk
	dir         string
	own         *account // nil outside any account
	access      access.Access
	accessErr   error    // the root's record cannot be read; access is then a client's
	roots       []string // each spelling of the directory that holds the account
	siblings    map[string]*account
	home        *home // nil for an agent that is not of the fleet
}

// New finds the account and the agent's home.
func New(p Place) (*Guard, error) {
	g := &Guard{place: p, siblings: map[string]*account{}}
	var err error
	if p.Agent != "" {
		dir, err := AgentHome(p.Home, p.Agent)
		if err != nil {
			return nil, err
		}
		g.home = &home{dir, g.disk.Real(dir)}
	}
	if p.Dir != "" {
		if g.dir, err = filepath.Abs(p.Dir); err != nil {
			return nil, err
		}
	}
	if err := g.findAccount(); err != nil {
		return nil, err
	}
	switch {
	case g.dir != "":
	case g.own != nil:
		g.dir = g.own.dir
	default:
		g.dir, err = os.Getwd()
	}
	return g, err
}

// InAccount reports whether an account's rules apply.
func (g *Guard) InAccount() bool { return g.own != nil }

// Account is the directory of the agent's account, which must have one.
func (g *Guard) Account() string { return g.own.dir }

// ManagedAccount is Account, or "" if nothing but a SCHEMA.md makes the directory
// one. Hooks in a user's settings also meet projects that have a file of that name.
func (g *Guard) ManagedAccount() string {
	if g.own == nil {
		return ""
	}
	if dir := g.own.dir; g.place.Account != "" || g.disk.has(dir+"/"+layout.AccountFile) || g.disk.has(dir+"/"+layout.StateDir) {
		return dir
	}
	return ""
}

// Files decides on a file tool's writes, whose paths may be relative. It gives the
// first block, or else the last decision.
func (g *Guard) Files(writes []effect.Write) (d Decision) {
	for _, w := range writes {
		if strings.HasSuffix(w.Path, "/") && w.Op == effect.WriteFile {
			w.Op = effect.Place
		}
		w.Path = g.abs(w.Path)
		d = g.decide(w, g.fileRules, g.confinement.Outside, g.confinement.FilesOutside)
		if d.Blocked() {
			break
		}
	}
	return d
}

// abs does not clean the path, since ".." may follow a link.
func (g *Guard) abs(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return g.dir + "/" + name
}

// decide tries each name that the write goes by. Any of them can block it.
func (g *Guard) decide(w effect.Write, by rules, outsideRules ...func(string, effect.Write) Decision) Decision {
	if g.own == nil && g.home == nil {
		return Decision{Path: path.Clean(w.Path), Rule: "no directory at or above here holds a SCHEMA.md"}
	}
	var first Decision
	names := g.disk.spellings(w.Path, !w.NoFollow)
	for i, name := range names {
		d := g.decideInAccounts(name, w, by)
		if !d.Blocked() && g.home != nil {
			if inHome, ok := g.decideInHome(name, w); ok && (inHome.Blocked() || d.Schema == "") {
				d = inHome
			}
		}
		for _, rule := range outsideRules {
			if rule == nil || d.Blocked() || d.Schema != "" {
				continue
			}
			if outside := rule(name, w); outside.Blocked() {
				d = outside
			}
		}
		if d.Blocked() {
			if i > 0 {
				d.Via = names[0]
			}
			return d
		}
		if i == 0 || first.Schema == "" && d.Schema != "" {
			first = d
		}
	}
	return first
}

// Below returns a clean path's part under dir, which is "" for dir itself. Nothing is below "".
func Below(name, dir string) (rel string, ok bool) {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(dir, "/"))
	if !ok || dir == "" || rest != "" && rest[0] != '/' {
		return "", false
	}
	return strings.TrimPrefix(rest, "/"), true
}

// within reports whether a clean path is dir or lies below it.
func within(name, dir string) bool {
	_, ok := Below(name, dir)
	return ok
}

func firstSegment(rel string) string {
	first, _, _ := strings.Cut(rel, "/")
	return first
}
