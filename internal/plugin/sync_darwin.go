package plugin

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// syncFileSystem waits for the disk once, where a sync of each file would wait thousands of times.
func syncFileSystem(dir *os.File) error { return errors.Join(unix.Sync(), dir.Sync()) }
