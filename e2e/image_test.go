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
	"testing"
)

const (
	stateFolder   = ".claude/sitedesk"
	historyFolder = stateFolder + "/history"
	routingPath   = "agents/admin/AGENTS.md"
	storePath     = "agents-disabled.json"
)

// Users and a group that need not exist.
const (
	tenantID   = 61001
	strangerID = 61002
)

// image is a directory with its owners, complete enough to be put back.
type image map[string]imageEntry

type imageEntry struct {
	mode     fs.FileMode
	uid, gid int
	data     string // or where a link leads
}

func (s *sandbox) image(dir string) image {
	s.t.Helper()
	found, top := image{}, s.path(dir)
	must(s.t, filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		st := info.Sys().(*syscall.Stat_t)
		e := imageEntry{mode: info.Mode(), uid: int(st.Uid), gid: int(st.Gid)}
		if info.Mode().IsRegular() {
			var data []byte
			data, err = os.ReadFile(path)
			e.data = string(data)
		} else if info.Mode().Type() == fs.ModeSymlink {
			e.data, err = os.Readlink(path)
		}
		name, _ := filepath.Rel(top, path)
		found[name] = e
		return err
	}))
	return found
}

// restore replaces a directory with an image.
func (s *sandbox) restore(dir string, from image) {
	s.t.Helper()
	must(s.t, os.RemoveAll(s.path(dir)))
	must(s.t, os.MkdirAll(s.path(dir), 0o700))
	s.fill(dir, from)
}

func (s *sandbox) fill(dir string, from image) {
	s.t.Helper()
	for _, name := range slices.Sorted(maps.Keys(from)) {
		e, path := from[name], s.path(dir, name)
		switch e.mode.Type() {
		case fs.ModeDir:
			must(s.t, os.MkdirAll(path, 0o700))
		case fs.ModeSymlink:
			must(s.t, os.Symlink(e.data, path))
		default:
			must(s.t, os.WriteFile(path, []byte(e.data), 0o600))
		}
		must(s.t, os.Lchown(path, e.uid, e.gid))
		if e.mode.Type() != fs.ModeSymlink {
			must(s.t, os.Chmod(path, e.mode))
		}
	}
}

func (im image) without(drop func(name string) bool) image {
	im = maps.Clone(im)
	maps.DeleteFunc(im, func(name string, _ imageEntry) bool { return drop(name) })
	return im
}

// differences is empty if both images are the same.
func (im image) differences(after image) string {
	if maps.Equal(im, after) {
		return ""
	}
	describe := func(im image) tree {
		described := tree{}
		for name, e := range im {
			described[name] = fmt.Sprintf("%v %d:%d %s", e.mode, e.uid, e.gid, e.data)
		}
		return described
	}
	return describe(im).differences(describe(after))
}

func isStagingDir(name string) bool { return strings.Contains(name, ".sitedesk-new-") }

func isTemporary(name string) bool {
	return strings.Contains(name, ".sitedesk-tmp-") || isStagingDir(name)
}

func inHistory(name string) bool { return strings.Contains(name, historyFolder+"/") }

func inTrail(name string) bool {
	return strings.Contains(name, stateFolder+"/audit-") || strings.Contains(name, stateFolder+"/guard-ran-")
}

// isLog is what differs between two runs that do the same.
func isLog(name string) bool { return inHistory(name) || inTrail(name) || isLockFile(name) }

// isLockFile is true of a file that holds nothing, and is made by whoever first needs it.
func isLockFile(name string) bool { return strings.HasSuffix(name, ".sitedesk/lock") }

// ownState is what the tool keeps for itself, and the folder that it makes for that.
func ownState(name string) bool {
	return strings.Contains(name, stateFolder) || filepath.Base(name) == ".claude"
}

// memorySandbox is in memory where the machine has such a file system, for
// tests that run the binary hundreds of times. Any user may enter it.
func memorySandbox(t testing.TB) *sandbox {
	t.Helper()
	dir, err := os.MkdirTemp("/dev/shm", "sitedesk-e2e-")
	if err != nil {
		dir, err = os.MkdirTemp("", "sitedesk-e2e-")
	}
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	resolved, err := filepath.EvalSymlinks(dir)
	must(t, err)
	must(t, os.Chmod(resolved, 0o755))
	must(t, copySamples(resolved))
	return &sandbox{t, resolved}
}

// giveToTenant hands a tree to that user and the group of the same number, if we are root.
func (s *sandbox) giveToTenant(dir string) {
	s.t.Helper()
	if os.Geteuid() != 0 {
		return
	}
	must(s.t, filepath.WalkDir(s.path(dir), func(path string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		return os.Lchown(path, tenantID, tenantID)
	}))
}

// swap replaces the first occurrence of a text that a file must have.
func (s *sandbox) swap(name, old, with string) {
	s.t.Helper()
	data := s.read(name)
	if !strings.Contains(data, old) {
		s.t.Fatalf("%s has no %q:\n%s", name, old, data)
	}
	s.write(name, strings.Replace(data, old, with, 1))
}

func (s *sandbox) discard(names ...string) {
	s.t.Helper()
	for _, name := range names {
		must(s.t, os.RemoveAll(s.path(name)))
	}
}

// crowd fills the root with copies of the account that lacks a fence.
func (s *sandbox) crowd(n int) (accounts []string) {
	s.t.Helper()
	sample := s.image(noFence)
	s.discard(noFence, staleLine, brokenStore)
	for i := range n {
		accounts = append(accounts, fmt.Sprintf("accounts/client-%04d", i))
		s.restore(accounts[i], sample)
	}
	return accounts
}
