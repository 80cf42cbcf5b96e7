package guard

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// AccountAt is the account that holds an absolute directory, or "". Unlike the
// guard, it also takes a directory that has nothing but an account.json.
func AccountAt(dir string) string {
	var d Disk
	if account := d.guardedAccountAt(dir); account != "" {
		return account
	}
	return d.outermost(dir, d.isAccount)
}

// guardedAccountAt prefers the marks that are harder to leave by accident, so that
// a SCHEMA.md above or below an account never stands in for the account's own.
func (d *Disk) guardedAccountAt(dir string) string {
	for _, marked := range [...]func(string) bool{d.isKnown, d.hasBothFiles, d.hasSchema} {
		if account := d.outermost(dir, marked); account != "" {
			return account
		}
	}
	return ""
}

// hasRecords reports whether a command of this tool has changed the directory. The
// state folder alone does not show that: the guard makes it for its trail.
func (d *Disk) hasRecords(dir string) bool {
	state := dir + "/" + layout.StateDir
	return d.has(state) && (d.has(state+"/state.json") || d.has(dir+"/"+layout.HistoryDir))
}

// isKnown is hasRecords, or an account that was made by hand and that the guard has worked in.
func (d *Disk) isKnown(dir string) bool {
	return d.hasRecords(dir) || d.has(dir+"/"+layout.StateDir) && d.hasBothFiles(dir)
}

func (d *Disk) hasBothFiles(dir string) bool {
	return d.hasSchema(dir) && d.has(dir+"/"+layout.AccountFile)
}

func (d *Disk) hasSchema(dir string) bool { return d.has(dir + "/" + layout.SchemaFile) }

func (d *Disk) isAccount(dir string) bool {
	return layout.IsAccount(func(name string) bool { return d.has(dir + "/" + name) })
}

func (g *Guard) findAccount() error {
	dir, err := g.accountDir()
	if dir == "" || err != nil {
		return err
	}
	g.own = g.newAccount(dir, "")
	at := access.Locate(dir)
	g.access, g.accessErr = at.Judge(access.ReadClaim(dir))
	g.roots = g.disk.rootsOf(dir, at)
	return nil
}

// rootsOf lists each spelling of the directories that hold an account, by name or on disk.
func (d *Disk) rootsOf(account string, at access.Location) []string {
	named := path.Dir(account)
	var roots []string
	for _, root := range [...]string{named, d.Real(named), path.Dir(d.Real(account)), at.Root, d.Real(at.Root)} {
		if !slices.Contains(roots, root) {
			roots = append(roots, root)
		}
	}
	return roots
}

func (g *Guard) accountDir() (string, error) {
	if g.place.Account != "" {
		dir, err := filepath.Abs(g.place.Account)
		if err != nil || g.disk.hasSchema(dir) || g.disk.hasRecords(dir) {
			return dir, err
		}
		if g.disk.has(dir + "/.") {
			g.dir = cmp.Or(g.dir, dir)
			return "", nil
		}
	}
	if g.place.Session != "" {
		if dir := g.disk.guardedAccountAt(g.place.Session); dir != "" {
			return dir, nil
		}
	}
	dir, err := filepath.Abs(g.dir)
	return g.disk.guardedAccountAt(dir), err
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
