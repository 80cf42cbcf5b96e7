package e2e

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// tree maps each path below a directory to a description of what is there.
type tree map[string]string

// readTree describes each entry by mode and content. With identity it adds
// inode and modification time, which only a write changes.
func readTree(dir string, identity bool) (tree, error) {
	found := tree{}
	return found, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		var content string
		switch {
		case entry.Type() == fs.ModeSymlink:
			content, err = os.Readlink(path)
		case entry.Type().IsRegular() && info.Size() > 1<<20:
			content = fmt.Sprint(info.Size(), " bytes")
		case entry.Type().IsRegular():
			var data []byte
			data, err = os.ReadFile(path)
			content = string(data)
		}
		if identity {
			content += fmt.Sprint(" inode ", info.Sys().(*syscall.Stat_t).Ino, " at ", info.ModTime().UnixNano())
		}
		name, _ := filepath.Rel(dir, path)
		found[name] = info.Mode().String() + " " + content
		return err
	})
}

// withoutState leaves out the tool's own records and its copy of itself.
func (t tree) withoutState() tree {
	t = maps.Clone(t)
	maps.DeleteFunc(t, func(name, _ string) bool {
		return strings.Contains(name, ".claude/sitedesk") || filepath.Base(name) == ".claude" || slices.Contains(strings.Split(name, "/"), ".sitedesk")
	})
	return t
}

// differences is empty if both trees are the same.
func (t tree) differences(after tree) string {
	names := maps.Clone(t)
	maps.Copy(names, after)
	var out strings.Builder
	for _, name := range slices.Sorted(maps.Keys(names)) {
		if t[name] != after[name] {
			fmt.Fprintf(&out, "%s:\n  was %.2000q\n  is  %.2000q\n", name, t[name], after[name])
		}
	}
	return out.String()
}

// contents is the bytes and modes below a directory of the sandbox.
func (s *sandbox) contents(dir string) tree {
	s.t.Helper()
	found, err := readTree(s.path(dir), false)
	must(s.t, err)
	return found
}

// untouched fails the test if do writes anything below a directory.
func (s *sandbox) untouched(dir string, do func()) {
	s.t.Helper()
	before, err := readTree(s.path(dir), true)
	must(s.t, err)
	do()
	after, err := readTree(s.path(dir), true)
	must(s.t, err)
	if changed := before.differences(after); changed != "" {
		s.t.Fatalf("%s was written:\n%s", dir, changed)
	}
}
