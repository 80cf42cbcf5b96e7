package hook

import (
	"fmt"
	"io"
	"os/signal"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/guard"
)

// Blocked is the only exit code at which a harness stops a write.
const Blocked = 2

// Run reads the envelope, tells the agent of a block, and returns the exit code.
func (h Hook) Run(stdin io.Reader, stderr io.Writer) int {
	refusal := h.refusal(stdin)
	if refusal == "" {
		return 0
	}
	signal.Ignore(syscall.SIGPIPE) // dying of a closed pipe would give another exit code
	_, _ = io.WriteString(stderr, refusal)
	return Blocked
}

// refusal is "" if all is well. Every failure is a refusal.
func (h Hook) refusal(stdin io.Reader) (message string) {
	defer recoverPanic(&message)
	message, err := h.decide(stdin)
	if err != nil {
		return guard.Failure(err).Message()
	}
	return message
}

// recoverPanic gives the agent a message in place of a stack trace.
func recoverPanic(message *string) {
	if cause := recover(); cause != nil {
		*message = guard.Failure(fmt.Errorf("internal error: %v", cause)).Message()
	}
}

func (h Hook) decide(stdin io.Reader) (string, error) {
	if err := CheckHarness(h.Harness); err != nil {
		return "", err
	}
	e, err := readEnvelope(stdin)
	if err != nil {
		return "", err
	}
	place, r := guard.PlaceFromEnvironment(h.Account), e.request(h.Harness)
	if !h.After {
		if r, err = e.before(h.Harness, place.Home); err != nil || r.empty() {
			return "", err
		}
	}
	place.Dir, place.Session = r.dir, r.session
	g, err := guard.New(place)
	if err != nil {
		return "", err
	}
	if h.After {
		strays, err := g.StraysSince(r.id)
		return strays.Message(), err
	}
	d := g.Files(r.files)
	if r.command != "" {
		d = g.Command(r.command)
	}
	switch {
	case d.Blocked():
		return d.Message(), nil
	case r.awaited:
		return "", g.Snapshot(r.id)
	}
	return "", nil
}
