package guard

import (
	"errors"
	"hash/fnv"
	"os"
	"path"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// A snapshot is this line and then each top-level name, all ended by NUL, and
// one more NUL. What follows is left from an older one: truncating a file would
// make ext4 write it to disk at once.
const snapshotFormat = "sitedesk-snapshot 1"

// Snapshot notes the account's top-level names before the command with this id.
func (g *Guard) Snapshot(id string) error {
	if g.own == nil {
		return nil
	}
	names, err := listNames(g.own.dir)
	if err != nil {
		return text.InFile(g.own.dir, err)
	}
	content := strings.Join(append([]string{snapshotFormat}, names...), "\x00") + "\x00\x00"
	err = errors.New("every temporary directory lies inside the account")
	for dir := range g.snapshotDirs {
		err = makePrivate(dir)
		if err == nil {
			err = writeFile(dir+"/"+g.snapshotName(id), content)
		}
		if err == nil {
			return nil
		}
		err = text.InFile(dir, err)
	}
	return err
}

// Claim reports whether this claimant is the one that asked first for a key. If
// that cannot be told, every claimant is. The sweep of the snapshots removes old claims.
func (g *Guard) Claim(key, claimant string) bool {
	for dir := range g.snapshotDirs {
		if makePrivate(dir) != nil {
			continue
		}
		// A link gets its name and its content in one step.
		claim := dir + "/" + g.snapshotName("claim\x00"+key)
		_ = os.Symlink(claimant, claim)
		first, err := os.Readlink(claim)
		return err != nil || first == claimant
	}
	return true
}

func (g *Guard) takeSnapshot(id string) []string {
	name := g.snapshotName(id)
	for dir := range g.snapshotDirs {
		if checkPrivate(dir) != nil {
			continue
		}
		content, err := fileio.ReadFile(dir + "/" + name)
		if err != nil {
			continue
		}
		_ = os.Remove(dir + "/" + name)    // the sweep gets what this misses
		if strings.HasSuffix(name, "00") { // The name is a hash in hex, so this is one call in 256.
			sweep(dir)
		}
		content, _, whole := strings.Cut(content, "\x00\x00")
		if names := strings.Split(content, "\x00"); whole && names[0] == snapshotFormat {
			return names[1:]
		}
	}
	return nil
}

// sweep removes the snapshots of commands that never reported back, as when
// the user refused them.
func sweep(dir string) {
	names, _ := listNames(dir)
	for _, name := range names {
		if info, err := os.Lstat(dir + "/" + name); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.Remove(dir + "/" + name)
		}
	}
}

func (g *Guard) snapshotName(id string) string {
	h := fnv.New64a()
	_, _ = h.Write([]byte(g.own.real + "\x00" + id))
	return strconv.FormatUint(h.Sum64(), 16)
}

// snapshotDirs yields the places for snapshots, best first, so that one full
// or missing directory does not stop every command.
func (g *Guard) snapshotDirs(yield func(string) bool) {
	for _, tmp := range [...]string{os.Getenv("TMPDIR"), "/tmp", "/var/tmp"} {
		if !path.IsAbs(tmp) {
			continue
		}
		tmp = g.disk.Real(tmp)
		if _, inside := Below(tmp, g.own.real); inside || g.home != nil && tmp == g.home.real {
			continue
		}
		if !yield(tmp + "/sitedesk-guard-" + strconv.Itoa(os.Geteuid())) {
			return
		}
	}
}

func makePrivate(dir string) error {
	if err := checkPrivate(dir); !absent(err) {
		return err
	}
	_ = os.Mkdir(dir, 0o700) // another call may make it first
	return checkPrivate(dir)
}

// checkPrivate checks that no other user can have put a link or a snapshot in dir.
func checkPrivate(dir string) error {
	var st syscall.Stat_t
	if err := syscall.Lstat(dir, &st); err != nil {
		return err
	}
	if st.Mode&syscall.S_IFMT != syscall.S_IFDIR || st.Mode&0o077 != 0 || int(st.Uid) != os.Geteuid() {
		return errors.New("it is not a directory that only this user can enter")
	}
	return nil
}

func writeFile(name, content string) error {
	// os.OpenFile would start the poller, which costs more than the write.
	fd, err := syscall.Open(name, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_NOFOLLOW|syscall.O_CLOEXEC, 0o600)
	if err != nil {
		return err
	}
	f := os.NewFile(uintptr(fd), name)
	_, err = f.WriteString(content)
	if err = errors.Join(err, f.Close()); err != nil {
		_ = os.Remove(name)
	}
	return err
}
