package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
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
	return &exitError{exitUsage, asUsage(fmt.Errorf(format, args...))}
}

func lintFound(defects int) error {
	return &exitError{exitFound, fmt.Errorf("the lint found %s", text.Count(defects, "defect"))}
}

// asUsage gives the error of a wrong call its code, unless it has a more exact one.
func asUsage(err error) error {
	if code := text.CodeOf(err); code == text.CodeFailed || code == text.CodeInvalidFile {
		return text.WithCode(text.CodeUsage, err)
	}
	return err
}

// exitByCode picks the exit code for an operation that can refuse its call.
func exitByCode(err error) error {
	switch text.CodeOf(err) {
	case text.CodeUsage, text.CodeInvalidValue:
		return &exitError{exitUsage, err}
	case text.CodeGuarded:
		return &exitError{exitGuarded, err}
	case text.CodeNeedsConsent:
		return &exitError{exitConsent, err}
	}
	return err
}

// markFailures gives the errors of commands their exit code. What is left is
// cobra's own, and so a wrong call.
func markFailures(cmd *cobra.Command) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			err := run(cmd, args)
			if err != nil && !errors.As(err, new(*exitError)) {
				return &exitError{exitFailed, err}
			}
			return err
		}
	}
	for _, sub := range cmd.Commands() {
		markFailures(sub)
	}
}

// finish reports a command's error and turns it into the exit code.
func finish(ui *view.Console, cmd *cobra.Command, err error) (code int) {
	ui.StopProgress()
	if chosen, ok := errors.AsType[*exitError](err); ok {
		code, err = chosen.code, chosen.err
	} else if err != nil {
		code = exitUsage
	}
	if err != nil {
		if code == exitUsage {
			err = asUsage(err)
		}
		ui.ShowFailure(err)
	}
	lost := ui.FlushResult()
	if err != nil {
		ui.PrintError(err)
		if code == exitUsage {
			ui.Hint("Run '%s --help' for its use.", cmd.CommandPath())
		} else if code == exitFailed && closedInSandbox(cmd) {
			ui.Hint("This ran in the sandbox, where only settings set and settings unset can change an account. " +
				"Ask the operator to run it.")
		}
	}
	if lost != nil {
		ui.PrintError(fmt.Errorf("cannot write the result: %w", lost))
		code = cmp.Or(code, exitFailed)
	}
	ui.Flush()
	return code
}
