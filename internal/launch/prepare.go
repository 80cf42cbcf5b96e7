package launch

import (
	"cmp"
	"context"
	"os"
	"sync"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
)

// prepare is the last step before every command. It runs as the command's user, in its
// folder and with its environment. For an isolated command it runs inside the boundary,
// so no link that an agent has made leads to another account. In a preview it writes nothing.
func (s *start) prepare(ctx context.Context) error {
	var guardErr error
	var guarding sync.WaitGroup
	guarding.Go(func() { guardErr = s.prepareGuard(ctx) })
	// This stays on the caller's thread, which has given up its capabilities.
	var equipment handover.Equipment
	var equipmentErr error
	if s.Account != "" && !s.request.Plain {
		equipment, equipmentErr = s.readEquipment(ctx)
	}
	guarding.Wait()
	if guardErr != nil {
		return guardErr
	}
	if s.Program == "" {
		if err := s.findProgram(); err != nil {
			return err
		}
	}
	if equipmentErr != nil || s.Account == "" {
		return equipmentErr
	}
	return s.handOver(ctx, equipment)
}

// prepareGuard changes nothing in s, so the equipment can be read meanwhile.
func (s *start) prepareGuard(ctx context.Context) error {
	if s.privateHome && !s.preview {
		if err := s.installGuard(ctx); err != nil {
			return err
		}
	}
	return s.checkGuard(ctx)
}

// harnesses lists those that the command may run: any other program can start each of them.
func (s *start) harnesses() []harness.Harness {
	if s.harness == "" {
		return harness.All()
	}
	return []harness.Harness{s.harness}
}

func (s *start) installGuard(ctx context.Context) error {
	program := s.guardProgram()
	return s.eachHarness(func(h harness.Harness) error { return h.InstallInHome(ctx, program, s.scope.On(string(h))) })
}

// eachHarness does the same for all of them at once, and returns the first one's error.
func (s *start) eachHarness(do func(harness.Harness) error) error {
	harnesses := s.harnesses()
	failures := make([]error, len(harnesses))
	var all sync.WaitGroup
	for i, h := range harnesses {
		all.Go(func() { failures[i] = do(h) })
	}
	all.Wait()
	return cmp.Or(failures...)
}

// guardProgram is what the hooks in the private home run: what the account's own do.
// Until the account is upgraded, that may be too old for them.
func (s *start) guardProgram() string {
	program, _ := harness.Registered(s.Account)
	if s.access.Private && program != "" && harness.NewHost().ProgramFault(program) == "" {
		return program
	}
	return ownProgram()
}

func ownProgram() string {
	program, _ := os.Executable() // Without it, the hooks are found not to run.
	return program
}

// enter gives this process the command's folder and environment.
func (s *start) enter() error {
	if s.Program == "" {
		_ = s.findProgram() // prepare reports that, after the guard's own objections.
	}
	return boundary.Adopt(s.Dir, s.environment())
}

// runInPlace starts a command without a new boundary.
func (s *start) runInPlace(ctx context.Context) (int, error) {
	if err := s.enter(); err != nil {
		return 0, err
	}
	defer s.takeBack()
	if err := s.prepare(ctx); err != nil {
		return 0, err
	}
	if s.isConfinedCodex() {
		return s.runCodex()
	}
	s.passHeld()
	err := syscall.Exec(s.Program, s.Command, os.Environ())
	return 0, &sandbox.StartError{Program: s.Program, Err: err}
}
