package launch

import (
	"context"
	"errors"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
	"github.com/sitedesk/sitedesk-account/internal/relay"
)

// runIsolated is the outer process of an isolated command.
func (s *start) runIsolated(ctx context.Context) (int, error) {
	user, err := findRunner(s.Account)
	if err != nil {
		return 0, err
	}
	b := boundary.Open(user.User)
	defer b.Close()
	// Without the entry's folder, places protects the account's claim instead.
	_ = s.location.Prepare(ctx)
	rules, places, err := s.planAsCaller(user)
	if err != nil {
		return 0, err
	}
	for _, root := range places.roots {
		sandbox.RememberLinks(root)
	}
	var mounts []boundary.Mount
	err = boundary.ActAs(user.User, func() error {
		err := rules.MakeHomes()
		mounts = places.finish(rules.Openings())
		return err
	})
	if err != nil {
		return 0, err
	}
	if err := s.judgeHost(user, b.Ready()); err != nil {
		return 0, err
	}
	if !s.Isolated {
		if err := boundary.Confine(user.User, s.nestedSandbox()); err != nil {
			return 0, err
		}
		return s.runInPlace(ctx)
	}
	if b.SeesProcesses {
		s.warn("this host allows no second /proc, so the command sees the command lines of other accounts' agents; " +
			"leave /proc unmasked in this container")
	}
	command := boundary.Command{Program: s.Program, Dir: s.Dir, Env: s.environment(), Mounts: mounts, Nested: s.nestedSandbox()}
	return relay.ExitCode(b.Run(command)), nil
}

// nestedSandbox is this tool's own where that is on. Codex's is made of mounts, as are those of other harnesses.
func (s *start) nestedSandbox() boundary.Sandbox {
	if s.harness != harness.Codex && s.scope.On(string(s.harness)) {
		return boundary.LandlockSandbox
	}
	return boundary.MountSandbox
}

func (s *start) previewIsolated() error {
	user, err := findRunner(s.Account)
	if err != nil {
		return err
	}
	rules, places, err := s.planAsCaller(user)
	if err != nil {
		return err
	}
	if err := s.judgeHost(user, boundary.Probe()); err != nil {
		return err
	}
	// The rest of the preview reads the account's files, which root must not do in the owner's place.
	if err := boundary.Become(user.User); err != nil {
		return err
	}
	if s.Isolated {
		s.Places = places.finish(rules.Openings())
	}
	return nil
}

// planAsCaller finds what the caller chose, which may lie where the account's owner cannot go.
func (s *start) planAsCaller(user runner) (*sandbox.Rules, *places, error) {
	// What is not found here is looked for again inside, where this tool is on PATH too.
	_ = s.findProgram()
	rules, err := sandbox.Load(s.scope, ownProgram())
	if err != nil {
		return nil, nil, err
	}
	s.UID, s.GID = user.UID, user.GID
	s.planEnvironment(user)
	return rules, s.newPlaces(user, rules), nil
}

// judgeHost says what the host lacks. Where it has no namespaces, the command goes
// without them only if they would hide no account from its user.
func (s *start) judgeHost(user runner, unavailable error) error {
	if kernel := sandbox.ProbeKernel(); !kernel.Usable && !s.access.NoSandbox {
		s.warn(kernel.Err().Error())
	}
	if _, forbidden := errors.AsType[*boundary.UnavailableError](unavailable); !forbidden {
		return unavailable
	}
	var other string
	err := boundary.ActAs(user.User, func() (err error) {
		other, err = guard.OpenableAccount(s.Account)
		return err
	})
	if err != nil {
		return err
	}
	if other != "" {
		return &text.Error{
			Code:  text.CodeUnsupported,
			Cause: unavailable.Error() + ", and without them the command could open other accounts, such as " + filepath.Base(other),
			Cure:  boundary.Cures,
		}
	}
	s.Isolated, s.Why = false, unavailable.Error()
	s.warn(s.Why + ", so only file permissions confine the command, and /tmp is shared; " +
		"it can open no other account. To isolate it, allow user namespaces")
	return nil
}
