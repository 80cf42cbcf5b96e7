// Package boundary runs a command in Linux namespaces, with a view of the file
// system that its caller lists.
//
// A Go process has threads, so it cannot enter a user namespace. There are
// therefore three processes, all in the caller's process group:
//
//	the outer process   calls Open and Boundary.Run, and ends as the command did
//	the init process    is the same command line again; it calls Enter and Inside.Run
//	the command
//
// The init process stays for as long as a job that the command left behind.
package boundary

import (
	"errors"
	"os"
	"strings"
)

// Kind is what a Mount puts at its path.
type Kind string

// The kinds of mounts.
const (
	Hidden    Kind = "hidden"    // an empty, read-only folder, but for the mounts below it
	Private   Kind = "private"   // an empty, writable folder in memory
	ReadOnly  Kind = "read-only" // what is there outside
	Writable  Kind = "writable"  // what is there outside
	Link      Kind = "link"      // a symbolic link, in a hidden or private folder
	Pinned    Kind = "pinned"    // a name in a writable folder, which can be neither removed nor renamed
	Protected Kind = "protected" // pinned and read-only
)

// Mount is one place of the view. Whatever no mount covers is read-only.
type Mount struct {
	Path   string `json:"path"` // absolute, with no link in the folders above it
	Kind   Kind   `json:"access"`
	Target string `json:"target,omitempty"` // of a link
	Reason string `json:"reason"`
}

// Command is what runs inside. Its arguments are those of the outer process.
type Command struct {
	Program string
	Dir     string
	Env     []string
	Mounts  []Mount // each folder before what lies in it
	Nested  Sandbox
}

// Sandbox is the kind of sandbox that a command can set up inside. Landlock allows only one
// kind below its scopes: either mounts are refused, or further rules refuse every move between folders.
type Sandbox string

// The kinds of sandboxes.
const (
	LandlockSandbox Sandbox = "landlock"
	MountSandbox    Sandbox = "mounts"
)

// User is who the command runs as.
type User struct {
	UID, GID int
	Groups   []int
}

// UnavailableError says that this host does not let the caller make the namespaces.
type UnavailableError struct{ Cause string }

func (e *UnavailableError) Error() string { return e.Cause }

// Cures are the ways to keep accounts apart after an UnavailableError.
const Cures = "allow user namespaces (the .deb has an AppArmor profile for that), " +
	"give each account a user of its own with --owner, " +
	"or give --no-isolation to provision, upgrade or hooks install"

// ErrNoCommand says that the outer process has given the init process nothing to run.
var ErrNoCommand = errors.New("no command was given")

// initPrefix starts the name of an init process. The number of its socket follows.
const initPrefix = "sitedesk-account-init:"

// IsInit reports whether Open started this process.
func IsInit() bool { return strings.HasPrefix(os.Args[0], initPrefix) }
