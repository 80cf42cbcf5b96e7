package cli

import (
	"bytes"
	"context"
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/launch"
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

// A confined process cannot write the settings file, so the sandbox's parent
// runs "settings set" and "settings unset" for it.

// servedFlags are those that name no file.
var servedFlags = []string{"actor", "consent", "diff", "dry-run", "json", "lock-timeout", "why"}

func served(command string) bool { return command == "set" || command == "unset" }

// closedInSandbox reports a command that writes, runs confined, and is not served.
func closedInSandbox(cmd *cobra.Command) bool {
	dryRun := cmd.Flag("dry-run")
	return sandbox.Confined() && dryRun != nil && !dryRun.Changed && !served(cmd.Name())
}

// forwardFromSandbox has the parent run a served command when this process is confined.
func forwardFromSandbox(ui *view.Console, cmd *cobra.Command) {
	local := cmd.RunE
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if !sandbox.Confined() || cmd.Context().Value(serving{}) != nil {
			return local(cmd, args)
		}
		flag := func(name string) string { return cmd.Flag(name).Value.String() }
		paths := settings.Paths{Account: flag("account"), Contract: flag("contract"), File: flag("file")}
		account, belongsToAccount := launch.AccountOfSettings(paths)
		if !belongsToAccount {
			return local(cmd, args) // a file of the agent's own, which the kernel's rules cover
		}
		req := sandbox.Request{Command: cmd.Name(), Args: args, Flags: map[string]string{}}
		if account != "" {
			req.Account, _ = filepath.Abs(account) // fails only where no account can be found either
		}
		cmd.Flags().Visit(func(f *pflag.Flag) {
			if slices.Contains(servedFlags, f.Name) {
				req.Flags[f.Name] = f.Value.String()
			}
		})
		reply, err := sandbox.Ask(req)
		if err != nil {
			return err
		}
		if reply.Refusal != "" {
			return &exitError{exitGuarded, text.WithCode(text.CodeGuarded, errors.New(reply.Refusal))}
		}
		_, _ = io.WriteString(ui.Err, reply.Stderr) // a log that cannot be written stops nothing
		ui.Printf("%s", reply.Stdout)
		return &exitError{reply.Code, nil}
	}
}

// serving marks the context of a command that a parent runs for a confined process.
type serving struct{}

// serveSettings is the parent's side. It trusts nothing in the request but its account.
func serveSettings(req sandbox.Request) sandbox.Reply {
	if !served(req.Command) {
		return sandbox.Reply{Refusal: "from the sandbox, only settings set and settings unset can write"}
	}
	args := []string{"settings", req.Command, "--account=" + req.Account}
	for name, value := range req.Flags {
		if !slices.Contains(servedFlags, name) {
			return sandbox.Reply{Refusal: "--" + name + " cannot be used from the sandbox"}
		}
		args = append(args, "--"+name+"="+value)
	}
	var stdout, stderr bytes.Buffer
	ui := view.NewConsole(strings.NewReader(""), view.Stream{Writer: &stdout}, view.Stream{Writer: &stderr})
	ctx := context.WithValue(context.Background(), serving{}, true)
	code := Run(ctx, ui, "", slices.Concat(args, []string{"--"}, req.Args))
	return sandbox.Reply{Code: code, Stdout: stdout.String(), Stderr: stderr.String()}
}
