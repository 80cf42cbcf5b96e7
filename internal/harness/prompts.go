package harness

import (
	"errors"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// isStaged reports an account that waits for the upgrade that makes it private. The
// job leaves its entries as they are, so that a rollout decides when they change.
func isStaged(d *plan.Draft) bool {
	raw, _, _ := d.Read(access.ClaimFile) // what cannot be read claims nothing
	claim := access.ParseClaim("", raw)
	return !claim.Private && !claim.Suspended
}

// stagedSlots are the entries of such an account.
func stagedSlots(d *plan.Draft) []hookfile.Slot {
	tools := hookfile.WritingTools
	if SandboxOn(d) {
		tools += "|" + readTools
	}
	return []hookfile.Slot{
		{Event: hookfile.BeforeEvent, Matcher: tools},
		{Event: hookfile.AfterEvent, Matcher: "Bash"},
		{Event: hookfile.FailureEvent, Matcher: "Bash"},
	}
}

// checkPromptsInSubfolders puts the entry for prompts into the one settings file that
// Claude Code reads when it starts in a subfolder. Where it reads both, it runs the command once.
func checkPromptsInSubfolders(d *plan.Draft, call hookfile.Call) error {
	f, err := hookfile.Read(d, claude.LocalSettingsFile)
	if errors.Is(err, plan.ErrLink) {
		return nil // accountRows reports it
	}
	inOrder := func(e hookfile.Entry) bool {
		return e.Event == hookfile.PromptEvent && claude.Dialect.Runs(e, call) && claude.Dialect.BlocksOnFailure(e)
	}
	if err == nil && slices.ContainsFunc(f.Entries, inOrder) {
		return nil
	}
	if err == nil {
		f.Doc, err = claude.Dialect.SetEntry(f.Doc, hookfile.Slot{Event: hookfile.PromptEvent, Matcher: ""}, call)
	}
	if err != nil {
		// The file is the operator's, and a start in the account itself is still checked.
		d.Report(plan.GuardUnregistered, claude.LocalSettingsFile, 0,
			"a start in a subfolder is not checked: "+text.InFile(claude.LocalSettingsFile, err).Error())
		return nil
	}
	return d.Write(plan.Put{Path: claude.LocalSettingsFile, Data: f.Doc.Raw(), Why: hookfile.Why})
}
