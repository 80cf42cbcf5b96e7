//go:build !linux

package relay

import "syscall"

// group can tell only the keyboard's signals from those for this process.
type group struct{}

func watchGroup() group { return group{} }

func (group) received(sig syscall.Signal) bool { return fromKeyboard(sig) }

func (group) stop() {}
