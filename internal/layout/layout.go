// Package layout names the files of an account and of a root, says what an
// account is, and reads account.json. It does no I/O.
package layout

import (
	"io/fs"
	"strings"
)

// Paths from an account's directory.
const (
	SchemaFile     = "SCHEMA.md"
	AccountFile    = "account.json"
	StoreFile      = "agents-disabled.json" // the specialists that the operator has disabled
	WorktreeFile   = ".worktreeinclude"     // what "claude -w" copies into a worktree
	SecretsDir     = "secrets"
	QuarantineDir  = ".quarantine" // where strays are moved to
	ClaudeDir      = ".claude"
	GitDir         = ".git"
	GitExcludeFile = GitDir + "/info/exclude"
	StateDir       = ClaudeDir + "/sitedesk" // this tool's records
	ReleaseFile    = StateDir + "/release.json"
	HistoryDir     = StateDir + "/history"
)

// SharedDir is the directory in a root for what its accounts share.
const SharedDir = ".sitedesk"

// LockFile is the path, from a root, of the file that holds the locks of this
// tool's writers. No agent's command needs to open it, and none may.
const LockFile = SharedDir + "/lock"

// PluginsDir is the path, from a root, of the store of plugins' content. Every agent may read it.
const PluginsDir = SharedDir + "/plugins"

// IsAccount reports whether a directory is an account. has says whether the
// directory holds a path. With only StateDir left, it is a damaged one.
func IsAccount(has func(name string) bool) bool {
	return has(AccountFile) || has(SchemaFile) || has(StateDir)
}

// ProtectedNames are the top-level names that belong to the operator in every
// account, in the order of the template's deny fence.
func ProtectedNames() [5]string {
	return [...]string{AccountFile, SchemaFile, SecretsDir, ClaudeDir, GitDir}
}

// IsProtected reports whether a path is at or below one of ProtectedNames. Case
// is ignored, because some file systems ignore it.
func IsProtected(path string) bool {
	top, _, _ := strings.Cut(path, "/")
	for _, name := range ProtectedNames() {
		if strings.EqualFold(top, name) {
			return true
		}
	}
	return false
}

// IsState reports whether a path is at or below StateDir.
func IsState(path string) bool {
	rest, ok := strings.CutPrefix(path, StateDir)
	return ok && (rest == "" || rest[0] == '/')
}

// TempPrefix and some digits name what the writer has not yet renamed into place.
const TempPrefix = ".sitedesk-tmp-"

// IsTemp reports whether a name is one of the writer's temporary ones.
func IsTemp(name string) bool {
	digits, ok := strings.CutPrefix(name, TempPrefix)
	return ok && digits != "" && strings.Trim(digits, "0123456789") == ""
}

// ValidPath is fs.ValidPath for names that need not be UTF-8.
func ValidPath(name string) bool {
	return fs.ValidPath(strings.ToValidUTF8(name, "?")) && strings.IndexByte(name, 0) < 0
}
