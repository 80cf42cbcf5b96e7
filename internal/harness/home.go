package harness

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/harness/codex"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/harness/opencode"
	"github.com/sitedesk/sitedesk-account/internal/harness/pi"
)

// InstallInHome registers the guard, with Codex's trust, in the private home that HOME
// names. It adds the sandbox's shell if that is needed, and writes nothing that is already so.
func (h Harness) InstallInHome(ctx context.Context, program string, needsSandbox bool) error {
	options := fleet.Write{}.As("run")
	user := installForUser(ctx, h, program, Options{Trust: true}, UserSandbox{Needed: needsSandbox}, options)
	if err := user.Files[len(user.Files)-1].Err; err != nil {
		return errors.Join(fmt.Errorf("the guard cannot be registered for %s in the account's home", h), err)
	}
	return nil
}

// SwitchedOffFrom returns an error if the user's hooks, once installed, would not run for a
// cause that lies below dir. The machine's settings and the environment do not count.
func (host *Host) SwitchedOffFrom(h Harness, dir string, start cmdline.Start) error {
	row := Overall(host.UserStatusAt(h, start))
	if row.Enforced() {
		return nil
	}
	if row.off == nil {
		return errors.New(row.Detail)
	}
	var disk guard.Disk
	if _, below := guard.Below(disk.Real(filepath.Dir(row.off.File)), disk.Real(dir)); below {
		return row.off
	}
	return nil
}

// StartFault says what would keep a start from running the guard wherever it is registered, or returns nil.
func (host *Host) StartFault(h Harness, start cmdline.Start) *text.Error {
	switch h {
	case Claude:
		if host.claude().StopsStart(start, "project") != nil {
			return host.claude().StopsStart(start, "user")
		}
	case Codex:
		return codex.Stops(codex.Layer{}, start)
	case OpenCode:
		return opencode.Skips(start)
	case Pi:
		script, _ := h.userFile() // Without a home, only the flags are judged.
		return pi.Skips(script, start)
	}
	return nil
}

// Registered returns the program and the account's path that an account's own hooks name.
func Registered(dir string) (program, account string) {
	raw, _ := hookfile.ReadOptional(filepath.Join(dir, claude.SettingsFile)) // A file that cannot be read registers nothing.
	f, _ := hookfile.Parse(claude.SettingsFile, raw)
	own, _ := hookfile.FirstOwn(f.Entries)
	return own.Call.Program, own.Call.Account
}
