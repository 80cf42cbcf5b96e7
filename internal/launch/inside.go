package launch

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
)

// runInit is the init process of an isolated command.
func runInit(ctx context.Context, r Request) error {
	inside, err := boundary.Enter()
	if errors.Is(err, boundary.ErrNoCommand) {
		return nil // The outer process says why.
	}
	if err != nil {
		return err
	}
	// The caller's paths may have been relative, or have led through what is hidden now.
	r.Account = filepath.Dir(filepath.Dir(os.Getenv("HOME")))
	s, err := newStart(r)
	if err != nil {
		return err
	}
	s.Program, s.privateHome = inside.Program, true
	defer s.takeBack()
	if err := s.prepare(ctx); err != nil {
		return err
	}
	if s.isConfinedCodex() {
		finish, err := s.serveCodex()
		if err != nil {
			return err
		}
		defer finish()
	}
	if err := inside.Run(s.Program, s.Command); err != nil {
		return &sandbox.StartError{Program: r.Argv[0], Err: err}
	}
	return nil
}
