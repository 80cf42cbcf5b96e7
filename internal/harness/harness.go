// Package harness registers the guard with the programs that run agents, keeps the
// guard's copy, and says whether those programs would run it.
package harness

import (
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/codex"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/privacy"
)

// Harness is a program that runs agents.
type Harness string

// The harnesses.
const (
	Claude   Harness = hook.Claude
	Codex    Harness = hook.Codex
	OpenCode Harness = hook.OpenCode
	Pi       Harness = hook.Pi
)

// All lists the harnesses.
func All() []Harness { return []Harness{Claude, Codex, OpenCode, Pi} }

// Named returns the harness of this name.
func Named(name string) (Harness, error) { return Harness(name), hook.CheckHarness(name) }

// Capability is one of the three things that hooks do.
type Capability string

// The capabilities.
const (
	FileTools   Capability = "file tools"
	ShellBefore Capability = "shell before"
	ShellAfter  Capability = "shell after"
)

// Options says how to register the hooks.
type Options struct {
	// GuardBin, from CheckProgram, is run in place of the copy. Without it, a
	// program that an earlier install named stays for as long as it exists.
	GuardBin string
	// ReplaceLegacy removes the entries of the older fs-schema-guard scripts.
	ReplaceLegacy bool
	// Trust records Codex's trust in this tool's own entries.
	Trust bool
	// Sandbox switches the sandbox for the agents' shells; nil leaves it as it is.
	Sandbox *bool
	// Isolation says whether a client's agents must be kept from other accounts; nil leaves it as it is.
	Isolation *bool
	// Privacy is the rest of what provision or upgrade asks for one account.
	Privacy privacy.Request
}

// dialect is that of a harness which keeps its hooks in a JSON file.
func (h Harness) dialect() hookfile.Dialect {
	if h == Codex {
		return codex.Dialect
	}
	return claude.Dialect
}
