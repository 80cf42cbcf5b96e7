package plugin

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// The limits on all the plugins of one platform. Folders are counted apart from files, up to the same number.
const (
	MaxBytes = 512 << 20
	MaxFiles = 100_000
)

const cureCopy = "copy the plugin again, whole"

// ErrTooLarge is wrapped by the error of a platform that is over a limit.
var ErrTooLarge = errors.New("the plugins are too large")

// Budget counts what the plugins of one platform weigh. The zero value has counted nothing.
type Budget struct {
	bytes          int64
	files, folders int
}

// spend returns the limit that an entry breaks, or "".
func (b *Budget) spend(e Entry) string {
	b.bytes += e.Size
	if e.Kind == Folder {
		b.folders++
	} else {
		b.files++
	}
	switch {
	case b.bytes > MaxBytes:
		return fmt.Sprintf("%d MiB", MaxBytes>>20)
	case b.files > MaxFiles:
		return fmt.Sprintf("%d files", MaxFiles)
	case b.folders > MaxFiles:
		return fmt.Sprintf("%d folders", MaxFiles)
	}
	return ""
}

// List notes the names and sizes in a plugin's folder, and reads no file. It stops at the first
// name that it cannot list, or that is over the budget. Seal then completes the content.
func List(name, dir string, tree fs.FS, budget *Budget) (*Content, error) {
	c := &Content{Name: name, Dir: dir, tree: tree}
	err := c.walk(".", func(e Entry, _ fs.FileInfo) error {
		if path.Base(e.Path) == layout.GitDir {
			return fs.SkipDir
		}
		if limit := budget.spend(e); limit != "" {
			fault := c.fault(e.Path, "with it the platform's plugins are over the limit of "+limit,
				"leave out what agents do not need, or install it on the host")
			return tooLarge{fault}
		}
		c.Entries = append(c.Entries, e)
		return nil
	})
	slices.SortFunc(c.Entries, func(a, b Entry) int { return strings.Compare(a.Path, b.Path) })
	return c, err
}

type tooLarge struct{ error }

func (e tooLarge) Unwrap() []error { return []error{e.error, ErrTooLarge} }

// walk visits every name below a folder, and follows no link. Visit gets no FileInfo for a folder, and may return fs.SkipDir.
func (c *Content) walk(dir string, visit func(Entry, fs.FileInfo) error) error {
	children, err := fs.ReadDir(c.tree, dir)
	if err != nil {
		return fileio.Fault(c.Path(dir), "list", err)
	}
	for _, child := range children {
		e, info, err := c.describe(path.Join(dir, child.Name()), child)
		if err == nil {
			err = visit(e, info)
		}
		if err == nil && e.Kind == Folder {
			err = c.walk(e.Path, visit)
		}
		if err != nil && !errors.Is(err, fs.SkipDir) {
			return err
		}
	}
	return nil
}

func (c *Content) describe(name string, child fs.DirEntry) (Entry, fs.FileInfo, error) {
	e := Entry{Path: name}
	if !utf8.ValidString(name) {
		return e, nil, c.fault(name, "its name is not UTF-8", "rename it")
	}
	if child.IsDir() {
		e.Kind = Folder
		return e, nil, nil
	}
	info, err := child.Info()
	switch {
	case err != nil:
	case info.Mode().Type() == fs.ModeSymlink:
		e.Kind = Link
		e.Target, err = fs.ReadLink(c.tree, name)
	case !info.Mode().IsRegular():
		err = c.fault(name, "it is no file, folder or link", "remove it")
	case info.Mode()&0o111 != 0:
		e.Kind, e.Size = Executable, info.Size()
	default:
		e.Kind, e.Size = File, info.Size()
	}
	return e, info, fileio.Fault(c.Path(name), "read", err)
}

// Seal reads the files of listed content, and gives it its digest. It returns what no plugin may hold.
func (c *Content) Seal() (faults []error) {
	for i, e := range c.Entries {
		err := c.checkEntry(e)
		if err == nil && e.IsFile() {
			c.Entries[i].Sum, err = c.copyFile(io.Discard, e)
		}
		if err != nil {
			faults = append(faults, err)
		}
	}
	c.Digest = digestOf(c.listing())
	return faults
}

func (c *Content) checkEntry(e Entry) error {
	if e.Kind != Folder && isEnvFile(path.Base(e.Path)) {
		return c.fault(e.Path, "such a file holds secrets, and every agent can read a plugin",
			"move it out of the plugin, and give its variables to the command that starts the agent")
	}
	if e.Kind != Link {
		return nil
	}
	switch _, outcome := c.resolve(e.Path); outcome {
	case outside:
		return c.fault(e.Path, fmt.Sprintf("it is a link to %q, which is absolute or leads out of the plugin", e.Target),
			"put a copy in its place, or a relative link that stays inside")
	case nowhere:
		return c.fault(e.Path, fmt.Sprintf("it is a link to %q, which is not there", e.Target), "remove it, or "+cureCopy)
	}
	return nil
}

// isEnvFile takes .env and its variants, such as .env.local, but not the samples that repositories carry.
func isEnvFile(name string) bool {
	name = strings.ToLower(name)
	isSample := slices.Contains([]string{".example", ".sample", ".template", ".dist"}, path.Ext(name))
	return strings.HasPrefix(name+".", ".env.") && !isSample
}

var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// copyFile returns the sum of what it copied. It reads at most one byte more than the entry has.
func (c *Content) copyFile(to io.Writer, e Entry) (sum string, err error) {
	file, err := c.tree.Open(e.Path)
	if err != nil {
		return "", fileio.Fault(c.Path(e.Path), "read", err)
	}
	defer file.Close()
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	hash := sha256.New()
	size, err := io.CopyBuffer(io.MultiWriter(hash, to), io.LimitReader(file, e.Size+1), buffer[:])
	if err != nil {
		return "", fileio.Fault(c.Path(e.Path), "copy", err)
	}
	if size != e.Size {
		return "", c.changedMeanwhile(e)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}

func (c *Content) changedMeanwhile(e Entry) error {
	return c.fault(e.Path, "it changed while the platform was read", "run again when the copy of the platform has ended")
}
