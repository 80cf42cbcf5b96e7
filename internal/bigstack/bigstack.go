// Package bigstack grows the main goroutine's stack in one step when it is imported.
// Start-up and a guard call would otherwise double it twice more, and each time copy
// it, which takes a twentieth of the call. Having no imports, it runs before most libraries.
package bigstack

func init() { reserve(false) }

// reserve has a large frame, of which it touches nothing.
//
//go:noinline
func reserve(use bool) byte {
	if use {
		var room [20 << 10]byte
		return first(room[:])
	}
	return 0
}

//go:noinline
func first(b []byte) byte { return b[0] }
