package sandbox

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// closedPath is a real path that no grant may cover, in whole or in part.
type closedPath struct {
	path, why string
	private   bool // no row opens it for reading either
}

func (r *Rules) close(name, why string) { r.addClosed(name, closedPath{why: why}) }

func (r *Rules) closePrivate(name, why string) {
	r.addClosed(name, closedPath{why: why, private: true})
}

func (r *Rules) addClosed(name string, c closedPath) {
	if !path.IsAbs(name) {
		return
	}
	// A link must stay too, or it could be pointed elsewhere.
	resolved, before := r.disk.Follow(path.Clean(name))
	for _, name := range append(before, resolved) {
		c.path = name
		r.closed = append(r.closed, c)
	}
}

// findClosed lists what later runs outside the sandbox, and where the links
// among the account's closed names lead.
func (r *Rules) findClosed(programs []string) {
	const harness, startup = "a harness runs what it holds outside the sandbox", "it is run outside the sandbox"
	for _, program := range programs {
		r.close(program, "it is the guard's program")
	}
	for _, root := range r.roots {
		r.close(root+"/"+layout.SharedDir, "it holds the program that guards every account here")
	}
	for _, dir := range [...]string{"/etc/claude-code", "/etc/codex", "/etc/opencode"} {
		r.close(dir, harness)
	}
	for _, dir := range harnessPlaces() {
		r.closePrivate(dir, "it is a harness's, with its logins and what it runs outside the sandbox")
	}
	for _, home := range outerHomes() {
		r.close(home+"/.agents", harness)
		r.close(home+"/.local/share/"+guard.Program, "it holds the guard's program")
		for _, name := range [...]string{".bashrc", ".bash_profile", ".profile", ".zshrc", ".zshenv", ".gitconfig", ".config/git"} {
			r.close(home+"/"+name, startup)
		}
	}
	if r.Account != "" {
		r.closeLinks(r.own)
		for _, link := range r.disk.LinksThatRun(r.own.dir) {
			r.close(link, strings.TrimPrefix(link, r.own.dir+"/")+" leads there, and "+harness)
		}
	}
}

// closeLinks closes what an account's closed names lead to, where they are links.
func (r *Rules) closeLinks(account place) {
	names := []string{layout.ClaudeDir + "/settings.json", layout.ClaudeDir + "/settings.local.json", layout.StateDir, ShellFile}
	entries, err := os.ReadDir(account.dir)
	if err != nil {
		protected := layout.ProtectedNames()
		names = slices.Concat(names, protected[:], account.policy.Names())
	}
	for _, e := range entries {
		if e.Type() == os.ModeSymlink {
			names = append(names, e.Name())
		}
	}
	for _, name := range names {
		stray := account.policy.Shell(name).Reason == guard.TopLevel
		if stray && guard.NeverWritable(name) == "" {
			continue
		}
		full, why := account.dir+"/"+name, account.whyClosed(name)
		if why != "" && r.disk.Real(full) != full {
			r.close(full, name+" leads there, and "+why)
		}
	}
}

// whyClosed says why no grant may cover a real path, or "".
func (r *Rules) whyClosed(name string) string {
	if why := r.whyPartOfARoot(name); why != "" {
		return why
	}
	if r.home != "" && within(r.home, name) {
		return "the root of the agent's home is read-only"
	}
	for _, c := range r.closed {
		if why := c.overlap(name); why != "" {
			return why
		}
	}
	if rel, ok := guard.Below(name, r.home); ok && rel[0] == '.' {
		return "the dot-folders of the agent's home are read-only"
	}
	if rel, ok := guard.Below(name, r.own.dir); ok {
		return r.own.whyClosed(rel)
	}
	dir, rel := r.otherAccountHolding(name)
	if dir == "" {
		return ""
	}
	if r.client {
		return path.Base(dir) + " is another account, and a client account writes only in its own"
	}
	sibling, err := r.sibling(dir)
	if err != nil {
		return err.Error()
	}
	return sibling.whyClosed(rel)
}

// overlap says why a real path is closed, if it lies in c or holds it.
func (c closedPath) overlap(name string) string {
	switch {
	case within(name, c.path):
		return c.why
	case within(c.path, name):
		return "it holds " + c.path + ": " + c.why
	}
	return ""
}

// whyPartOfARoot refuses a real path that holds a root, or lies where a root keeps more than one customer's files.
func (r *Rules) whyPartOfARoot(name string) string {
	for _, root := range r.roots {
		switch {
		case within(root, name):
			return "it holds the root of the accounts"
		case within(name, path.Join(root, layout.ArchiveDir)) && r.client:
			return "it holds archived accounts"
		}
	}
	if !withinAny(name, r.roots) && exists(name+"/"+layout.SharedDir) {
		return "it is a root of accounts"
	}
	return ""
}

// otherAccountHolding is siblingHolding, but also finds an account of another root and a sibling that is a link.
func (r *Rules) otherAccountHolding(name string) (dir, rel string) {
	if dir, rel = r.siblingHolding(name); dir != "" {
		return dir, rel
	}
	dir = guard.AccountAt(name)
	if dir == "" || within(r.own.dir, dir) || within(r.home, dir) {
		return "", ""
	}
	rel, _ = guard.Below(name, dir)
	return dir, rel
}

// whyClosed is Rules.whyClosed for a path from the account.
func (a place) whyClosed(rel string) string {
	if rel == "" {
		return "the top level of an account is read-only"
	}
	if why := guard.NeverWritable(rel); why != "" {
		return why
	}
	d := a.policy.Shell(rel)
	if first, _, _ := strings.Cut(rel, "/"); d.Blocked() && (first != layout.SecretsDir || d.Reason != guard.TopLevel) {
		return d.Rule
	}
	return ""
}

// siblingHolding finds the other account that a real path lies in.
func (r *Rules) siblingHolding(name string) (dir, rel string) {
	for _, root := range r.roots {
		if fromRoot, ok := guard.Below(name, root); ok && fromRoot != "" {
			first, rel, _ := strings.Cut(fromRoot, "/")
			dir := path.Join(root, first)
			if _, known := r.siblings[dir]; known || r.isSibling(dir) {
				return dir, rel
			}
		}
	}
	return "", ""
}

func (r *Rules) sibling(dir string) (place, error) {
	resolved := r.disk.Real(dir)
	if known, ok := r.siblings[resolved]; ok {
		return known, nil
	}
	file := dir + "/" + layout.SchemaFile
	policy, err := guard.ReadPolicy(dir)
	if err == nil && !policy.Limited() && !exists(file) {
		err = errors.New("it is missing")
	}
	if err != nil {
		return place{}, text.InFile(file, err)
	}
	sibling := place{resolved, policy}
	r.siblings[resolved] = sibling
	r.closeLinks(sibling)
	return sibling, nil
}
