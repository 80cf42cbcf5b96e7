package sandbox

import (
	"os"
	"path"
	"slices"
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

// temporaryDirs are the system's temporary folders, and then the one that TMPDIR names.
func temporaryDirs() [4]string { return [...]string{"/tmp", "/var/tmp", "/dev/shm", temporaryDir()} }

// grantTemporary opens the temporary folders, unless a client would share them with other customers.
func (r *Rules) grantTemporary() {
	if r.client && !r.alone {
		return
	}
	holes := slices.Clone(r.roots)
	for _, c := range r.closed {
		holes = append(holes, c.path)
	}
	if r.home != "" {
		holes = append(holes, path.Dir(r.home))
	}
	userHome := r.userHome()
	for _, name := range temporaryDirs() {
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
