// Package sandbox runs a command under Landlock, with rules made from the guard's
// Policy. It also tells the hooks whether a harness would use it, and why it
// refused a write.
package sandbox

import (
	"path"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Access is what a grant allows.
type Access string

// The kinds of access.
const (
	Write        Access = "write"          // anything at or below a folder
	Add          Access = "add and write"  // at or below a folder, but nothing is removed, renamed or linked
	WriteInPlace Access = "write in place" // files that exist; none is made, removed or renamed
	Read         Access = "read"
	NoAccess     Access = "none" // a grant that was asked for and is withheld
)

// Grant opens one path, whose links are resolved.
type Grant struct {
	Path    string `json:"path"`
	Access  Access `json:"access"`
	Reason  string `json:"reason"`
	Line    int    `json:"line,omitempty"`    // in the account's SCHEMA.md
	Missing bool   `json:"missing,omitempty"` // a folder that is made before a command runs
	// Around is a folder that holds something closed, and so is opened entry by entry.
	Around string `json:"around,omitempty"`

	kind grantKind
}

type grantKind uint8

const (
	ownGrant          grantKind = iota
	namedSiblingGrant           // by an agent-writable row
	siblingGrant
	temporaryGrant
	deviceGrant
	readGrant
)

// Rules is what a confined command may do. Whatever no grant opens is read-only.
type Rules struct {
	Scope
	// Hidden are the directories whose files cannot be read, but for the grants in them.
	Hidden   []string `json:"hidden"`
	Siblings string   `json:"siblings,omitempty"` // what holds for them, as a clause
	Grants   []Grant  `json:"grants"`
	Withheld []Grant  `json:"withheld"`
	Env      []string `json:"env"`   // NAME=VALUE, set for the command
	Unset    []string `json:"unset"` // the names of the variables that the command does not get

	disk     guard.Disk
	own      place // the account
	home     string
	roots    []string
	client   bool
	closed   []closedPath
	hidden   []closedPath // Hidden, with the reasons
	alone    bool         // of a client: no other account is in sight
	openings []Opening
	pending  []request
	siblings map[string]place // by real path
}

// place is an account, by its real path.
type place struct {
	dir    string
	policy guard.Policy
}

// Load makes the rules of a scope, and changes nothing. No grant will cover the
// programs named, which something runs outside the sandbox.
func Load(s Scope, programs ...string) (*Rules, error) {
	if s.Empty() {
		return nil, &text.Error{
			Code: text.CodeUsage, Cause: "no account holds the working directory, and " + guard.AgentVariable + " is not set",
			Cure: "name an account with --account",
		}
	}
	r := &Rules{
		Scope:    s,
		Hidden:   []string{},
		Grants:   make([]Grant, 0, 64),
		Withheld: []Grant{},
		Env:      []string{},
		Unset:    []string{},
		siblings: map[string]place{},
	}
	if s.Account != "" {
		if err := r.readAccount(); err != nil {
			return nil, err
		}
	}
	if s.Home != "" {
		r.home = r.disk.Real(s.Home)
	}
	r.findClosed(programs)
	r.findHidden()
	r.requestOwn()
	r.requestRows()
	r.requestHome()
	r.requestSiblings()
	r.grantTemporary()
	r.grantRequests()
	r.grantShellHome()
	r.grantDevices()
	r.openAgentHome()
	r.openReadableRows()
	r.openToolchains()
	r.grantReads(programs)
	r.setEnv()
	return r, nil
}

// CheckAccount returns the error with which Load would refuse an account.
func CheckAccount(dir string) error { return (&Rules{Scope: Scope{Account: dir}}).readAccount() }

func (r *Rules) readAccount() (err error) {
	file := r.Account + "/" + layout.SchemaFile
	r.findRoots()
	r.own.policy, err = guard.ReadPolicy(r.Account)
	if err == nil && !exists(file) {
		return &text.Error{
			File: file, Code: text.CodeUnknownAccount, Cause: "it is missing, and the sandbox takes its rules from it",
			Cure: "name an account's directory, or have the operator run reconcile",
		}
	}
	if err != nil {
		return text.InFile(file, err)
	}
	granted, err := access.Read(r.Account)
	r.client = !granted.House
	return err
}

// findRoots gives an account that is a link two: where it is named, and where it is.
func (r *Rules) findRoots() {
	r.own.dir = r.disk.Real(r.Account)
	r.roots = slices.Compact([]string{path.Dir(r.own.dir), r.disk.Real(path.Dir(r.Account))})
}

// writable reports whether a confined command may write at a real path.
func (r *Rules) writable(name string) bool { return r.granted(name, Write, Add, WriteInPlace) }

// MayRead reports whether a confined command may read the file at a real path.
func (r *Rules) MayRead(name string) bool {
	return !withinAny(name, r.Hidden) || r.granted(name, Write, Add, WriteInPlace, Read)
}

// granted reports whether a grant with one of these kinds of access covers a real path.
func (r *Rules) granted(name string, kinds ...Access) bool {
	for _, g := range r.Grants {
		if slices.Contains(kinds, g.Access) && within(name, g.Path) {
			return true
		}
	}
	return false
}
