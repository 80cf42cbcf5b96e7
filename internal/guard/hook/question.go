package hook

import (
	"errors"
	"fmt"
	"os"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// Blocked is the only exit code at which a harness stops a write.
const Blocked = 2

const maxEnvelope = 64 << 20

var errEnvelopeSize = errors.New("it is larger than the limit of 64 MiB")

// Question is what a harness asks, or the reason why that is not known.
type Question struct {
	call
	after bool
	place guard.Place
	err   error
}

// Read takes the envelope from a file descriptor.
func (k Hook) Read(fd int) *Question {
	const usualSize = 2047
	raw, err := guard.ReadAll(fd, usualSize, maxEnvelope, errEnvelopeSize)
	if err != nil {
		return &Question{err: fmt.Errorf("the hook's input: %w", err)}
	}
	return k.parse(raw)
}

func (k Hook) parse(raw string) *Question {
	q := &Question{after: k.After, place: guard.PlaceFromEnvironment(k.Account)}
	q.err = surviving(func() error {
		if err := CheckHarness(k.Harness); err != nil {
			return err
		}
		e, err := parseEnvelope(raw)
		switch {
		case err != nil:
		case k.After:
			q.call = e.call(k.Harness)
		default:
			q.call, err = e.before(k.Harness, q.place.Home)
		}
		return err
	})
	q.place.Dir, q.place.Session = q.dir, q.session
	return q
}

// HasCommand reports whether the answer needs an Analyser.
func (q *Question) HasCommand() bool { return q.command != "" }

// Answer tells the agent of a block on standard error, and returns the exit code.
func (q *Question) Answer(analyse effect.Analyser) int {
	refusal := q.refusal(analyse)
	if refusal == "" {
		return 0
	}
	// Not os.Stderr, which would die of a closed pipe with another exit code.
	if fd, err := syscall.Dup(syscall.Stderr); err == nil {
		_, _ = os.NewFile(uintptr(fd), "stderr").WriteString(refusal)
	}
	return Blocked
}

// refusal is "" if all is well. Every failure is a refusal.
func (q *Question) refusal(analyse effect.Analyser) (message string) {
	err := q.err
	if err == nil && (q.after || !q.empty()) {
		err = surviving(func() (err error) {
			message, err = q.judge(analyse)
			return err
		})
	}
	if err != nil {
		return guard.Failure(err).Message()
	}
	return message
}

func (q *Question) judge(analyse effect.Analyser) (string, error) {
	g, err := guard.New(q.place)
	if err != nil {
		return "", err
	}
	if q.after {
		strays, err := g.StraysSince(q.id)
		return strays.Message(), err
	}
	v := g.Files(q.files)
	if q.HasCommand() {
		v = g.Command(q.command, analyse)
	}
	switch {
	case v.Blocked():
		return v.Message(), nil
	case q.awaited:
		return "", g.Snapshot(q.id)
	}
	return "", nil
}

// surviving turns a panic into an error, so that the agent gets a message and no stack trace.
func surviving(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return f()
}
