package fleet

import (
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// OwnsProcess lets a run tune the Go runtime. Only the command sets it: a program
// that uses the public packages keeps its own settings.
var OwnsProcess atomic.Bool

// cores is how many threads can run at once. It is first asked before prepareForWriters.
var cores = sync.OnceValue(func() int { return runtime.GOMAXPROCS(0) })

// ballast is never touched, so it takes no memory itself, and lets that much more garbage
// gather between collections. A higher GOGC would multiply the cost of a huge file too.
var ballast = sync.OnceValue(func() []byte { return make([]byte, 16<<20) })

func prepareForAccounts() {
	if OwnsProcess.Load() {
		ballast()
	}
}

// prepareForWriters takes away two waits that many writers would cause.
func prepareForWriters(writers int) {
	// Linux doubles the table of descriptors as it fills, and each time stops every
	// open call for some milliseconds. One high number grows it in one step.
	if fd, err := unix.FcntlInt(uintptr(unix.Stderr), unix.F_DUPFD_CLOEXEC, writers*filesPerWriter/2); err == nil {
		_ = unix.Close(fd) // a copy
	}
	// A goroutine keeps its turn during a short wait for the disk, so on a small
	// machine a few of them would leave every core idle.
	const fewest = 6
	if OwnsProcess.Load() && writers > 1 && cores() < fewest {
		runtime.GOMAXPROCS(fewest)
	}
}

// withinFileLimit lowers a count to what the limit on open files allows, at so many each.
func withinFileLimit(count, filesEach uint64) int {
	var files unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &files) == nil {
		count = max(min(count, files.Cur/filesEach), 1)
	}
	return int(count)
}
