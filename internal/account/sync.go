package account

import (
	"os"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
)

// SyncGroup lets accounts that are written at the same time share their waits
// for the disk: one flush of the file system serves all who asked before it
// began. Where that is not possible, each file is synced by itself.
type SyncGroup struct {
	mu      sync.Mutex
	volumes map[uint64]*volume
}

// volume is one file system.
type volume struct {
	flush func(fd int) error
	// The kernel reports a write error once to each descriptor that was open
	// when it happened, and does not say whose data it was. So one descriptor
	// serves the whole run, and its first error fails every flush after it.
	fd       int
	failed   atomic.Pointer[error]
	flushing sync.Mutex
	mu       sync.Mutex // for next
	next     *batch     // those who wait for a flush to begin
}

// volume returns nil if files on this device must be synced one by one.
func (g *SyncGroup) volume(fd int, st *unix.Stat_t) *volume {
	if g == nil {
		return nil
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	device := uint64(st.Dev) //nolint:unconvert // 32 bits on macOS
	v, known := g.volumes[device]
	if !known {
		if flush := fileSystemSync(fd); flush != nil {
			if own, err := fileio.OpenAt(fd, ".", unix.O_DIRECTORY); err == nil {
				v = &volume{flush: flush, fd: own}
			}
		}
		if g.volumes == nil {
			g.volumes = map[uint64]*volume{}
		}
		g.volumes[device] = v
	}
	if v == nil || v.failed.Load() != nil {
		return nil
	}
	return v
}

// syncDir puts a directory on disk, with the group's next flush if it can. The group may be nil.
func (g *SyncGroup) syncDir(dir *os.File) error {
	var st unix.Stat_t
	if g != nil && unix.Fstat(int(dir.Fd()), &st) == nil {
		if v := g.volume(int(dir.Fd()), &st); v != nil {
			return v.sync()
		}
	}
	return dir.Sync()
}

// Close ends a group whose writers are done.
func (g *SyncGroup) Close() {
	for _, v := range g.volumes {
		if v != nil {
			_ = unix.Close(v.fd) // opened for reading
		}
	}
}

// batch is the writers that one flush serves.
type batch struct {
	size atomic.Int64
	done chan struct{}
}

// sync returns once all that the caller has written is on disk.
func (v *volume) sync() error {
	v.mu.Lock()
	first := v.next == nil
	if first {
		v.next = &batch{done: make(chan struct{})}
	}
	b := v.next
	b.size.Add(1)
	v.mu.Unlock()
	if first {
		v.serve(b)
	}
	<-b.done
	if err := v.failed.Load(); err != nil {
		return *err
	}
	return nil
}

// serve puts a flush off while more writers keep coming. Each flush writes the
// same directories and inode tables again, so few large ones cost less.
func (v *volume) serve(b *batch) {
	const enough, pause = 32, time.Millisecond
	defer close(b.done)
	v.flushing.Lock()
	defer v.flushing.Unlock()
	for before := int64(0); before < b.size.Load() && b.size.Load() < enough; time.Sleep(pause) {
		before = b.size.Load()
	}
	v.mu.Lock()
	v.next = nil
	v.mu.Unlock()
	if v.failed.Load() == nil {
		if err := v.flush(v.fd); err != nil {
			v.failed.Store(&err)
		}
	}
}
