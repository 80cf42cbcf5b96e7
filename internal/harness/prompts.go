package harness

import (
	"errors"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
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
func stagedSlots(d *plan.Draft) []slot {
	tools := writingTools
	if SandboxOn(d) {
		tools += "|" + readTools
	}
	return []slot{{beforeEvent, tools}, {afterEvent, "Bash"}, {failureEvent, "Bash"}}
}

// checkPromptsInSubfolders puts the entry for prompts into the one settings file that
// Claude Code reads when it starts in a subfolder. Where it reads both, it runs the command once.
func checkPromptsInSubfolders(d *plan.Draft, call hookCall) error {
	f, err := readHooks(d, localSettingsFile)
	if errors.Is(err, plan.ErrLink) {
		return nil // accountRows reports it
	}
	inOrder := func(e entry) bool { return e.event == promptEvent && Claude.runs(e, call) && Claude.blocksOnFailure(e) }
	if err == nil && slices.ContainsFunc(f.entries, inOrder) {
		return nil
	}
	if err == nil {
		f.doc, err = Claude.setEntry(f.doc, slot{promptEvent, ""}, call)
	}
	if err != nil {
		// The file is the operator's, and a start in the account itself is still checked.
		d.Report(plan.GuardUnregistered, localSettingsFile, 0,
			"a start in a subfolder is not checked: "+text.InFile(localSettingsFile, err).Error())
		return nil
	}
	return d.Write(plan.Put{Path: localSettingsFile, Data: f.doc.Raw(), Why: WhyHooks})
}
