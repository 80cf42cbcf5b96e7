package sandbox

import (
	"os"
	"path"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/guard"
)

// Scope is whose rules apply. Either directory may be empty.
type Scope struct {
	Account string `json:"account,omitempty"`
	Home    string `json:"home,omitempty"` // a fleet agent's
}

// Empty reports that there is neither an account nor an agent's home.
func (s Scope) Empty() bool { return s == Scope{} }

// Find returns the scope of an agent that was started in dir. An account that
// is named wins over the one that holds dir.
func Find(account, dir string) (s Scope, err error) {
	if agent := os.Getenv(guard.AgentVariable); agent != "" {
		if s.Home, err = guard.AgentHome(realHome(), agent); err != nil {
			return s, err
		}
	}
	if account != "" {
		s.Account, err = filepath.Abs(account)
		return s, err
	}
	if dir, err = filepath.Abs(dir); err != nil {
		return s, err
	}
	// The switch comes first: an account that has lost its SCHEMA.md must not
	// pass for a place without rules.
	s.Account = switchedAbove(new(guard.Disk).Real(dir))
	if s.Account == "" {
		s.Account = guard.AccountAt(dir)
	} else if named := guard.AccountAt(dir); fileio.SameFile(named, s.Account) {
		s.Account = named
	}
	return s, nil
}

// switchedAbove is the outermost directory at or above dir that has the sandbox on.
func switchedAbove(dir string) (account string) {
	for ; dir != "/"; dir = path.Dir(dir) {
		if switched(dir) {
			account = dir
		}
	}
	return account
}

// switched reports whether a directory has the sandbox on. A switch that cannot
// be seen counts as on, because a confined command can still change modes.
func switched(dir string) bool {
	_, err := os.Lstat(dir + "/" + SwitchFile)
	if os.IsPermission(err) {
		return isAccount(dir) || !exists(dir+"/.")
	}
	return err == nil
}

// OnForUser reports whether the user's own settings switch the sandbox on under a harness.
func OnForUser(harness string) bool {
	dir, err := HarnessDir(harness)
	return err == nil && exists(dir+"/"+UserSwitchName)
}

// On reports whether a harness must confine the commands of this scope.
func (s Scope) On(harness string) bool {
	return s.Account != "" && switched(s.Account) || !s.Empty() && OnForUser(harness)
}
