package harness

import (
	"os/exec"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Guarded is the state of an account's hooks under the first harness that would
// not run them: Claude Code, and then each other one that the user has.
func (host *Host) Guarded(d *plan.Draft) Row {
	own := Overall(host.Status(d))
	if !own.Enforced() {
		return own
	}
	for _, row := range host.installed() {
		if HasProjectSettings(d, row.Harness) {
			row = Overall(host.UserStatusAt(row.Harness, cmdline.Start{Dir: d.Dir()}))
		}
		if !row.Enforced() {
			row.Detail = "this user has " + string(row.Harness) + ", which has no guard unless run starts it: " + row.Detail
			return row
		}
	}
	return own
}

// readInstalled gives a row for each harness that keeps its hooks in the user's
// settings, and whose program is on PATH or whose folder is in the user's home.
func (host *Host) readInstalled() (rows []Row) {
	for _, h := range All() {
		if h == Claude {
			continue
		}
		dir, dirErr := sandbox.HarnessDir(string(h))
		if _, err := exec.LookPath(string(h)); err == nil || dirErr == nil && exists(dir) {
			rows = append(rows, Overall(host.UserStatus(h)))
		}
	}
	return rows
}
