package launch

import (
	"context"
	"fmt"
	"os"
	"path"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Given is what a command is handed of its account.
type Given struct {
	Release      string             `json:"release,omitempty"` // that the plugins come from
	Instructions []string           `json:"instructions"`      // paths in the account
	Specialists  []string           `json:"specialists"`       // routing names
	Plugins      []GivenPlugin      `json:"plugins"`
	Absent       []handover.Absence `json:"absent"` // what of these a harness cannot be given
}

// GivenPlugin is a plugin in the root's store.
type GivenPlugin struct {
	Name string `json:"name"`
	Dir  string `json:"dir"`
}

// handOver gives the command its account's instructions, specialists and plugins. Under --plain it
// gives nothing, also not what another start has linked into the private home.
func (s *start) handOver(ctx context.Context, equipment handover.Equipment) error {
	given, err := harness.HandOver(equipment, handover.Occasion{
		Start:         cmdline.Start{Dir: s.Dir, Args: s.Command[1:]},
		Direct:        s.harness != "",
		PrivateHome:   s.privateHome,
		CodexConfined: s.isConfinedCodex(),
		Folders:       path.Join(s.Account, layout.HandoverDir),
	}, s.harnesses())
	if err != nil {
		return err
	}
	s.describe(equipment, given)
	if s.preview {
		return nil
	}
	if err := s.place(ctx, given); err != nil {
		return fmt.Errorf("the account cannot be handed over: %w; or start with --plain", err)
	}
	for _, variable := range given.Env {
		name, value, _ := strings.Cut(variable, "=")
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	return nil
}

// describe enters a hand-over in the plan.
func (s *start) describe(e handover.Equipment, given handover.Handover) {
	s.Command = append([]string{s.Command[0]}, given.Args...)
	s.Set = append(s.Set, given.Env...)
	for _, warning := range given.Warnings {
		s.warn(warning)
	}
	if s.Given == nil {
		return
	}
	s.Given.Absent = append([]handover.Absence{}, given.Absent...)
	for _, file := range e.Instructions {
		s.Given.Instructions = append(s.Given.Instructions, file.Path)
	}
	for _, specialist := range e.Specialists {
		s.Given.Specialists = append(s.Given.Specialists, specialist.RoutingName())
	}
	for _, p := range e.Plugins {
		s.Given.Plugins = append(s.Given.Plugins, GivenPlugin{p.Name, p.Dir})
	}
}

// hold keeps a file with locks open for as long as the command runs. The file may be nil.
func (s *start) hold(locks *os.File) {
	if locks != nil {
		s.held = append(s.held, locks)
	}
}

// passHeld lets the command inherit the locks, for a start in which this process becomes the command.
func (s *start) passHeld() {
	for _, locks := range s.held {
		_, _ = unix.FcntlInt(locks.Fd(), unix.F_SETFD, 0) // It fails only for a closed file.
	}
}

// takeBack ends the hand-over, after the command has.
func (s *start) takeBack() {
	for _, locks := range s.held {
		locks.Close()
	}
	if s.folders != nil {
		s.folders.leave()
	}
}
