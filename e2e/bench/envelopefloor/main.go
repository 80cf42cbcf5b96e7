// Command envelopefloor is the least that a hook can do: read its envelope and exit.
package main

import (
	"io"
	"os"
)

func main() {
	if _, err := io.ReadAll(os.Stdin); err != nil {
		os.Exit(2)
	}
}
