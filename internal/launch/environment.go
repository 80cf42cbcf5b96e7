package launch

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// homeVariables move a harness's logins and transcripts out of HOME, to where every account's would lie together.
var homeVariables = [...]string{
	"CLAUDE_CONFIG_DIR", "CODEX_HOME", "CODEX_SQLITE_HOME", "PI_CODING_AGENT_DIR", "PI_CODING_AGENT_SESSION_DIR",
	"XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME",
}

// planEnvironment points HOME at the account's own, and puts this tool on PATH.
func (s *start) planEnvironment(user runner) {
	realHome := cmp.Or(user.homes...)
	s.Set = append(s.Set, "HOME="+s.Account+"/"+layout.HarnessHome, layout.UserHomeVariable+"="+cmp.Or(realHome, "/"))
	if user.name != "" {
		s.Set = append(s.Set, "USER="+user.name, "LOGNAME="+user.name)
	}
	search := cmp.Or(os.Getenv("PATH"), "/usr/local/bin:/usr/bin:/bin")
	if dir := path.Dir(s.guardProgram()); !slices.Contains(filepath.SplitList(search), dir) {
		search += ":" + dir
	}
	if search != os.Getenv("PATH") {
		s.Set = append(s.Set, "PATH="+search)
	}

	var disk guard.Disk
	for _, name := range homeVariables {
		dir, set := os.LookupEnv(name)
		if set && (!path.IsAbs(dir) || !within(disk.Real(dir), disk.Real(s.Account))) {
			s.Unset = append(s.Unset, name)
		}
	}
	s.planTemporary(&disk)
}

// planTemporary names another temporary folder if the account, and so HOME, lies in the usual
// one. Codex puts no helper into such a home, and can then start no sandboxed command.
func (s *start) planTemporary(disk *guard.Disk) {
	holdsAccount := func(dir string) bool { return within(disk.Real(s.Account), disk.Real(dir)) }
	if !holdsAccount(os.TempDir()) {
		return
	}
	for _, dir := range [...]string{"/tmp", "/var/tmp"} {
		if isDir(dir) && !holdsAccount(dir) {
			s.Set = append(s.Set, "TMPDIR="+dir)
			return
		}
	}
}

// environment is this process's, with the plan's changes.
func (s *start) environment() []string {
	kept := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(s.Unset, name) ||
			slices.ContainsFunc(s.Set, func(set string) bool { return strings.HasPrefix(set, name+"=") })
	})
	return append(kept, s.Set...)
}
