// Package hook reads each harness's tool calls, asks the guard, and answers in the harness's terms.
package hook

import (
	"errors"
	"strconv"
	"strings"
)

// The harnesses.
const (
	Claude   = "claude"
	Codex    = "codex"
	OpenCode = "opencode"
	Pi       = "pi"
)

// CheckHarness rejects any other name.
func CheckHarness(name string) error {
	if name == Claude || name == Codex || name == OpenCode || name == Pi {
		return nil
	}
	return errors.New("there is no harness " + strconv.Quote(name) + "; use claude, codex, opencode or pi")
}

// Hook is one call of the guard by a harness.
type Hook struct {
	Harness string
	Account string // may be empty
	After   bool   // the shell command has run
}

// Parse reads the arguments of a hook's command, from "guard" on. It knows
// only the forms that hooks use, and leaves the rest to the full command line.
func Parse(args []string) (Hook, bool) {
	if len(args) == 0 || args[0] != "guard" {
		return Hook{}, false
	}
	h := Hook{Harness: Claude}
	for i := 1; i < len(args); i++ {
		if args[i] == "bash-post" && !h.After {
			h.After = true
			continue
		}
		name, value, attached := strings.Cut(args[i], "=")
		if !attached {
			if i++; i == len(args) {
				return Hook{}, false
			}
			value = args[i]
		}
		switch name {
		case "--account":
			h.Account = value
		case "--harness":
			h.Harness = value
		default:
			return Hook{}, false
		}
	}
	return h, true
}
