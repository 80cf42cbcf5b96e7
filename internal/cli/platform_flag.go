package cli

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/reconcile"
	"github.com/sitedesk/sitedesk-account/templates"
)

const platformVariable = "SITEDESK_PLATFORM"

// platformFlag is --platform, or --release in its place.
type platformFlag struct {
	dir, release string
	rowsOnly     bool // The command puts no account on the platform, so a defect in a plugin's content only warns.
}

// rootKey is the annotation of a command whose argument is a root even without --all.
const rootKey = "root"

func (f *platformFlag) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.dir, "platform", "",
		"take templates and plugins from `DIR` (default: $"+platformVariable+
			", else the account's own release, the root's current one or the built-in one)")
	_ = cmd.MarkFlagDirname("platform") // it fails only for an unknown flag
	cmd.Flags().StringVar(&f.release, "release", "",
		"in place of --platform, the release `ID` that the root has stored, or current")
	cmd.MarkFlagsMutuallyExclusive("platform", "release")
}

// load returns nil for the embedded defaults.
func (f *platformFlag) load(cmd *cobra.Command, ui *view.Console) (*templates.Platform, error) {
	if cmd.Flags().Changed("release") {
		return f.loadRelease(cmd)
	}
	dir := cmp.Or(f.dir, os.Getenv(platformVariable))
	if dir == "" {
		return nil, nil
	}
	load := templates.Load
	if f.rowsOnly {
		load = templates.LoadRows
	}
	p, err := load(dir)
	if err == nil {
		ui.Warn(p.Warnings()...)
	}
	return p, err
}

// loadRelease looks in the root that the command's first argument is, or is in.
func (f *platformFlag) loadRelease(cmd *cobra.Command) (*templates.Platform, error) {
	if f.release != release.Current && !release.IsID(f.release) {
		return nil, usagef("--release: %q is not a release; give twelve hex digits, as platform list shows them, or %s",
			f.release, release.Current)
	}
	root := cmd.Flags().Arg(0)
	if all, _ := cmd.Flags().GetBool("all"); !all && cmd.Annotations[rootKey] == "" {
		root = filepath.Join(root, "..")
	}
	return release.LoadRelease(root, f.release)
}

// loadIfSound is load for a command that can do without: a platform that is
// broken must not keep an operator from switching a specialist off.
func (f *platformFlag) loadIfSound(cmd *cobra.Command, ui *view.Console) (*templates.Platform, error) {
	f.rowsOnly = true
	p, err := f.load(cmd, ui)
	if err != nil && !cmd.Flags().Changed("platform") && !cmd.Flags().Changed("release") {
		ui.PrintError(err)
		ui.Hint("Going on without the platform that $%s names.", platformVariable)
		return nil, nil
	}
	return p, err
}

// runOptions are the options that provision, reconcile and upgrade share.
func runOptions(p *templates.Platform, write *writeFlags, walk *walkFlags) reconcile.Options {
	return reconcile.Options{Platform: p, Program: ownProgram(), Write: write.options(), Selector: walk.Selector, Jobs: walk.Jobs}
}
