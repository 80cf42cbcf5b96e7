// Package launch starts an agent, or one of its commands, in an account.
//
// A client's command is isolated: places.go lists what it sees, and package boundary
// makes that so. Every start, isolated or not, ends in start.prepare, which runs with
// the view, the user and the environment that the command will have.
package launch

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Request is a command to be started.
type Request struct {
	Argv      []string
	Account   string // empty for the one that holds the working directory
	AgentHome bool   // It is a fleet agent, to which the home rule must apply.
	Plain     bool   // Nothing of the account is handed over.

	// Serve answers the settings commands of Codex's shell.
	Serve sandbox.Handler
	// Warn is given each warning before the command starts.
	Warn func(warning string)
}

// Plan is how a command is started.
type Plan struct {
	Account  string   `json:"account,omitempty"`
	Program  string   `json:"program"`
	Command  []string `json:"command"`
	Dir      string   `json:"dir"`
	UID      int      `json:"uid"`
	GID      int      `json:"gid"`
	Isolated bool     `json:"isolated"`
	Why      string   `json:"why,omitempty"` // it is not isolated
	// Places are what an isolated command sees. Whatever they do not cover is read-only.
	Places   []boundary.Mount `json:"places"`
	Set      []string         `json:"set"`   // variables, as NAME=VALUE
	Unset    []string         `json:"unset"` // variables, by name
	Warnings []string         `json:"warnings"`
	Given    *Given           `json:"given,omitempty"` // nil under --plain, and outside an account
}

// start is a Plan, and what it was made from.
type start struct {
	Plan
	request  Request
	scope    sandbox.Scope
	location access.Location
	access   access.Access
	harness  harness.Harness // empty if the command is none of them
	// privateHome is set if HOME is the account's own by the time of prepare.
	privateHome bool
	preview     bool

	held    []*os.File // their locks keep what was handed over in place
	folders *folders   // nil if no file was handed over
}

// Run starts a command. If it is isolated, or Codex in the sandbox, Run waits and returns
// its exit code; a signal that ends it ends this process too. Otherwise this process becomes it.
func Run(ctx context.Context, r Request) (code int, err error) {
	if boundary.IsInit() {
		return 0, runInit(ctx, r)
	}
	s, err := newStart(r)
	if err != nil {
		return 0, err
	}
	if s.Isolated {
		return s.runIsolated(ctx)
	}
	return s.runInPlace(ctx)
}

// Preview returns what Run would do, or why it would refuse. It writes nothing.
func Preview(ctx context.Context, r Request) (Plan, error) {
	s, err := newStart(r)
	if err != nil {
		return Plan{}, err
	}
	s.preview = true
	if s.Isolated {
		if err := s.previewIsolated(); err != nil {
			return Plan{}, err
		}
	}
	if err := s.enter(); err != nil {
		return Plan{}, err
	}
	defer s.takeBack()
	err = s.prepare(ctx)
	return s.Plan, err
}

// newStart finds the account, and decides whether the command is to be isolated.
func newStart(r Request) (*start, error) {
	s := &start{request: r, Plan: Plan{
		Command: r.Argv, UID: os.Geteuid(), GID: os.Getegid(),
		Places: []boundary.Mount{}, Set: []string{}, Unset: []string{}, Warnings: []string{},
	}}
	if h := harness.Harness(filepath.Base(r.Argv[0])); slices.Contains(harness.All(), h) {
		s.harness = h
	}
	if err := s.findAccount(); err != nil {
		return nil, err
	}
	if r.AgentHome {
		if err := s.checkAgentHome(); err != nil {
			return nil, err
		}
	}
	if s.access.Suspended {
		return nil, &text.Error{
			File: s.Account, Code: text.CodeSuspended, Cause: "the account is suspended",
			Cure: "run " + guard.Program + " resume " + text.ShellQuote(s.Account),
		}
	}
	s.decideIsolation()
	return s, s.findDir()
}

func (s *start) findAccount() (err error) {
	s.scope, err = sandbox.Find(s.request.Account, ".")
	if err != nil {
		return text.WithCode(text.CodeUsage, err)
	}
	dir := s.scope.Account
	if dir != "" && s.request.Account == "" {
		dir = outermostRecorded(dir)
	}
	switch {
	case dir == "" && (s.request.AgentHome || s.harness != ""):
		return nil
	case dir == "":
		return &text.Error{
			Code: text.CodeUsage, Cause: "no account holds the working directory",
			Cure: "name one with --account, or give --home for a fleet agent",
		}
	case !sandbox.HasAccountFiles(dir):
		cause := "it is not an account"
		if _, err := os.Stat(dir + "/."); errors.Is(err, os.ErrPermission) {
			cause = "this user may not open it"
		}
		return &text.Error{File: dir, Code: text.CodeUsage, Cause: cause, Cure: "name one of this user's accounts"}
	}
	s.location = access.Locate(dir)
	s.Account = s.location.Dir()
	s.scope.Account = s.Account
	s.access, err = s.location.Judge(access.ReadClaim(dir))
	return err
}

// outermostRecorded returns the outermost account above dir that its root has a record of, or
// else dir. From inside, a folder can be made to look more like an account than the real one.
func outermostRecorded(dir string) string {
	var disk guard.Disk
	for above := filepath.Dir(disk.Real(dir)); above != "/"; above = filepath.Dir(above) {
		if exists(access.Locate(above).EntryDir()) {
			dir = above
		}
	}
	return dir
}

func (s *start) decideIsolation() {
	switch {
	case s.request.AgentHome:
		s.Why = "--home was given"
	case s.Account == "":
		s.Why = "no account holds the working directory"
	case s.access.House:
		s.Why = "the account is a house"
	case s.access.NoIsolation:
		s.Why = "the account was given --no-isolation"
	case s.isInside():
		s.Why, s.privateHome = "this process is in the account's place already", true
	case !s.access.Private && s.harness != "":
		// Such a start has a login in the real home. It changes with the account's upgrade, which can be staged.
		s.Why = "the account has not been upgraded to the private defaults"
		s.warn("this agent is not kept from other accounts: " + s.Why + "; run upgrade")
	default:
		s.Isolated, s.privateHome = true, true
	}
}

// isInside reports whether this process descends from an isolated start in the same account.
func (s *start) isInside() bool {
	if os.Getenv(layout.UserHomeVariable) == "" || !within(os.Getenv("HOME"), s.Account+"/"+layout.HomesDir) {
		return false
	}
	other, err := guard.OpenableAccount(s.Account)
	return other == "" && err == nil
}

// findDir keeps the working directory, unless that lies outside the account.
func (s *start) findDir() (err error) {
	s.Dir, err = os.Getwd()
	if s.Account == "" || s.request.AgentHome && s.request.Account == "" {
		return err
	}
	var disk guard.Disk
	if err != nil || !within(disk.Real(s.Dir), disk.Real(s.Account)) {
		s.Dir = s.Account
		s.Set = append(s.Set, "PWD="+s.Dir)
	}
	return nil
}

// findProgram looks the command up from the caller's working directory.
func (s *start) findProgram() error {
	program, err := exec.LookPath(s.Command[0])
	if lookup, ok := errors.AsType[*exec.Error](err); ok {
		err = lookup.Err
	}
	if err == nil {
		s.Program, err = filepath.Abs(program)
	}
	if err != nil {
		return &sandbox.StartError{Program: s.Command[0], Err: err}
	}
	return nil
}

func (s *start) warn(warning string) {
	s.Warnings = append(s.Warnings, warning)
	s.request.Warn(warning)
}
