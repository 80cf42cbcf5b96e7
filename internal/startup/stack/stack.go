// Package stack grows the main goroutine's stack in one step. Otherwise it
// doubles again and again during start-up, and each time the runtime reads the
// tables of every function under way from parts of the binary not yet paged in.
// It imports nothing, so it is initialised first.
package stack

var size = 40 << 10

func init() { reserve(size) }

// reserve has a large frame, but touches it only if it is given another size.
//
//go:noinline
func reserve(n int) byte {
	if n == size {
		return 0
	}
	var frame [40 << 10]byte
	frame[n/2] = 1
	return frame[n]
}
