package fileio

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"golang.org/x/sys/unix"
)

// Lock takes an exclusive flock. It returns unix.EWOULDBLOCK if that is not free in time.
func Lock(ctx context.Context, fd int, timeout time.Duration) error {
	return Await(ctx, timeout, func() error {
		return Retry(func() error { return unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB) })
	})
}

// Await repeats try while it returns unix.EWOULDBLOCK, for at most timeout. Locks
// are polled, because a blocked call can be neither timed out nor cancelled.
func Await(ctx context.Context, timeout time.Duration, try func() error) error {
	const longestPause = 16 * time.Millisecond
	deadline := time.Now().Add(timeout)
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := try()
		if !errors.Is(err, unix.EWOULDBLOCK) {
			return err
		}
		left := time.Until(deadline)
		if left <= 0 {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(min(left, pause/2+rand.N(pause))):
		}
	}
}
