// Package hook turns each harness's tool calls into questions for the guard, and answers them.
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
	k := Hook{Harness: Claude}
	for i := 1; i < len(args); i++ {
		if args[i] == "bash-post" && !k.After {
			k.After = true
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
			k.Account = value
		case "--harness":
			k.Harness = value
		default:
			return Hook{}, false
		}
	}
	return k, true
}
