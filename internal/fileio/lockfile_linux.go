package fileio

import "golang.org/x/sys/unix"

// These locks belong to an open file and not to a process, so goroutines exclude one another too.
const (
	setOpenFileLock = unix.F_OFD_SETLK
	getOpenFileLock = unix.F_OFD_GETLK
)
