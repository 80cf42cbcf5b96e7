package launch

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/google/renameio/v2"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
)

// All starts in an account share the private home. So a link there leads to a second link, its pointer, which
// lies among the folders and names the hand-over's file. Each isolated start has pointers of its own.

// pointer is the absolute path of a link's pointer.
func (f *folders) pointer(link handover.HomeLink) string {
	return path.Join(f.dir, cmp.Or(link.Harness, "home")+"-"+path.Base(link.Name))
}

// link changes the private home, which only its owner's process does.
func (f *folders) link(targets map[handover.HomeLink]string) error {
	for link, target := range targets {
		pointer := f.pointer(link)
		if target == "" {
			// The link in the home stays for the other starts, and leads nowhere for this one.
			if err := os.Remove(pointer); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return fileio.Fault(pointer, "remove", err)
			}
			continue
		}
		if err := setLink(pointer, target); err != nil {
			return fileio.Fault(pointer, "link", err)
		}
		if err := setLink(link.Path(), pointer); err != nil {
			return fileio.Fault(link.Path(), "link", err)
		}
	}
	return nil
}

// setLink replaces a link at once, since a running harness may read it.
func setLink(name, target string) error {
	if present, _ := os.Readlink(name); present == target {
		return nil
	}
	if err := os.MkdirAll(path.Dir(name), 0o700); err != nil {
		return err
	}
	return renameio.Symlink(target, name)
}

// unlink removes this tool's links from the home, and their pointers. What is left is removed by a later start.
func (f *folders) unlink() {
	for _, link := range harness.HomeLinks() {
		if target, _ := os.Readlink(link.Path()); strings.HasPrefix(target, f.dir+"/") {
			_ = os.Remove(link.Path())
		}
		_ = f.Remove(path.Base(f.pointer(link)))
	}
}

// isLinked reports whether a pointer leads into the folder of this digest.
func (f *folders) isLinked(digest string) bool {
	return slices.ContainsFunc(harness.HomeLinks(), func(link handover.HomeLink) bool {
		target, _ := os.Readlink(f.pointer(link))
		return strings.HasPrefix(target, path.Join(f.dir, digest)+"/")
	})
}
