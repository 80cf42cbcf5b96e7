//go:build !linux

package boundary

import "syscall"

// Boundary cannot be made on this system.
type Boundary struct{ SeesProcesses bool }

// Inside cannot be entered on this system.
type Inside struct{ Program string }

// Probe returns an UnavailableError.
func Probe() error { return &UnavailableError{"only Linux has namespaces"} }

// Open returns a Boundary that is never ready.
func Open(User) *Boundary { return new(Boundary) }

// Ready returns an UnavailableError.
func (*Boundary) Ready() error { return Probe() }

// Close does nothing.
func (*Boundary) Close() {}

// Run must not be called.
func (*Boundary) Run(Command) syscall.WaitStatus { panic(Probe()) }

// Enter returns an UnavailableError.
func Enter() (*Inside, error) { return nil, Probe() }

// Run returns an UnavailableError.
func (*Inside) Run(string, []string) error { return Probe() }

// HasScopes reports false.
func HasScopes() bool { return false }

// Confine only changes the user.
func Confine(user User, _ Sandbox) error { return Become(user) }

func setUID(uid int) error { return syscall.Seteuid(uid) }
