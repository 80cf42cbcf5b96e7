package fileio

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"golang.org/x/sys/unix"
)

// Lock takes an exclusive flock. It returns unix.EWOULDBLOCK if that is not free
// in time. It polls, because a blocked flock call can be neither timed out nor cancelled.
func Lock(ctx context.Context, fd int, timeout time.Duration) error {
	const longestPause = 16 * time.Millisecond
	deadline := time.Now().Add(timeout)
	for pause := time.Millisecond; ; pause = min(2*pause, longestPause) {
		err := Retry(func() error { return unix.Flock(fd, unix.LOCK_EX|unix.LOCK_NB) })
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
