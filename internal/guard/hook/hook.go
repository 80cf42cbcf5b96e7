// Package hook reads each harness's tool calls, asks the guard, and answers in the harness's terms.
package hook

import (
	"errors"
	"io"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
)

// The harnesses.
const (
	Claude   = sandbox.Claude
	Codex    = sandbox.Codex
	OpenCode = sandbox.OpenCode
	Pi       = sandbox.Pi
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

// Parse reads the arguments of a hook's command, from "guard" on. It leaves
// other subcommands, help and mistakes to the full command line.
func Parse(args []string) (Hook, bool) {
	if len(args) == 0 || args[0] != "guard" {
		return Hook{}, false
	}
	var h Hook
	flags := pflag.NewFlagSet("guard", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	h.AddFlags(flags)
	err := flags.Parse(args[1:])
	h.After = slices.Equal(flags.Args(), []string{"bash-post"})
	return h, err == nil && (h.After || flags.NArg() == 0)
}

// AddFlags defines the flags of a hook's command.
func (h *Hook) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&h.Account, "account", "", AccountUsage)
	flags.StringVar(&h.Harness, "harness", Claude, "whose call it is: `H` is claude, codex, opencode or pi")
}

// AccountUsage is the help of --account.
const AccountUsage = "the account's `DIR` (default: the account that holds the working directory)"
