package account

import (
	"errors"
	"sync"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"
)

func TestFlushBeginsAfterEachWritersData(t *testing.T) {
	var written, flushed atomic.Int64
	v := &volume{flush: func(int) error {
		flushed.Store(written.Load())
		return nil
	}}
	var writers sync.WaitGroup
	for range 32 {
		writers.Go(func() {
			for range 200 {
				if mine := written.Add(1); v.sync() != nil || flushed.Load() < mine {
					t.Errorf("write %d was not flushed", mine)
				}
			}
		})
	}
	writers.Wait()
}

func TestFailedFlushIsNotForgotten(t *testing.T) {
	results := []error{unix.EIO, nil}
	v := &volume{flush: func(int) (err error) {
		err, results = results[0], results[1:]
		return err
	}}
	group := SyncGroup{volumes: map[uint64]*volume{0: v}}
	if first, second := v.sync(), v.sync(); !errors.Is(first, unix.EIO) || !errors.Is(second, unix.EIO) {
		t.Errorf("%v, then %v", first, second)
	}
	if group.volume(-1, new(unix.Stat_t)) != nil {
		t.Error("later writers do not sync their own files")
	}
}
