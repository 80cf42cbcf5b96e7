package cli

import (
	"context"
	"errors"
	"path"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
)

type hooksInstall struct {
	hookFlags
	write writeFlags
	how   hooks.Options

	inAccounts bool
	forUser    []hooks.Harness
	report     *view.Run
	ui         *view.Console
}

func newHooksInstall(ui *view.Console) *cobra.Command {
	c := hooksInstall{ui: ui}
	cmd := &cobra.Command{
		Use:   "install DIR | --all ROOT | --home",
		Short: "Register the guard with a harness",
		Long: `Registers the guard for Claude Code in each account's .claude/settings.json.
Codex, OpenCode and pi, and Claude Code under --home, get it in the settings of
the user who runs this, where it serves every account and agent home.

The hooks run a copy of this program, kept in ROOT/.sitedesk/, or with --home
under ~/.local/share/. Other entries stay as they are, and a second install
changes nothing.`,
		Example: `  sitedesk-account hooks install --all /srv/accounts --replace-legacy
  sitedesk-account hooks install --home --harness codex --trust`,
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd.Context(), ui, args) },
	}
	c.register(cmd, "claude")
	c.write.register(cmd)
	cmd.Flags().StringVar(&c.how.GuardBin, "guard-bin", "", "have the hooks run the program at `PATH` instead of a copy")
	cmd.Flags().BoolVar(&c.how.ReplaceLegacy, "replace-legacy", false, "remove the entries of the older fs-schema-guard scripts")
	cmd.Flags().BoolVar(&c.how.Trust, "trust", false, "record Codex's trust in this tool's own entries")
	return cmd
}

func (c *hooksInstall) vet(args []string) (err error) {
	if c.inAccounts, c.forUser, err = c.choose(args, hooks.Claude); err != nil {
		return err
	}
	if c.how.Trust && !slices.Contains(c.forUser, hooks.Codex) {
		return usagef("--trust is for Codex; add --harness codex, or leave it out")
	}
	c.how.GuardBin, err = checkGuardBin(c.how.GuardBin)
	return err
}

func (c *hooksInstall) run(ctx context.Context, ui *view.Console, args []string) error {
	if err := c.vet(args); err != nil {
		return err
	}
	const command = "hooks install"
	c.report = ui.NewRun(command, c.write.options())
	w := c.write.options()
	opts := fleet.Options{Command: command, DryRun: w.DryRun, Diff: w.Diff, LockTimeout: w.LockTimeout}
	opts.Jobs = c.Jobs
	var targets fleet.Targets
	var err error
	if !c.home {
		if targets, err = c.targets(args); err != nil {
			return err
		}
	}
	program, err := c.placeCopy(ctx, targets)
	if err != nil {
		return err
	}
	var summary plan.Summary
	if c.inAccounts {
		opts.Progress = ui.Progress(command)
		summary, err = fleet.Run(ctx, targets, opts, c.plan, func(r plan.Result, _ hooks.Registration) { c.report.Account(r) })
		ui.StopProgress()
	}
	for _, h := range c.forUser {
		if program != "" && ctx.Err() == nil {
			err = errors.Join(err, c.installForUser(ctx, h, program, opts, &summary))
		}
	}
	return c.report.Close(summary, err)
}

func (c *hooksInstall) plan(d *plan.Draft) hooks.Registration {
	if !c.inAccounts {
		return hooks.Registration{}
	}
	return hooks.Install(d, c.how)
}

// placeCopy refreshes the copy if any hook is going to run it, and returns its
// path. It comes first, since a hook without its program blocks every write.
func (c *hooksInstall) placeCopy(ctx context.Context, targets fleet.Targets) (program string, err error) {
	var root string
	var needed bool
	if c.home {
		program, err = hooks.HomeCopy()
	} else if root, needed, err = c.survey(ctx, targets); root != "" {
		program = hooks.CopyIn(root)
	}
	if err != nil || program == "" {
		return "", err
	}
	if !needed && !slices.ContainsFunc(c.forUser, func(h hooks.Harness) bool { return h.UserProgram(c.how, program) == program }) {
		return program, nil
	}
	var changed bool
	if c.home {
		changed, err = hooks.RefreshHomeCopy(ctx, ownProgram(), c.write.Preview())
	} else {
		changed, err = hooks.RefreshCopy(ctx, root, ownProgram(), c.write.Preview())
	}
	if changed {
		line := []any{"op", "copy", "path", program}
		if c.write.Preview() {
			line = append(line, "dry-run", true)
		}
		c.ui.Log("  [hooks-install]", line...)
	}
	return program, err
}

// survey plans without writing, so that nothing is copied beside a directory
// that is no account. root is "" if every account would fail.
func (c *hooksInstall) survey(ctx context.Context, targets fleet.Targets) (root string, usesCopy bool, err error) {
	var failures []error
	_, err = fleet.Run(ctx, targets, fleet.Options{DryRun: true, Jobs: c.Jobs}, c.plan, func(r plan.Result, reg hooks.Registration) {
		if r.Err != nil {
			failures = append(failures, r.Err)
		} else {
			root, usesCopy = path.Dir(r.Dir), usesCopy || reg.UsesCopy
		}
	})
	if err == nil && root == "" && !c.inAccounts {
		err = text.Join(failures) // no later pass will report them
	}
	return root, usesCopy, err
}

// installForUser reports in a sentence, or in JSON with an entry for each file.
func (c *hooksInstall) installForUser(ctx context.Context, h hooks.Harness, program string, opts fleet.Options, summary *plan.Summary) error {
	results := h.InstallForUser(ctx, h.UserProgram(c.how, program), c.how, opts)
	outcome := "nothing to change"
	for _, r := range results {
		c.report.Account(r)
		if c.ui.JSON {
			plan.Count(summary, r.Outcome)
		}
		switch {
		case r.Err != nil:
			return errors.New("the hooks of " + string(h) + " were not installed; the log above gives the cause")
		case r.Outcome == plan.Changed:
			outcome = "would change"
		}
	}
	if !c.write.Preview() {
		state := hooks.Overall(h.UserStatus())
		if outcome = string(state.State); state.Detail != "" {
			outcome += ": " + text.Printable(state.Detail)
		}
	}
	c.report.Say("%s: %s", h, outcome)
	return nil
}
