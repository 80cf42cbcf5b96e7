package account

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// ErrLocked is wrapped by the error for a lock that was not free in time.
var ErrLocked = errors.New("account locked")

// Lock takes the account's flock until Close, waiting at most timeout.
func (a *Dir) Lock(ctx context.Context, timeout time.Duration) error {
	switch err := fileio.Lock(ctx, a.fd, timeout); {
	case err == nil:
		a.closed, a.format = nil, nil // the last holder may have changed both
		a.resetSeen()
		return nil
	case errors.Is(err, unix.EWOULDBLOCK):
		return &text.Error{
			File: a.path, Code: text.CodeLocked, Err: ErrLocked,
			Cause: fmt.Sprintf("another process still holds its lock after %v", timeout),
			Cure:  "run again when that has ended, or raise --lock-timeout",
		}
	case errors.Is(err, ctx.Err()):
		return &text.Error{
			File:  a.path,
			Cause: "interrupted while waiting for its lock",
			Cure:  "run again",
			Code:  text.CodeInterrupted,
			Err:   err,
		}
	default:
		return fileio.Fault(a.path, "lock", err)
	}
}
