package harness

import (
	"io/fs"
	"os"
	"path"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Root reads a file whatever its mode, but the account's agents run as its owner,
// and even a confined one can change modes.

// closedToOwner finds a mode that keeps the account's owner from reading one of its files.
func closedToOwner(d *plan.Draft, name string) *text.Error {
	const read, enter = 0o4, 0o1
	if dir := path.Dir(name); dir != "." {
		if mode, ok := d.Perm(dir); ok && !ownerMay(d, dir, mode, enter) {
			return &text.Error{
				File:  dir,
				Cause: "the account's owner cannot enter it",
				Cure:  "give it to that user, with the mode 755",
			}
		}
	}
	if mode, ok := d.Perm(name); ok && !ownerMay(d, name, mode, read) {
		return &text.Error{File: name, Cause: "the account's owner cannot read it", Cure: "give it to that user, with the mode 644"}
	}
	return nil
}

// ownerMay reports whether a mode gives the account's owner a right to a file.
// The owner counts as a member of any group but root's.
func ownerMay(d *plan.Draft, name string, mode, right fs.FileMode) bool {
	if all := right * 0o111; mode&all == all {
		return true
	}
	owner, _, known := ownerOf(d.Dir())
	user, group, exists := ownerOf(d.Dir() + "/" + name)
	switch {
	case !known || !exists || owner == 0:
		return true
	case user == owner:
		return mode&(right<<6) != 0
	}
	return mode&right != 0 || group != 0 && mode&(right<<3) != 0
}

func ownerOf(name string) (user, group uint32, ok bool) {
	info, err := os.Stat(name)
	if err != nil {
		return 0, 0, false
	}
	st := info.Sys().(*syscall.Stat_t)
	return st.Uid, st.Gid, true
}

// restoreMode lets the owner of the settings file read it again.
func restoreMode(d *plan.Draft) error {
	mode, ok := d.Perm(claude.SettingsFile)
	if !ok || mode&0o400 != 0 {
		return nil
	}
	raw, _, _ := d.Read(claude.SettingsFile) // Write returns its error
	return d.Write(plan.Put{Path: claude.SettingsFile, Data: raw, Mode: mode | 0o600, Why: hookfile.Why})
}
