package cli

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"

	"github.com/google/renameio/v2"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// writeMetrics replaces a metrics file atomically with what render makes of its earlier text.
func writeMetrics(path string, render func(earlier string) string) error {
	dir, name, err := account.Locate(path)
	if err != nil {
		return err
	}
	path = filepath.Join(dir, name)
	earlier, err := fileio.ReadFile(path)
	if _, absent := os.Lstat(path); err != nil && absent == nil {
		return err
	}
	if err := writeReadable(path, render(earlier)); err != nil {
		if errno := syscall.Errno(0); errors.As(err, &errno) {
			err = errno // without the temporary file's name
		}
		return &text.Error{
			File:  path,
			Cause: "cannot write the metrics: " + err.Error(),
			Cure:  "check that its directory exists and may be written",
			Err:   err,
		}
	}
	return nil
}

// writeReadable sets the mode whatever the umask and the earlier file: a collector runs as another user.
func writeReadable(path, data string) error {
	beside := renameio.WithTempDir(filepath.Dir(path))
	file, err := renameio.NewPendingFile(path, beside, renameio.WithStaticPermissions(plan.FileMode))
	if err != nil {
		return err
	}
	defer file.Cleanup() //nolint:errcheck // it only removes a temporary file that is left
	if _, err := file.WriteString(data); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
