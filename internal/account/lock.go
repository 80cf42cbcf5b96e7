package account

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// ErrLocked is wrapped by the error for a lock that was not free in time.
var ErrLocked = errors.New("account locked")

// Lock takes the account's flock until Close, waiting at most timeout. It polls,
// because a blocked flock call can be neither timed out nor cancelled.
func (a *Dir) Lock(ctx context.Context, timeout time.Duration) error {
	const longestPause = 16 * time.Millisecond
	deadline := time.Now().Add(timeout)
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := fileio.Retry(func() error { return unix.Flock(a.fd, unix.LOCK_EX|unix.LOCK_NB) })
		if !errors.Is(err, unix.EWOULDBLOCK) {
			a.closed, a.format = nil, nil // the last holder may have changed both
			if err == nil {
				a.resetSeen()
			}
			return fileio.Fault(a.path, "lock", err)
		}
		left := time.Until(deadline)
		if left <= 0 {
			return &text.Error{
				File: a.path, Code: text.CodeLocked, Err: ErrLocked,
				Cause: fmt.Sprintf("another process still holds its lock after %v", timeout),
				Cure:  "run again when that has ended, or raise --lock-timeout",
			}
		}
		select {
		case <-ctx.Done():
			return &text.Error{File: a.path, Cause: "interrupted while waiting for its lock", Cure: "run again", Code: text.CodeInterrupted, Err: ctx.Err()}
		case <-time.After(min(left, pause/2+rand.N(pause))):
		}
	}
}
