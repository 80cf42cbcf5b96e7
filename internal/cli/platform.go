package cli

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/ops"
	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/templates"
)

const platformVariable = "SITEDESK_PLATFORM"

// platformFlag is --platform.
type platformFlag struct{ dir string }

func (f *platformFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "platform", "", "take templates and plugins from `DIR` (default: $"+platformVariable+", else the embedded defaults)")
	_ = cmd.MarkFlagDirname("platform") // it fails only for an unknown flag
}

// load returns nil for the embedded defaults.
func (f *platformFlag) load(cmd *cobra.Command, ui *view.Console) (*templates.Platform, error) {
	dir := f.dir
	if !cmd.Flags().Changed("platform") {
		dir = os.Getenv(platformVariable)
	} else if dir == "" {
		// Most likely an unset shell variable, which must not pass for the defaults.
		return nil, usagef("--platform is empty; name the platform's directory, or leave the flag out")
	}
	if dir == "" {
		return nil, nil
	}
	p, err := templates.Load(dir)
	if err == nil {
		ui.Warn(ops.PlatformWarnings(p)...)
	}
	return p, err
}

// loadIfSound is load for a command that can do without: a platform that is
// broken must not keep an operator from switching a specialist off.
func (f *platformFlag) loadIfSound(cmd *cobra.Command, ui *view.Console) (*templates.Platform, error) {
	p, err := f.load(cmd, ui)
	if err != nil && !cmd.Flags().Changed("platform") {
		ui.PrintError(err)
		ui.Hint("Going on without the platform that $%s names.", platformVariable)
		return nil, nil
	}
	return p, err
}

// runOptions are the options that provision, reconcile and upgrade share.
func runOptions(p *templates.Platform, write *writeFlags, walk *walkFlags) reconcile.Options {
	return reconcile.Options{
		Platform: p, Program: ownProgram(), DryRun: write.DryRun, Diff: write.options().Diff,
		LockTimeout: write.options().LockTimeout, Actor: write.Actor, Why: write.Why,
		Exclude: walk.Exclude, Only: walk.Only, Where: walk.Where, Jobs: walk.Jobs,
	}
}
