package account

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Scratch is memory for glancing at one account after another, which leaves the
// collector almost no work. A plan made at a glance can show that there is
// nothing to do, and no more: its files have no modes, and its strings change
// with the next account.
type Scratch struct {
	memory [64 << 10]byte
	free   []byte
}

// Glance makes the account's reads use s, or with nil be ordinary again.
func (a *Dir) Glance(s *Scratch) {
	if a.scratch = s; s != nil {
		s.free = s.memory[:]
	}
}

// read takes a small file in one system call. It declines a FIFO, a socket, a
// directory, and whatever gives nothing or too much.
func (s *Scratch) read(fd int) (string, bool) {
	if s == nil {
		return "", false
	}
	n, err := unix.Pread(fd, s.free, 0)
	if err != nil || n == 0 || n == len(s.free) {
		return "", false
	}
	return s.cut(n), true
}

// copy is string(data), in s if there is room.
func (s *Scratch) copy(data []byte) string {
	if s == nil || len(data) > len(s.free) {
		return string(data)
	}
	return s.cut(copy(s.free, data))
}

func (s *Scratch) cut(n int) string {
	data := unsafe.String(&s.free[0], n)
	s.free = s.free[n:]
	return data
}
