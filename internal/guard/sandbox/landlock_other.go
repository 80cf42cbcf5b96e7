//go:build !linux

package sandbox

import (
	"errors"
	"runtime"
	"syscall"
	"time"
)

func landlockABI() (abi int, cause string) {
	return 0, "it needs Linux's Landlock, and this is " + runtime.GOOS
}

func (*Rules) confineThread() error { return errors.ErrUnsupported }

func (*Rules) makeFolders() {}

func makeFolder(string, uint32) error { return errors.ErrUnsupported }

func childAttr() *syscall.SysProcAttr { return nil }

func processStart(int) (at time.Time, id string, ok bool) { return at, "", false }
