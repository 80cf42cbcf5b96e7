package guard

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// account reads each of its two files at most once, and only when a decision needs it.
type account struct {
	dir, real string
	prefix    string // leads here from the agent's own account
	policy    func() (Policy, error)
	isClient  func() (bool, error)
}

func (g *Guard) newAccount(dir, prefix string) *account {
	return &account{
		dir: dir, real: g.disk.Real(dir), prefix: prefix,
		policy: sync.OnceValues(func() (Policy, error) {
			p, err := ReadPolicy(dir)
			return p, text.InFile(prefix+layout.SchemaFile, err)
		}),
		isClient: sync.OnceValues(func() (bool, error) { return IsClient(dir) }),
	}
}

// IsClient reports whether the account at dir is a client's, whose agents stay out of its siblings.
func IsClient(dir string) (bool, error) {
	raw, err := fileio.ReadFile(dir + "/" + layout.AccountFile)
	if err != nil && !absent(err) {
		return false, err
	}
	profile, err := layout.ParseProfile(raw)
	return profile.Role == layout.RoleClient, err
}

// decide asks the rules, and spells the path from the agent's own account.
func (a *account) decide(by rules, rel string, w effect.Write) Decision {
	d := by(a, rel, w)
	d.Path = path.Clean(a.prefix + d.Path)
	return d
}

func (g *Guard) findAccount() error {
	dir, err := g.accountDir()
	if dir == "" || err != nil {
		return err
	}
	g.own = g.newAccount(dir, "")
	root := path.Dir(dir)
	g.roots = slices.Compact([]string{root, g.disk.Real(root), path.Dir(g.own.real)})
	return nil
}

// AccountAt is the account that holds an absolute directory, or "". One with a
// SCHEMA.md comes first, so that an account.json further up cannot hide its rules.
func AccountAt(dir string) string {
	var d Disk
	return cmp.Or(d.outermost(dir, d.hasSchema), d.outermost(dir, d.isAccount))
}

func (d *Disk) hasSchema(dir string) bool { return d.has(dir + "/" + layout.SchemaFile) }

func (d *Disk) isAccount(dir string) bool {
	return layout.IsAccount(func(name string) bool { return d.has(dir + "/" + name) })
}

func (g *Guard) accountDir() (string, error) {
	if g.place.Account != "" {
		dir, err := filepath.Abs(g.place.Account)
		if err != nil || g.disk.hasSchema(dir) {
			return dir, err
		}
		if g.disk.has(dir + "/.") {
			g.dir = cmp.Or(g.dir, dir)
			return "", nil
		}
	}
	if g.place.Session != "" {
		if dir := g.disk.outermost(g.place.Session, g.disk.hasSchema); dir != "" {
			return dir, nil
		}
	}
	dir, err := filepath.Abs(g.dir)
	return g.disk.outermost(dir, g.disk.hasSchema), err
}

// outermost finds the first match at or above a working directory, which may
// have been entered through a link that leads into the middle of an account.
func (d *Disk) outermost(dir string, match func(string) bool) string {
	written, resolved := firstFromTop(dir, match), firstFromTop(d.Real(dir), match)
	if written == "" {
		return resolved
	}
	if rel, ok := Below(d.Real(written), resolved); resolved != "" && ok && rel != "" {
		return resolved
	}
	return written
}

func firstFromTop(dir string, match func(string) bool) string {
	for end := 0; end <= min(len(dir), maxPath); end++ {
		if (end == len(dir) || dir[end] == '/') && match(dir[:end]) {
			return dir[:max(end, 1)]
		}
	}
	return ""
}

// decideInAccounts finds the account that a clean path lies in, and asks its rules.
func (g *Guard) decideInAccounts(name string, w effect.Write, by rules) Decision {
	outside := Decision{Path: name, Rule: "it is outside the account"}
	if g.own == nil {
		return outside
	}
	for _, dir := range [...]string{g.own.dir, g.own.real} {
		if rel, ok := Below(name, dir); ok {
			return g.own.decide(by, rel, w)
		}
		if _, holds := Below(dir, name); holds && w.Tree {
			return g.own.decide(by, "", w)
		}
	}
	for _, root := range g.roots {
		fromRoot, ok := Below(name, root)
		if !ok || fromRoot == "" {
			continue
		}
		first, rel, _ := strings.Cut(fromRoot, "/")
		blocked := Decision{Path: "../" + fromRoot, Reason: OtherAccount, Cure: "Write inside your own account, " + g.own.dir + "."}
		if first == layout.SharedDir {
			blocked.Rule = layout.SharedDir + " holds the program that guards every account here"
			return blocked
		}
		sibling := g.sibling(root, first)
		if sibling == nil {
			continue
		}
		if within, ok := Below(sibling.real, g.own.real); ok {
			return g.own.decide(by, path.Join(within, rel), w)
		}
		switch client, err := g.own.isClient(); {
		case err != nil:
			return failureAt(blocked.Path, err)
		case client:
			blocked.Rule = first + " is another account, and a client account writes only in its own"
			return blocked
		}
		return sibling.decide(by, rel, w)
	}
	return outside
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
