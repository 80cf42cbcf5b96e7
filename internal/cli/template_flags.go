package cli

import (
	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/provision"
)

// templateFlags are those of the commands that bring templates in.
type templateFlags struct {
	platform platformFlag
	write    writeFlags
	quiet    bool
	privacy  privacyFlags
	opts     provision.Options
}

func (f *templateFlags) register(cmd *cobra.Command) {
	f.platform.register(cmd)
	f.write.register(cmd)
	f.privacy.register(cmd)
	quietFlag(cmd, &f.quiet)
	cmd.Flags().StringVar(&f.opts.Base, "base", "", "the platform `DIR` that the older scripts made the accounts from")
	cmd.Flags().BoolVar(&f.opts.Overwrite, "overwrite", false, "settle every conflict with the template's text")
	cmd.Flags().BoolVar(&f.opts.KeepEdits, "keep-edits", false, "settle every conflict with the operator's text")
	cmd.Flags().BoolVar(&f.opts.Prune, "prune", false, "remove unedited specialists that the platform has dropped")
	cmd.Flags().StringVar(&f.opts.GuardBin, "guard-bin", "", "have the hooks run `PROGRAM` in place of a copy of this one")
	cmd.Flags().StringVar(&f.opts.Expect, "expect", "", "refuse a platform that is not the release `ID`, as a preview gave it")
	cmd.MarkFlagsMutuallyExclusive("overwrite", "keep-edits")
}

func (f *templateFlags) options(
	cmd *cobra.Command, ui *view.Console, walk *walkFlags, rep *view.Run,
) (provision.Options, error) {
	opts := f.opts
	rep.Quiet = f.quiet
	if _, err := checkGuardBin(opts.GuardBin); err != nil {
		return opts, err
	}
	var err error
	if opts.Sandbox, opts.Isolation, err = f.privacy.values(); err != nil {
		return opts, err
	}
	if cmd.Flags().Changed("expect") && !release.IsID(opts.Expect) {
		const cure = "give the twelve hex digits that the preview showed"
		return opts, usagef("--expect: %q is not the id of a release; %s", opts.Expect, cure)
	}
	p, err := f.platform.load(cmd, ui)
	opts.Options = runOptions(p, &f.write, walk)
	opts.Report = rep.Upgraded
	return opts, err
}
