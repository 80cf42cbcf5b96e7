//go:build !linux

package verify

import (
	"os/exec"
	"syscall"
)

// family is a command and the processes in its process group.
type family struct{ cmd *exec.Cmd }

func newFamily(cmd *exec.Cmd) *family {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	return &family{cmd}
}

func (f *family) run() error { return f.cmd.Run() }

// signal reports whether any member was there to get the signal.
func (f *family) signal(sig syscall.Signal) bool { return syscall.Kill(-f.cmd.Process.Pid, sig) == nil }
