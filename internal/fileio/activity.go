package fileio

import (
	"math/rand/v2"

	"golang.org/x/sys/unix"
)

// Activity is work in a root that other runs take into account. Announcing it excludes nobody.
type Activity int64

// The activities. Each has a range of the lock file above rootRange.
const (
	RollingBack Activity = iota + 1
	Provisioning
)

func (a Activity) bytes() byteRange { return byteRange{int64(a) * rootRange.length, rootRange.length} }

// Announce shows an activity to other runs until Close, or until the process dies. The file may be nil.
func (f *LockFile) Announce(a Activity) {
	if f != nil {
		// The lock fails only if another run has drawn the same byte, and so announces the same.
		_ = f.tryLock(byteRange{a.bytes().start + rand.N(a.bytes().length), 1})
	}
}

// IsAnnounced reports whether another run has announced an activity. The file may be nil.
func (f *LockFile) IsAnnounced(a Activity) bool {
	if f == nil {
		return false
	}
	lock := unix.Flock_t{Type: unix.F_RDLCK, Start: a.bytes().start, Len: a.bytes().length}
	err := unix.FcntlFlock(uintptr(f.fd), getOpenFileLock, &lock)
	return err == nil && lock.Type != unix.F_UNLCK
}
