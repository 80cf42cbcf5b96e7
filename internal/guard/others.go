package guard

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// OpenableAccount returns another account that this process can open, beside the one
// at an absolute directory, or "". It stops at the first. Each account that is
// closed to the process costs one system call, and a root that cannot be listed shows none.
func OpenableAccount(account string) (string, error) {
	var d Disk
	for _, root := range d.rootsOf(account, access.Locate(account)) {
		for _, dir := range [...]string{root, path.Join(root, layout.ArchiveDir)} {
			other, err := findEntry(dir, func(name string, _ fs.FileMode) bool {
				return path.Base(name)[0] != '.' && canOpen(name) && d.isAccount(name) && !fileio.SameFile(name, account)
			})
			if other != "" || err != nil {
				return other, err
			}
		}
	}
	return "", nil
}

// canOpen reports whether this process can list an account, or read what every account has.
// An account that only leaves a way open to its public/ is closed.
func canOpen(dir string) bool {
	if unix.Access(dir, unix.X_OK) != nil {
		return false
	}
	for _, name := range [...]string{".", layout.SchemaFile, layout.AccountFile, layout.SecretsDir} {
		if fd, err := fileio.OpenAt(unix.AT_FDCWD, dir+"/"+name, 0); err == nil {
			unix.Close(fd)
			return true
		}
	}
	return false
}

// otherAccountHolding returns the account, not the agent's own, that a clean path lies
// in, or "". Away from the root a SCHEMA.md alone marks none: any project may have one.
func (g *Guard) otherAccountHolding(name string) string {
	found := firstFromTop(name, func(dir string) bool {
		switch {
		case dir == "" || g.own.liesIn(dir):
			return false
		case slices.Contains(g.roots, path.Dir(dir)):
			return path.Base(dir) == layout.ArchiveDir || g.sibling(path.Dir(dir), path.Base(dir)) != nil
		}
		return g.disk.hasRecords(dir) || g.disk.hasBothFiles(dir)
	})
	if found == "" || within(g.disk.Real(found), g.own.real) {
		return ""
	}
	return found
}

// holdsOtherAccounts reports whether a clean path is or holds a root, or an account
// that is linked into the agent's root from elsewhere.
func (g *Guard) holdsOtherAccounts(dir string) (bool, error) {
	if slices.ContainsFunc(g.roots, func(root string) bool { return within(root, dir) }) ||
		g.disk.has(dir+"/"+layout.SharedDir) {
		return true, nil
	}
	for _, root := range g.roots {
		linked, err := findEntry(root, func(name string, kind fs.FileMode) bool {
			return kind == fs.ModeSymlink && within(g.disk.Real(name), dir) && g.otherAccountHolding(name) != ""
		})
		if linked != "" || err != nil {
			return true, err
		}
	}
	return false, nil
}

// isLoadedByOthers reports a clean path outside the account that a harness, or the
// guard, looks for in every directory above the one where an agent works.
func (g *Guard) isLoadedByOthers(name string) bool {
	top := firstFromTop(name, func(dir string) bool { return dir != "" && !g.own.liesIn(dir) })
	if top == "" || path.Dir(top) == g.place.Home && path.Base(top) == layout.ClaudeDir {
		return false // Claude Code's own folder is Confinement.Outside's to judge
	}
	base := strings.ToLower(path.Base(top))
	instructions := []string{"claude.md", "claude.local.md", "agents.md", "agents.override.md", "context.md"}
	return slices.Contains(instructions, base) || NeverWritable(base) != ""
}
