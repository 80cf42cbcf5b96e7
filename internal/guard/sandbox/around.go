package sandbox

import (
	"os"
	"path"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Landlock only adds rights, and a folder's rights hold for all below it. So a
// folder that holds something closed is granted around it: each other entry by itself.

// around visits dir, or if a hole lies below it, the entries beside the way there.
func around(dir string, folder bool, holes []string, visit func(name string, folder bool)) {
	holds := false
	for _, hole := range holes {
		if within(dir, hole) {
			return
		}
		holds = holds || within(hole, dir)
	}
	if !holds {
		visit(dir, folder)
		return
	}
	holes = slices.DeleteFunc(slices.Clone(holes), func(hole string) bool { return !within(hole, dir) })
	entries, _ := os.ReadDir(dir) // what cannot be listed stays closed
	for _, e := range entries {
		// What a link leads to has a rule of its own.
		if e.IsDir() || e.Type().IsRegular() {
			around(path.Join(dir, e.Name()), e.IsDir(), holes, visit)
		}
	}
}

func temporaryDir() string {
	if dir := os.Getenv("TMPDIR"); path.IsAbs(dir) {
		return dir
	}
	return "/tmp"
}

func (r *Rules) grantTemporary() {
	holes := slices.Clone(r.roots)
	for _, c := range r.closed {
		holes = append(holes, c.path)
	}
	if r.home != "" {
		holes = append(holes, path.Dir(r.home))
	}
	userHome := r.userHome()
	for _, name := range [...]string{"/tmp", "/var/tmp", "/dev/shm", temporaryDir()} {
		// A link in a temporary folder can be replaced by any command.
		dir, before := r.disk.Follow(path.Clean(name))
		if r.granted(dir, Write) || slices.ContainsFunc(before, r.writable) || !isDir(dir) {
			continue
		}
		visit := func(name string, folder bool) {
			g := Grant{Path: name, Access: Write, Reason: "a temporary folder", kind: temporaryGrant}
			if name != dir {
				g.Around = dir
			}
			if !folder {
				g.Access = WriteInPlace
			}
			r.Grants = append(r.Grants, g)
		}
		switch {
		case name == "/tmp" || name == "/var/tmp" || name == "/dev/shm":
			if userHome != "" && userHome != dir {
				around(dir, true, append(holes, userHome), visit)
			} else {
				around(dir, true, holes, visit)
			}
		case r.whyClosed(dir) == "":
			visit(dir, true)
		}
	}
}

func (r *Rules) userHome() string {
	if home := os.Getenv("HOME"); path.IsAbs(home) {
		return r.disk.Real(home)
	}
	return ""
}

// grantReads hides the root from a client, and opens all else for reading. It
// does not list the root, so its cost does not grow with the accounts.
func (r *Rules) grantReads() {
	if !r.client {
		return
	}
	userHome := r.userHome()
	for _, root := range r.roots {
		if root != "/" && (!within(userHome, root) || within(userHome, r.own.dir)) {
			r.Hidden = append(r.Hidden, root)
			continue
		}
		// Such a root also holds the programs and settings that commands need.
		r.Hidden = append(r.Hidden, r.siblingsIn(root)...)
	}
	read := func(name, reason string) {
		r.Grants = append(r.Grants, Grant{Path: name, Access: Read, Reason: reason, kind: readGrant})
	}
	read(r.own.dir, "the account")
	for _, root := range r.roots {
		read(r.disk.Real(root+"/"+layout.SharedDir), "the guard's copy")
	}
	for _, dir := range [...]string{userHome, r.home} {
		// The folder above may be one that cannot be listed.
		if dir != "" &&
			!slices.ContainsFunc(r.Hidden, func(hidden string) bool { return within(hidden, dir) || within(dir, hidden) }) {
			read(dir, "a home")
		}
	}
	granted := make(map[string]bool, len(r.Grants))
	for _, g := range r.Grants {
		granted[g.Path] = true
	}
	around("/", true, r.Hidden, func(name string, _ bool) {
		if !granted[name] {
			r.Grants = append(r.Grants, Grant{Path: name, Access: Read, Reason: "outside the root", Around: "/", kind: readGrant})
		}
	})
}

// siblingsIn lists the other accounts that really lie in a root.
func (r *Rules) siblingsIn(root string) []string {
	names := slices.DeleteFunc(namesIn(root, 0), func(dir string) bool { return !r.isSibling(dir) || r.disk.Real(dir) != dir })
	slices.Sort(names)
	return names
}
