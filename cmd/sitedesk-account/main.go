// Command sitedesk-account creates the account directories that AI agents work
// in, keeps them in line with a platform's templates, and guards their writes.
package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// main is not reached when the program runs as a hook: see internal/startup/filehook.
func main() {
	os.Exit(execute(os.Args[1:]))
}

// execute runs one command line and returns its exit code.
func execute(args []string) int {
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
