package view

import (
	"strings"
	"testing"

	"github.com/charmbracelet/log"
)

func TestPlainLineIsWhatTheLoggerWouldWrite(t *testing.T) {
	joined := 0
	for c := range rune(256) {
		for _, value := range []string{string(c), "a" + string(c) + "b", " a b" + string(c)} {
			line, plain := plainLine("  [tag]", []any{"n", 1, "key", value})
			if !plain {
				continue
			}
			var want strings.Builder
			log.New(&want).Print("  [tag]", "n", 1, "key", value)
			joined++
			if line+"\n" != want.String() {
				t.Errorf("got %q, want %q", line, want.String())
			}
		}
	}
	if joined < 250 {
		t.Errorf("only %d lines were joined", joined)
	}
}
