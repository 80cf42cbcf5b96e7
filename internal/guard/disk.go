package guard

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
)

// Disk resolves absolute paths that need not exist, asking the kernel once for each name.
type Disk struct {
	seen map[string]probed
}

type probed struct {
	exists bool
	link   string
}

const (
	maxLinks = 40 // past this the kernel refuses the write itself
	maxPath  = 4096
)

// probe looks at a name without following it. One readlink tells all three cases apart.
func (d *Disk) probe(name string) probed {
	e, ok := d.seen[name]
	if ok || strings.IndexByte(name, 0) >= 0 {
		return e
	}
	link, err := os.Readlink(name)
	errno, _ := errors.AsType[syscall.Errno](err)
	e = probed{exists: err == nil || errno == syscall.EINVAL, link: link}
	if d.seen == nil {
		d.seen = map[string]probed{}
	}
	d.seen[name] = e
	return e
}

// resolve follows the links in an absolute path as the kernel would, dangling
// ones too. It calls passing with what the path has become after each link.
func (d *Disk) resolve(name string, followLast bool, passing func(string)) (resolved string, exists bool) {
	at := make([]byte, 0, len(name)) // a string would take quadratic time on a huge path
	missing := 0                     // how many of at's last segments do not exist
	for links, rest := 0, name; rest != ""; {
		segment, after, more := strings.Cut(rest, "/")
		rest = after
		switch segment {
		case "", ".":
			continue
		case "..":
			at, missing = parent(at), max(missing-1, 0)
			continue
		}
		at = append(append(at, '/'), segment...)
		if missing > 0 {
			missing++
			continue
		}
		switch e := d.probe(string(at)); {
		case !e.exists:
			missing = 1
		case e.link != "" && (more || followLast) && links < maxLinks:
			links++
			at = parent(at)
			if e.link[0] == '/' {
				at = at[:0]
			}
			rest = e.link
			if more {
				rest += "/" + after
			}
			if passing != nil {
				passing(path.Clean(string(at) + "/" + rest))
			}
		}
	}
	if len(at) == 0 {
		return "/", true
	}
	return string(at), missing == 0
}

func parent(at []byte) []byte { return at[:max(bytes.LastIndexByte(at, '/'), 0)] }

// Real is the path with its links resolved, dangling ones too.
func (d *Disk) Real(name string) string {
	resolved, _ := d.resolve(name, true, nil)
	return resolved
}

// Follow is Real, and also gives what the path was before each of its links.
func (d *Disk) Follow(name string) (resolved string, before []string) {
	resolved, _ = d.resolve(name, true, func(next string) { before, name = append(before, name), next })
	return resolved, before
}

// has reports whether a name is there, if only as a dangling link.
func (d *Disk) has(name string) bool {
	_, exists := d.resolve(name, false, nil)
	return exists
}

// spellings returns a path as written, once cleaned, and then each path that
// its links turn it into.
func (d *Disk) spellings(name string, followLast bool) []string {
	clean := path.Clean(name)
	names := []string{clean}
	add := func(s string) {
		if !slices.Contains(names, s) {
			names = append(names, s)
		}
	}
	resolved, _ := d.resolve(clean, followLast, add)
	add(resolved)
	if clean != name {
		// Node cleans a path before it opens it. A shell does not, and there
		// "link/.." and "link/" go through the link.
		resolved, _ = d.resolve(name, followLast, nil)
		add(resolved)
	}
	return names
}

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }

// findEntry returns the first path in dir that matches, and lists no further.
func findEntry(dir string, match func(name string, kind fs.FileMode) bool) (string, error) {
	folder, err := os.OpenFile(dir, fileio.ReadFlags|unix.O_DIRECTORY, 0)
	if absent(err) || errors.Is(err, fs.ErrPermission) {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer folder.Close()
	for {
		entries, err := folder.ReadDir(16)
		for _, entry := range entries {
			if name := path.Join(dir, entry.Name()); match(name, entry.Type()) {
				return name, nil
			}
		}
		if errors.Is(err, io.EOF) {
			return "", nil
		}
		if err != nil {
			return "", err
		}
	}
}

// listNames lists a directory in order.
func listNames(dir string) (names []string, err error) {
	fd, err := fileio.OpenAt(unix.AT_FDCWD, dir, unix.O_DIRECTORY)
	if err != nil {
		return nil, err
	}
	defer unix.Close(fd)
	var buf [2 << 10]byte
	for {
		var n int
		err := fileio.Retry(func() (err error) {
			n, err = unix.ReadDirent(fd, buf[:])
			return err
		})
		if n <= 0 {
			slices.Sort(names)
			return names, err
		}
		_, _, names = unix.ParseDirent(buf[:n], -1, names)
	}
}
