package guard

import (
	"errors"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// SharedDir is where a root keeps the program that guards its accounts.
const SharedDir = ".sitedesk"

// account reads each of its two files at most once, and only when a verdict needs it.
type account struct {
	dir, real string
	prefix    string // leads here from the agent's own account

	doc       *schema.Doc
	schemaErr error
	role      *string
}

// rules returns the parsed schema, which is empty when there is none.
func (a *account) rules(d *disk) (*schema.Doc, error) {
	if a.doc == nil && a.schemaErr == nil {
		raw, err := readFile(a.schemaPath())
		if absent(err) {
			if err = nil; d.has(a.schemaPath()) {
				err = errors.New("it is a link to nothing")
			}
		}
		if err == nil {
			a.doc, err = schema.Parse(raw)
		}
		a.schemaErr = text.InFile(a.prefix+layout.SchemaFile, err)
	}
	return a.doc, a.schemaErr
}

func (a *account) schemaPath() string { return a.dir + "/" + layout.SchemaFile }

func (a *account) isClient() (bool, error) {
	if a.role == nil {
		raw, err := readFile(a.dir + "/" + layout.AccountFile)
		if err != nil && !absent(err) {
			return false, text.InFile(layout.AccountFile, err)
		}
		doc, err := jsonedit.ParseObject(raw)
		if err != nil {
			return false, text.InFile(layout.AccountFile, err)
		}
		a.role = new(jsonedit.Member(doc.Root(), "role").Str)
	}
	return *a.role == "client", nil
}

func (g *Guard) findAccount() error {
	dir, err := g.accountDir()
	if dir == "" || err != nil {
		return err
	}
	g.own = &account{dir: dir, real: g.disk.real(dir)}
	root := path.Dir(dir)
	g.roots = slices.Compact([]string{root, g.disk.real(root), path.Dir(g.own.real)})
	return nil
}

// AccountAt is the account that holds an absolute directory, or "".
func AccountAt(dir string) string { return new(Guard).outermost(dir) }

func (g *Guard) accountDir() (string, error) {
	if g.place.Account != "" {
		dir, err := absolute(g.place.Account)
		if err != nil || g.disk.has(dir+"/"+layout.SchemaFile) {
			return dir, err
		}
		if g.disk.has(dir + "/.") {
			if g.dir == "" {
				g.dir = dir
			}
			return "", nil
		}
	}
	if g.place.Session != "" {
		if dir := g.outermost(g.place.Session); dir != "" {
			return dir, nil
		}
	}
	if g.dir != "" {
		return g.outermost(g.dir), nil
	}
	wd, err := os.Getwd()
	return g.outermost(wd), err
}

// outermost finds the account of a working directory, which may have been
// entered through a link that leads into the middle of it.
func (g *Guard) outermost(dir string) string {
	written, resolved := g.topSchema(dir), g.topSchema(g.disk.real(dir))
	if written == "" {
		return resolved
	}
	if rel, ok := below(resolved, g.disk.real(written)); resolved != "" && ok && rel != "" {
		return resolved
	}
	return written
}

func (g *Guard) topSchema(dir string) string {
	for end := 0; end <= min(len(dir), maxPath); end++ {
		if (end == len(dir) || dir[end] == '/') && g.disk.has(dir[:end]+"/"+layout.SchemaFile) {
			return dir[:max(end, 1)]
		}
	}
	return ""
}

// judgeInAccounts finds the account that a clean path lies in, and asks its rules.
func (g *Guard) judgeInAccounts(name string, w effect.Write, byAccount rules) Verdict {
	outside := Verdict{Path: name, Rule: "it is outside the account"}
	if g.own == nil {
		return outside
	}
	for _, dir := range [...]string{g.own.dir, g.own.real} {
		if rel, ok := below(dir, name); ok {
			return byAccount(g, g.own, rel, w)
		}
		if _, holds := below(name, dir); holds && w.Tree {
			return byAccount(g, g.own, "", w)
		}
	}
	for _, root := range g.roots {
		fromRoot, ok := below(root, name)
		if !ok || fromRoot == "" {
			continue
		}
		first, rel, _ := strings.Cut(fromRoot, "/")
		blocked := Verdict{Path: "../" + fromRoot, Reason: OtherAccount, Cure: "Write inside your own account, " + g.own.dir + "."}
		if first == SharedDir {
			blocked.Rule = SharedDir + " holds the program that guards every account here"
			return blocked
		}
		sibling := g.sibling(root, first)
		if sibling == nil {
			continue
		}
		if within, ok := below(g.own.real, sibling.real); ok {
			return byAccount(g, g.own, path.Join(within, rel), w)
		}
		switch client, err := g.own.isClient(); {
		case err != nil:
			return failureAt(blocked.Path, err)
		case client:
			blocked.Rule = first + " is another account, and a client account writes only in its own"
			return blocked
		}
		return byAccount(g, sibling, rel, w)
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
	if g.disk.has(dir+"/"+layout.SchemaFile) || g.disk.has(dir+"/"+layout.AccountFile) {
		a = &account{dir: dir, real: g.disk.real(dir), prefix: "../" + name + "/"}
	}
	if g.siblings == nil {
		g.siblings = map[string]*account{}
	}
	g.siblings[dir] = a
	return a
}

func failureAt(shown string, err error) Verdict {
	v := Failure(err)
	v.Path = shown
	return v
}
