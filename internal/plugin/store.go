package plugin

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Store is a root's plugins. Each version lies in DIGEST/NAME, since Claude Code names a plugin after its
// folder, and DIGEST/.listing says what that must hold.
type Store struct {
	Root string // absolute
}

const listingFile = ".listing"

// stamp is the time of every stored file. A write changes it, so a quick check need not read the bytes.
// It is not 1970, because a zip file cannot hold a time before 1980.
var stamp = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Dir is the folder that holds all stored plugins.
func (s Store) Dir() string { return filepath.Join(s.Root, layout.PluginsDir) }

// Check says how closely Open looks at a stored plugin.
type Check bool

// The checks. Both compare every name, size, executable bit and link.
const (
	Quick    Check = false // reads only the files whose time has changed
	Thorough Check = true  // reads every byte
)

// Open returns a stored plugin, or an error that says how it is missing or damaged.
func (s Store) Open(name, digest string, check Check) (*Content, error) {
	dir := filepath.Join(s.Dir(), digest, name)
	c := &Content{Name: name, Dir: dir, Digest: digest, tree: os.DirFS(dir)}
	err := c.readListing()
	if err == nil {
		err = c.compare(check)
	}
	if err == nil {
		return c, nil
	}
	fault, _ := errors.AsType[*text.Error](text.InFile(dir, err))
	if errors.Is(err, fs.ErrPermission) {
		return nil, fault
	}
	return nil, &text.Error{
		File:  fault.File,
		Cause: fmt.Sprintf("the stored plugin %q is not whole: %s", name, fault.Cause),
		Cure:  "upgrade with that release's --platform stores it again",
		Code:  text.CodeDamagedState,
	}
}

func (c *Content) readListing() error {
	name := filepath.Join(filepath.Dir(c.Dir), listingFile)
	raw, err := os.ReadFile(name)
	if errors.Is(err, fs.ErrNotExist) {
		return &text.Error{File: c.Dir, Cause: "it is not in the store"}
	}
	if err != nil {
		return fileio.Fault(name, "read", err)
	}
	var stored listing
	if digestOf(raw) != c.Digest || json.Unmarshal(raw, &stored) != nil {
		return &text.Error{File: name, Cause: "its list of files has changed"}
	}
	c.Entries = stored.Entries
	return nil
}

// compare returns the first difference between the files and the listing.
func (c *Content) compare(check Check) error {
	seen := make([]bool, len(c.Entries))
	err := c.walk(".", func(actual Entry, info fs.FileInfo) error {
		at, listed := c.search(actual.Path)
		switch {
		case !listed && path.Base(actual.Path) == "__pycache__": // Python writes it wherever a hook's user may.
			return fs.SkipDir
		case !listed:
			return c.fault(actual.Path, "this was added", "")
		}
		seen[at] = true
		wanted := c.Entries[at]
		actual.Sum = wanted.Sum
		if actual == wanted && wanted.IsFile() && (check == Thorough || !info.ModTime().Equal(stamp)) {
			var err error
			if actual.Sum, err = c.copyFile(io.Discard, wanted); err != nil {
				return err
			}
		}
		if actual != wanted {
			return c.fault(actual.Path, "this has changed", "")
		}
		return nil
	})
	for at, isThere := range seen {
		if err == nil && !isThere {
			err = c.fault(c.Entries[at].Path, "this is missing", "")
		}
	}
	return err
}
