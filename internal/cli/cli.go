// Package cli has the commands: flags, one call of an operation, and the exit code.
package cli

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// Main runs one command line and returns its exit code.
func Main(stamped string, args []string) int {
	version = stamped
	// A signal lets the accounts in hand finish; a later one ends the process.
	// Not at once: under npx, one Ctrl-C arrives again from each parent.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	// A reader that goes away must not stop a run between two accounts' writes.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ui := newConsole(os.Stdout, os.Stderr)
	root := newRoot(ui)
	root.SetArgs(args)
	cmd, err := root.ExecuteContextC(ctx)
	return ui.finish(cmd, args, err)
}
