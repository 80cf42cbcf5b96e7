package plugin

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// syncFileSystem waits for the disk once, where a sync of each file would wait thousands of times.
func syncFileSystem(dir *os.File) error {
	if err := unix.Syncfs(int(dir.Fd())); errors.Is(err, unix.ENOSYS) || errors.Is(err, unix.EPERM) {
		unix.Sync() // The kernel lacks the call, or a filter forbids it.
	} else if err != nil {
		return err
	}
	return dir.Sync()
}
