package guard

import (
	"errors"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
	"unsafe"
)

// disk resolves paths that need not exist, asking the kernel once for each name.
type disk struct {
	seen map[string]entry
}

type entry struct {
	exists bool
	link   string
}

const (
	maxLinks = 40 // past this the kernel refuses the write itself
	maxPath  = 4096
)

// probe looks at a name without following it. One readlink tells all three cases apart.
func (d *disk) probe(name string) entry {
	e, ok := d.seen[name]
	if ok || strings.IndexByte(name, 0) >= 0 {
		return e
	}
	var small [128]byte
	buf := small[:]
	n, err := syscall.Readlink(name, buf)
	if n == len(buf) {
		buf = make([]byte, maxPath)
		n, err = syscall.Readlink(name, buf)
	}
	if err == nil {
		e.link = string(buf[:n])
	}
	e.exists = err == nil || errors.Is(err, syscall.EINVAL)
	if d.seen == nil {
		d.seen = map[string]entry{}
	}
	d.seen[name] = e
	return e
}

// resolve follows the links in an absolute path as the kernel would, dangling
// ones too. It calls passing with what the path has become after each link.
func (d *disk) resolve(name string, followLast bool, passing func(string)) (resolved string, exists bool) {
	at := make([]byte, 0, len(name))
	missing := 0 // how many of at's last segments do not exist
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
			if at = parent(at); e.link[0] == '/' {
				at = at[:0]
			}
			if rest = e.link; more {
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

func parent(at []byte) []byte {
	i := len(at) - 1
	for i > 0 && at[i] != '/' {
		i--
	}
	return at[:max(i, 0)]
}

func (d *disk) real(name string) string {
	resolved, _ := d.resolve(name, true, nil)
	return resolved
}

// has reports whether a name is there, if only as a dangling link.
func (d *disk) has(name string) bool {
	_, exists := d.resolve(name, false, nil)
	return exists
}

// spellings returns a path as written, once cleaned, and then each path that
// its links turn it into.
func (d *disk) spellings(name string, followLast bool) []string {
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

// maxFile is the limit for a managed file.
const maxFile = 8 << 20

var (
	errNotRegular = errors.New("it is not a regular file")
	errTooLarge   = errors.New("it is larger than the limit of 8 MiB")
)

// readFile reads a regular file, and never waits on a FIFO. It keeps clear of
// os.File, whose first use sets up the poller.
func readFile(name string) (string, error) {
	fd, err := syscall.Open(name, syscall.O_RDONLY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0)
	if err != nil {
		return "", err
	}
	defer func() { _ = syscall.Close(fd) }()
	var st syscall.Stat_t
	switch err := syscall.Fstat(fd, &st); {
	case err != nil:
		return "", err
	case st.Mode&syscall.S_IFMT != syscall.S_IFREG:
		return "", errNotRegular
	}
	return ReadAll(fd, int(st.Size), maxFile, errTooLarge)
}

// ReadAll reads a descriptor to its end, and fails with tooLarge past limit.
func ReadAll(fd, expected, limit int, tooLarge error) (string, error) {
	if expected > limit {
		return "", tooLarge
	}
	buf := make([]byte, 0, expected+1)
	for {
		if len(buf) == cap(buf) {
			buf = slices.Grow(buf, min(max(3*len(buf), 64<<10), limit+1-len(buf)))
		}
		n, err := syscall.Read(fd, buf[len(buf):cap(buf)])
		switch {
		case errors.Is(err, syscall.EINTR):
		case errors.Is(err, syscall.EAGAIN):
			// The harness left its pipe non-blocking.
			if err := syscall.SetNonblock(fd, false); err != nil {
				return "", err
			}
		case err != nil:
			return "", err
		case n == 0:
			return unsafe.String(unsafe.SliceData(buf), len(buf)), nil
		case len(buf)+n > limit:
			return "", tooLarge
		default:
			buf = buf[:len(buf)+n]
		}
	}
}

func absent(err error) bool { return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) }
