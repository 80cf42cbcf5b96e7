// Package cli has the commands: flags, one call of an operation, and the exit code.
package cli

import (
	"context"
	"os"
	"os/signal"
	"slices"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
)

// Main is Run on the streams and signals of the process.
func Main(version string, args []string) int {
	if startsConfined(args) {
		return mainConfined(args)
	}
	// A signal lets the accounts in hand finish; a later one ends the process.
	// Not at once: under npx, one Ctrl-C arrives again from each parent.
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, func() { time.AfterFunc(time.Second, stop) })
	// A reader that goes away must not stop a run between two accounts' writes.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	return Run(ctx, view.NewConsole(os.Stdin, view.NewStream(os.Stdout), view.NewStream(os.Stderr)), version, args)
}

// Run runs one command line and returns its exit code.
func Run(ctx context.Context, ui *view.Console, version string, args []string) int {
	return execute(ctx, ui, NewRoot(ui, version), args)
}

func execute(ctx context.Context, ui *view.Console, root *cobra.Command, args []string) int {
	markFailures(root)
	root.SetArgs(args)
	// A wrong call gets its JSON too, although parsing may stop before the flag.
	ui.JSON = hasJSONFlag(args)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		ui.JSON, _ = cmd.Flags().GetBool("json")
		return refuseEmptyFlags(cmd)
	}
	cmd, err := root.ExecuteContextC(ctx)
	return finish(ui, cmd, err)
}

func hasJSONFlag(args []string) bool {
	if end := slices.Index(args, "--"); end >= 0 {
		args = args[:end]
	}
	return slices.Contains(args, "--json") || slices.Contains(args, "--json=true")
}
