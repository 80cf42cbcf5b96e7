package e2e

import (
	"fmt"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// ownMounts gives the test's thread, and the commands that it starts, a mount
// table that nobody else sees. The thread ends with the test.
func ownMounts(t *testing.T) {
	runtime.LockOSThread()
	if unix.Unshare(unix.CLONE_NEWNS) != nil || unix.Mount("", "/", "", unix.MS_REC|unix.MS_PRIVATE, "") != nil {
		t.Skip("this user may not mount")
	}
}

// onOwnDisk moves the accounts to a small file system of their own.
func (r *rehearsal) onOwnDisk() (remount func(flags uintptr, options string), unmount func()) {
	must(r.t, unix.Mount("tmpfs", r.path("accounts"), "tmpfs", 0, "size=64m"))
	// Another test's fork would inherit a file that is open for writing, and make a read-only remount fail.
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	r.fill("accounts", r.before)
	remount = func(flags uintptr, options string) {
		must(r.t, unix.Mount("", r.path("accounts"), "", unix.MS_REMOUNT|flags, options))
	}
	return remount, func() { must(r.t, unix.Unmount(r.path("accounts"), unix.MNT_DETACH)) }
}

// runShort runs the command with only this many free blocks, or else inodes,
// then makes room and judges it. It reports whether that was enough.
func (r *rehearsal) runShort(free uint64, inodes bool) bool {
	remount, unmount := r.onOwnDisk()
	defer unmount()
	var disk unix.Statfs_t
	must(r.t, unix.Statfs(r.path("accounts"), &disk))
	limit := fmt.Sprint("nr_blocks=", max(disk.Blocks-disk.Bfree+free, 1))
	if inodes {
		limit = fmt.Sprint("nr_inodes=", disk.Files-disk.Ffree+free)
	}
	remount(0, limit)
	got := capture(r.t, r.command(r.args...))
	remount(0, "size=64m,nr_inodes=100000")
	if wrong := r.recovers(got); wrong != "" || (got.code != 0 && !strings.Contains(got.stderr, "free some space")) {
		r.t.Fatalf("with %s: %s\n%v", limit, wrong, got)
	}
	return got.code == 0
}

func TestFullFileSystem(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	test := func(t *testing.T, r *rehearsal) {
		ownMounts(t)
		for _, inodes := range []bool{false, true} {
			free := uint64(0)
			for !r.runShort(free, inodes) {
				free += 1 + free/2
			}
			if free == 0 {
				t.Error("it needed no space")
			}
		}
	}
	eachScene(t, test)
	t.Run("many accounts", func(t *testing.T) { test(t, crowded(memorySandbox(t), 24)) })
}

func TestReadOnlyFileSystem(t *testing.T) {
	t.Parallel()
	eachScene(t, func(t *testing.T, r *rehearsal) {
		ownMounts(t)
		remount, unmount := r.onOwnDisk()
		defer unmount()
		remount(unix.MS_RDONLY, "")
		r.ok(append(r.args, "--dry-run")...)
		got := r.expect(1, r.args...)
		remount(0, "")
		if wrong := r.recovers(got); wrong != "" || !strings.Contains(got.stderr, "mount the file system for writing") {
			t.Fatalf("%s\n%v", wrong, got)
		}
		remount(unix.MS_RDONLY, "")
		r.ok(r.args...) // with nothing to do, it needs no write
	})
}

// accessList is the kernel's form of u::rw, u:stranger:rw, g::r, m::rw, o::r.
var accessList = func() []byte {
	list := []byte{2, 0, 0, 0}
	for _, e := range [][3]int{{0x01, 6, -1}, {0x02, 6, strangerID}, {0x04, 4, -1}, {0x10, 6, -1}, {0x20, 4, -1}} {
		list = append(list, byte(e[0]), 0, byte(e[1]), 0, byte(e[2]), byte(e[2]>>8), byte(e[2]>>16), byte(e[2]>>24))
	}
	return list
}()

func TestAccessListsAndAttributesStay(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	const access = "system.posix_acl_access"
	schema, routing := s.path(staleLine, "SCHEMA.md"), s.path(staleLine, routingPath)
	if unix.Setxattr(schema, access, accessList, 0) != nil || unix.Setxattr(schema, "user.note", []byte("mine"), 0) != nil {
		t.Skip("this file system has no access lists")
	}
	must(t, unix.Setxattr(s.path(staleLine, "agents/admin"), "system.posix_acl_default", accessList, 0))
	s.ok(reconcileAll()...)
	attribute := func(path, name string) string {
		value := make([]byte, 256)
		n, _ := unix.Getxattr(path, name, value)
		return string(value[:max(n, 0)])
	}
	if attribute(schema, access) != string(accessList) || attribute(schema, "user.note") != "mine" {
		t.Error("SCHEMA.md lost an attribute")
	}
	if strings.Contains(s.read(staleLine, routingPath), "copywriter") || attribute(routing, access) != "" {
		t.Error("AGENTS.md was not written, or gained its folder's access list")
	}
}
