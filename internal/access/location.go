package access

import (
	"os"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

const (
	// RecordDir is the record, from the root.
	RecordDir = layout.SharedDir + "/" + recordName

	recordName = "access"
	entryFile  = "entry.json"
	// linkedName is a folder beside the record. For an account that lies here and is
	// linked into a root elsewhere, it has a link to the account's name in that root.
	// A process knows only the real path of its working directory, and must find the same entry.
	linkedName = "linked"
)

// Location is where an account's entry is kept.
type Location struct {
	Root, Name string
	// BackLink leads from beside the real directory of a linked account to Root/Name. It is "" for other accounts.
	BackLink string
}

// Locate finds the root and the name of the account at an absolute directory.
// All paths to one account lead to one entry.
func Locate(dir string) Location {
	dir = filepath.Clean(dir)
	realDir := dir
	if _, err := os.Readlink(dir); err == nil {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			realDir = resolved
		}
	}
	backLink := filepath.Join(filepath.Dir(realDir), layout.SharedDir, linkedName, filepath.Base(realDir))
	if named, err := os.Readlink(backLink); err == nil && fileio.SameFile(named, realDir) {
		return Location{Root: filepath.Dir(named), Name: filepath.Base(named), BackLink: backLink}
	}
	root := filepath.Dir(dir)
	switch {
	case realDir == dir || fileio.SameFile(root, filepath.Dir(realDir)):
		return Location{Root: root, Name: filepath.Base(realDir)}
	case HasRecord(filepath.Dir(realDir)):
		// The link is a shortcut to an account that has a root of its own.
		return Location{Root: filepath.Dir(realDir), Name: filepath.Base(realDir)}
	}
	return Location{Root: root, Name: filepath.Base(dir), BackLink: backLink}
}

// Dir is the account's directory, by its name in the root.
func (l Location) Dir() string { return filepath.Join(l.Root, l.Name) }

// EntryDir is the folder that holds the account's entry and nothing of another account.
func (l Location) EntryDir() string { return filepath.Join(l.Root, RecordDir, l.Name) }
