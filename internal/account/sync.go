package account

import (
	"sync"
	"sync/atomic"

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
	fd     int
	failed atomic.Pointer[error]
	mu     sync.Mutex   // held while a flush runs
	begun  atomic.Int64 // flushes so far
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

// Close ends a group whose writers are done.
func (g *SyncGroup) Close() {
	for _, v := range g.volumes {
		if v != nil {
			_ = unix.Close(v.fd) // opened for reading
		}
	}
}

// sync returns once all that the caller has written is on disk. A flush that
// began while the caller waited for its turn has done that already.
func (v *volume) sync() error {
	before := v.begun.Load()
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.begun.Load() == before && v.failed.Load() == nil {
		v.begun.Add(1)
		if err := v.flush(v.fd); err != nil {
			v.failed.Store(&err)
		}
	}
	if err := v.failed.Load(); err != nil {
		return *err
	}
	return nil
}
