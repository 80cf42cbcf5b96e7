package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
)

// The exit codes.
const (
	exitFailed  = 1
	exitUsage   = 2
	exitFound   = 3
	exitGuarded = 4
	exitConsent = 5
)

// exitError picks the exit code. With no err, all has been said already.
type exitError struct {
	code int
	err  error
}

func (e *exitError) Error() string {
	if e.err == nil {
		return "exit " + strconv.Itoa(e.code)
	}
	return e.err.Error()
}

func (e *exitError) Unwrap() error { return e.err }

func usagef(format string, args ...any) error {
	return &exitError{exitUsage, fmt.Errorf(format, args...)}
}

// finish reports a command's error and turns it into the exit code.
func (ui *console) finish(cmd *cobra.Command, args []string, err error) int {
	code := 0
	var chosen *exitError
	switch {
	case err == nil:
	case errors.As(err, &chosen):
		code, err = chosen.code, chosen.err
	case ui.running:
		code = exitFailed
	default:
		code = exitUsage
	}
	if err != nil && !ui.wroteJSON && wantsJSON(args) {
		ui.printJSON(struct {
			Error string `json:"error"`
		}{err.Error()})
	}
	lost := ui.out.Flush()
	if err != nil {
		ui.printError(err)
		if code == exitUsage {
			ui.hint("Run '%s --help' for its use.", cmd.CommandPath())
		}
	}
	if lost != nil {
		ui.printError(fmt.Errorf("cannot write the result: %w", lost))
		if code == 0 {
			code = exitFailed
		}
	}
	ui.flush()
	return code
}

// wantsJSON looks at the words themselves, since parsing may have stopped early.
func wantsJSON(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}
