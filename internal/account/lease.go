package account

import (
	"context"
	"errors"
	"path"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// A file's owner can take a lease on it, even without the right to write it, and every
// open then fails until the kernel ends the lease. So that an agent cannot stop a disable,
// a suspension or a deny row that way, their files are waited for. Any other fails by name.
var awaitedFiles = [...]string{
	layout.AccountFile, layout.SchemaFile, layout.StoreFile, access.ClaimFile,
	state.FormatFile, state.ReleaseFile, state.TextStoreFile,
}

// leaseTimeout is longer than the 45 seconds after which Linux ends a lease by default.
const leaseTimeout = time.Minute

// leases is what a Dir knows of leases on awaitedFiles.
type leases struct {
	met, broken bool
	keptOpen    []int
}

func (l *leases) note(name string, readErr error) {
	l.met = l.met || errors.Is(readErr, unix.EWOULDBLOCK) && slices.Contains(awaitedFiles[:], name)
}

func (l *leases) close() {
	for _, fd := range l.keptOpen {
		_ = unix.Close(fd) // opened for reading
	}
	l.keptOpen = nil
}

// MetLease reports whether a read has failed on a lease that BreakLeases has yet to wait for.
func (a *Dir) MetLease() bool { return a.leases.met && !a.leases.broken }

// BreakLeases waits for all those files at once. It keeps them open until Close, since nobody
// gets a lease on a file that another process has open. One that it cannot get fails the next read.
func (a *Dir) BreakLeases(ctx context.Context) {
	a.leases.broken = true
	ctx, cancel := context.WithTimeout(ctx, leaseTimeout)
	defer cancel()
	opened, waiting := make(chan int), 0
	for _, name := range awaitedFiles {
		if a.openOnceFree(ctx, name, opened) == nil {
			waiting++
		}
	}
	for range waiting {
		select {
		case fd := <-opened:
			if fd >= 0 {
				a.leases.keptOpen = append(a.leases.keptOpen, fd)
			}
		case <-ctx.Done():
			return
		}
	}
}

// openOnceFree starts an open that blocks, and sends its descriptor, or -1. It does
// not poll: between two tries, the holder could take a new lease.
func (a *Dir) openOnceFree(ctx context.Context, name string, opened chan<- int) error {
	to, err := a.resolve(name)
	if err == nil && to.outside {
		err = plan.ErrLink
	}
	if err != nil {
		return err
	}
	dir, err := fileio.OpenBeneath(a.fd, path.Dir(to.path), unix.O_DIRECTORY)
	if err != nil {
		return err
	}
	go func() {
		defer unix.Close(dir)
		fd := -1
		_ = fileio.Retry(func() (err error) {
			fd, err = unix.Openat(dir, path.Base(to.path), fileio.ReadFlags&^unix.O_NONBLOCK|unix.O_NOFOLLOW, 0)
			return err
		})
		select {
		case opened <- fd:
		case <-ctx.Done():
			_ = unix.Close(fd) // opened for reading
		}
	}()
	return nil
}
