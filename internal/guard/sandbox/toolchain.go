package sandbox

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// A toolchain often lies in a dot-name of the user's home, beside keys and logins.
// The folders on PATH say which parts of such a place are programs.

// pathFolders lists the absolute folders on PATH.
func pathFolders() (folders []string) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if path.IsAbs(dir) {
			folders = append(folders, path.Clean(dir))
		}
	}
	return folders
}

// systemFolders belong to the package manager. Their many links lead to no hidden place.
var systemFolders = []string{"/bin", "/sbin", "/usr/bin", "/usr/sbin"}

// openToolchains opens the folders on PATH for reading, with what they need.
func (r *Rules) openToolchains() {
	if !r.client {
		return
	}
	t := toolchains{Rules: r, seen: map[string]bool{}}
	for _, dir := range pathFolders() {
		resolved, before := r.disk.Follow(dir)
		if !slices.ContainsFunc(before, func(name string) bool { return within(name, r.own.dir) || t.linkIsOpen(name) }) {
			t.addFolder(resolved)
		}
	}
	// The programs that rustup puts on PATH find the real ones by HOME.
	rustup := Opening{Path: cmp.Or(os.Getenv("RUSTUP_HOME"), realHome()+"/.rustup"), InHome: ".rustup", Reason: "rustup's toolchains"}
	if path.IsAbs(rustup.Path) && isDir(rustup.Path+"/toolchains") {
		resolved, before := r.disk.Follow(rustup.Path)
		rustup.Path, rustup.Via = resolved, before
		if !slices.ContainsFunc(before, r.changeable) && t.mayOpen(resolved) {
			r.open(rustup)
			r.grantHiddenRead(resolved, rustup.Reason)
		}
	}
	for _, name := range t.found {
		const reason = "it is on PATH, or a program there needs it"
		r.open(Opening{Path: name, Reason: reason})
		r.grantHiddenRead(name, reason)
	}
}

// Installation lists the real paths outside the account that the program at an absolute path needs to read.
func (r *Rules) Installation(program string) []string {
	t := toolchains{Rules: r, seen: map[string]bool{}}
	resolved, before := r.disk.Follow(program)
	if !slices.ContainsFunc(before, func(name string) bool { return within(name, r.own.dir) }) {
		t.addProgram(resolved)
	}
	return t.found
}

// toolchains collects real paths.
type toolchains struct {
	*Rules
	seen  map[string]bool // the folders that were looked at
	found []string
}

// linkIsOpen reports whether a confined command can have made the first link in a path.
func (t *toolchains) linkIsOpen(name string) bool {
	for t.disk.Real(path.Dir(name)) != path.Dir(name) {
		name = path.Dir(name)
	}
	return t.writable(path.Dir(name))
}

// mayOpen refuses what is other customers', and what is or holds a home, a temporary folder or a harness's folder.
func (t *toolchains) mayOpen(name string) bool {
	if within(name, t.own.dir) || !exists(name) || t.whyOthers(name) != "" {
		return false
	}
	for _, dir := range temporaryDirs() {
		if within(t.disk.Real(dir), name) {
			return false
		}
	}
	return !within(t.userHome(), name) && !slices.ContainsFunc(t.hidden, func(h closedPath) bool {
		return within(h.path, name) && (h.private || h.path != name)
	})
}

func (t *toolchains) add(name string) bool {
	if withinAny(name, t.found) {
		return true
	}
	if t.disk.Real(name) != name || !t.mayOpen(name) {
		return false
	}
	t.found = append(t.found, name)
	return true
}

// addProgram adds a file, and the installation that it is part of.
func (t *toolchains) addProgram(file string) {
	dir := path.Dir(file)
	// A dot-name holds its program's settings, and perhaps keys.
	if path.Base(dir)[0] != '.' || strings.Contains(dir, "/node_modules/") {
		t.addFolder(dir)
	}
	if !isDir(file) {
		t.add(file)
	}
}

// addFolder adds a folder of programs, what lies beside it for them, and where its links lead.
func (t *toolchains) addFolder(dir string) {
	if t.seen[dir] || slices.Contains(systemFolders, dir) {
		return
	}
	t.seen[dir] = true
	for _, name := range installationOf(dir) {
		t.add(name)
	}
	if !t.add(dir) || t.writable(dir) || !isProgramFolder(dir) && !slices.Contains(pathFolders(), dir) {
		return
	}
	entries, _ := readUnsorted(dir) // What cannot be listed leads nowhere.
	for _, e := range entries {
		if e.Type() != os.ModeSymlink {
			continue
		}
		resolved, before := t.disk.Follow(dir + "/" + e.Name())
		if !slices.ContainsFunc(before, t.changeable) {
			t.addProgram(resolved)
		}
	}
}

func isProgramFolder(dir string) bool {
	return slices.Contains([]string{"bin", "sbin", "shims"}, path.Base(dir))
}

// installationOf lists what the programs in a folder may need beside it. Not all of it need exist.
func installationOf(dir string) (names []string) {
	if before, _, ok := strings.Cut(dir+"/", "/node_modules/"); ok {
		return []string{before + "/node_modules"}
	}
	if !isProgramFolder(dir) {
		return nil
	}
	prefix := path.Dir(dir)
	if path.Base(prefix)[0] != '.' && (isDir(prefix+"/lib") || isDir(prefix+"/libexec")) {
		names = append(names, prefix)
	}
	// Of a folder such as ~/.local or ~/.cargo, which also holds data and logins, only these parts are programs.
	for _, part := range [...]string{
		"bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg", "versions", "version", "installs", "plugins",
		strings.TrimPrefix(path.Base(prefix), ".") + ".d",
	} {
		names = append(names, path.Join(prefix, part))
	}
	return names
}
