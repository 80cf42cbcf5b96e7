package plugin

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// LockFile is an empty file in which one byte stands for each digest. Whoever uses a version has a read lock on
// its byte, and Drop takes a write lock. That needs the file open for writing, so no agent can hold up a start.
const LockFile = layout.PluginsDir + "/.lock"

// Hold keeps versions in the store until the file is closed, in every process that has inherited it.
// The file is nil if there is nothing to hold.
func (s Store) Hold(ctx context.Context, digests []string) (*os.File, error) {
	const longestDrop = time.Minute
	if len(digests) == 0 {
		return nil, nil
	}
	name := filepath.Join(s.Root, LockFile)
	locks, err := os.OpenFile(name, fileio.ReadFlags, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil // Drop takes nothing from such a store.
	}
	if err != nil {
		return nil, fileio.Fault(name, "open", err)
	}
	for _, digest := range digests {
		err := fileio.Await(ctx, longestDrop, func() error { return lock(locks, digest, unix.F_RDLCK) })
		if err != nil {
			locks.Close()
			return nil, fileio.Fault(name, "lock", err)
		}
	}
	return locks, nil
}

func lock(locks *os.File, digest string, kind int16) error {
	at, _ := strconv.ParseInt(digest[:15], 16, 64) // Fifteen hex digits always fit.
	return fileio.TryLockByte(int(locks.Fd()), at, kind)
}
