//go:build linux

// Package floor has the system calls that a job over a root cannot do without.
// It makes them on all cores, and parses nothing.
package floor

import (
	"errors"
	"log"
	"os"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// What every pass needs of an account, beside its top level and its entry in the root.
var (
	passFiles = []string{
		"account.json", "SCHEMA.md", "agents/admin/AGENTS.md", "agents-disabled.json", ".git/info/exclude",
		".claude/settings.json", ".claude/settings.local.json", ".claude/sitedesk-bash", ".claude/sitedesk-access.json",
		".claude/sitedesk/release.json",
	}
	passFolders = []string{"specialists/agents", "specialists/agents-disabled"}
	// Of these it needs only the mode, or whether they are there.
	passModes = []string{".", "secrets", ".claude/sitedesk-sandbox", ".claude/sitedesk/conflicts.json"}
)

// Root is an open root.
type Root struct {
	FD    int
	names []string
}

// Open lists a root.
func Open(dir string) Root {
	entries, err := os.ReadDir(dir)
	Check(err)
	root := Root{}
	root.FD, err = unix.Open(dir, unix.O_RDONLY, 0)
	Check(err)
	for _, e := range entries {
		if e.Name()[0] != '.' {
			root.names = append(root.names, e.Name())
		}
	}
	return root
}

// Account is an open account.
type Account struct {
	FD   int
	root int
	name string
	buf  []byte // One read into it gets any of the generated files.
}

// Each visits every account.
func (r Root) Each(visit func(Account)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			buf := make([]byte, 128<<10)
			for i := next.Add(1); int(i) <= len(r.names); i = next.Add(1) {
				fd, err := unix.Openat(r.FD, r.names[i-1], unix.O_RDONLY, 0)
				Check(err)
				visit(Account{FD: fd, root: r.FD, name: r.names[i-1], buf: buf})
				Check(unix.Close(fd))
			}
		})
	}
	workers.Wait()
}

// ReadForPass reads what every pass needs, but for the files that the caller reads itself.
func (a Account) ReadForPass(except map[string]bool) {
	for _, file := range passFiles {
		if !except[file] {
			a.Read(file)
		}
	}
	read(a.root, ".sitedesk/access/"+a.name+"/entry.json", a.buf)
	for _, folder := range passFolders {
		if fd, found := open(a.FD, folder); found {
			list(fd, a.buf)
			Check(unix.Close(fd))
		}
	}
	list(a.FD, a.buf)
	for _, name := range passModes {
		var st unix.Stat_t
		exists(unix.Fstatat(a.FD, name, &st, 0))
	}
}

// Read returns a file's bytes, which last until the next call. An absent file has none.
func (a Account) Read(name string) []byte { return read(a.FD, name, a.buf) }

func read(dir int, name string, buf []byte) []byte {
	fd, found := open(dir, name)
	if !found {
		return nil
	}
	n, err := unix.Read(fd, buf)
	Check(err)
	Check(unix.Close(fd))
	return buf[:n]
}

func open(dir int, name string) (int, bool) {
	fd, err := unix.Openat(dir, name, unix.O_RDONLY, 0)
	return fd, exists(err)
}

func list(fd int, buf []byte) {
	for n := 1; n > 0; {
		var err error
		n, err = unix.Getdents(fd, buf)
		Check(err)
	}
}

func exists(err error) bool {
	if errors.Is(err, unix.ENOENT) {
		return false
	}
	Check(err)
	return true
}

// Check ends the program on an error.
func Check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
