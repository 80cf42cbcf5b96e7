package guard

import (
	"errors"
	"path"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// account reads each of its files at most once, and only when a decision needs it.
type account struct {
	dir, real   string
	prefix      string // leads here from the agent's own account
	policy      func() (Policy, error)
	unavailable func() []string
}

var errSchemaLost = errors.New("it is missing, and the account's rules with it; the operator restores it with \"" +
	Program + " provision\"")

func (g *Guard) newAccount(dir, prefix string) *account {
	return &account{
		dir: dir, real: g.disk.Real(dir), prefix: prefix,
		policy: sync.OnceValues(func() (Policy, error) {
			p, err := ReadPolicy(dir)
			if err == nil && !g.disk.hasSchema(dir) && g.disk.hasRecords(dir) {
				err = errSchemaLost
			}
			return p, text.InFile(prefix+layout.SchemaFile, err)
		}),
		unavailable: sync.OnceValue(func() []string { return Unavailable(dir) }),
	}
}

// decide asks the rules, and spells the path from the agent's own account.
func (a *account) decide(by rules, rel string, w effect.Write) Decision {
	d := by(a, rel, w)
	d.Path = path.Clean(a.prefix + d.Path)
	return d
}

// relative returns a clean path's part in the account.
func (a *account) relative(name string) (rel string, ok bool) {
	if rel, ok = Below(name, a.dir); ok {
		return rel, true
	}
	return Below(name, a.real)
}

// liesIn reports whether the account is at or below a clean path.
func (a *account) liesIn(dir string) bool { return within(a.dir, dir) || within(a.real, dir) }

// IsClient reports whether the agent works in an account that is no house. A
// project that merely has a file named SCHEMA.md is no client.
func (g *Guard) IsClient() bool {
	if g.own == nil || g.access.House {
		return false
	}
	if g.ManagedAccount() != "" {
		return true
	}
	p, err := g.own.policy()
	return err != nil || len(p.Names()) > 0
}

// decideInAccounts finds the account that a clean path lies in, and asks its rules.
func (g *Guard) decideInAccounts(name string, w effect.Write, by rules) Decision {
	outside := Decision{Path: name, Rule: "it is outside the account"}
	if g.own == nil {
		return outside
	}
	if rel, ok := g.own.relative(name); ok {
		return g.own.decide(by, rel, w)
	}
	if w.Tree && g.own.liesIn(name) {
		return g.own.decide(by, "", w)
	}
	for _, root := range g.roots {
		fromRoot, ok := Below(name, root)
		if !ok || fromRoot == "" {
			continue
		}
		first, rel, _ := strings.Cut(fromRoot, "/")
		if first == layout.SharedDir {
			return g.blockWrite(name, layout.SharedDir+" holds the program that guards every account here")
		}
		sibling := g.sibling(root, first)
		if sibling == nil {
			continue
		}
		if inOwn, ok := Below(sibling.real, g.own.real); ok {
			return g.own.decide(by, path.Join(inOwn, rel), w)
		}
		if !g.IsClient() {
			return sibling.decide(by, rel, w)
		}
	}
	if !g.IsClient() {
		return outside
	}
	if other := g.otherAccountHolding(name); other != "" {
		return g.blockWrite(name, path.Base(other)+" is another account, and a client account writes only in its own")
	}
	if g.isLoadedByOthers(name) {
		return g.blockWrite(name, "it lies above the account, where other accounts' agents would load it too")
	}
	return outside
}

func (g *Guard) blockWrite(name, rule string) Decision {
	return Decision{Path: g.shown(name)}.block(OtherAccount, 0, rule, "Write inside your own account, "+g.own.dir+".")
}

// shown spells a path in the root from the agent's own account.
func (g *Guard) shown(name string) string {
	for _, root := range g.roots {
		if fromRoot, ok := Below(name, root); ok {
			return path.Join("..", fromRoot)
		}
	}
	return name
}

// sibling returns the account of this name under a root, or nil.
func (g *Guard) sibling(root, name string) *account {
	dir := path.Join(root, name)
	a, seen := g.siblings[dir]
	if seen || name[0] == '.' {
		return a
	}
	if g.disk.isAccount(dir) {
		a = g.newAccount(dir, "../"+name+"/")
	}
	g.siblings[dir] = a
	return a
}
