package templates

import (
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
)

// dirFS reads through one open directory, so that a link to the platform that
// is swapped meanwhile cannot mix two of them. Unlike os.Root, it follows links
// that lead elsewhere: a platform is the operator's own.
type dirFS struct{ *os.File }

// openDir names the directory by its path with links resolved.
func openDir(dir string) (dirFS, error) {
	resolved, err := filepath.EvalSymlinks(dir)
	var f *os.File
	if err == nil {
		f, err = os.OpenFile(resolved, os.O_RDONLY|unix.O_DIRECTORY, 0)
	}
	return dirFS{f}, err
}

// Open implements fs.FS.
func (d dirFS) Open(name string) (fs.File, error) {
	fd, err := fileio.OpenAt(int(d.Fd()), name, 0)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return os.NewFile(uintptr(fd), filepath.Join(d.Name(), name)), nil
}

// ReadFile implements fs.ReadFileFS, within the limit on a managed file.
func (d dirFS) ReadFile(name string) ([]byte, error) {
	fd, err := fileio.OpenAt(int(d.Fd()), name, 0)
	if err != nil {
		return nil, fileio.Fault(name, "read", err)
	}
	defer unix.Close(fd)
	data, _, err := fileio.ReadRegular(fd, name, fileio.MaxFile)
	return []byte(data), err
}
