package sandbox

import (
	"os"
	"path"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	_, ok := guard.Below(name, dir)
	return ok
}

func withinAny(name string, dirs []string) bool {
	for _, dir := range dirs {
		if within(name, dir) {
			return true
		}
	}
	return false
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

// isAccount takes no folder with a dot-name for one.
func isAccount(dir string) bool { return path.Base(dir)[0] != '.' && HasAccountFiles(dir) }

// HasAccountFiles reports whether a directory holds the files of an account, whatever its name.
func HasAccountFiles(dir string) bool {
	return layout.IsAccount(func(name string) bool { return exists(dir + "/" + name) })
}

func hardLinked(info os.FileInfo) bool {
	st, ok := info.Sys().(*syscall.Stat_t)
	return ok && st.Nlink > 1
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}

// namesIn returns up to limit paths in a directory, or all for 0, and none if it cannot be listed.
func namesIn(dir string, limit int) []string {
	f, err := os.Open(dir)
	if err != nil {
		return nil
	}
	defer f.Close()
	names, _ := f.Readdirnames(limit)
	for i, name := range names {
		names[i] = path.Join(dir, name)
	}
	return names
}

func readUnsorted(dir string) ([]os.DirEntry, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadDir(0)
}
