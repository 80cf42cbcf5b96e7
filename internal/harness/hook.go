package harness

import (
	"errors"
	"fmt"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/guard"
)

// Hook is one call of the guard by a harness.
type Hook struct {
	Harness Harness
	Account string // may be empty
	After   bool   // the shell command has run
}

// ParseHook reads the arguments of a hook's command, from "guard" on. It knows
// only the forms that hooks use, and leaves the rest to the full command line.
func ParseHook(args []string) (Hook, bool) {
	if len(args) == 0 || args[0] != "guard" {
		return Hook{}, false
	}
	k := Hook{Harness: Claude}
	for i := 1; i < len(args); i++ {
		if args[i] == "bash-post" && !k.After {
			k.After = true
			continue
		}
		name, value, attached := strings.Cut(args[i], "=")
		if !attached {
			if i++; i == len(args) {
				return Hook{}, false
			}
			value = args[i]
		}
		switch name {
		case "--account":
			k.Account = value
		case "--harness":
			k.Harness = Harness(value)
		default:
			return Hook{}, false
		}
	}
	return k, true
}

const maxEnvelope = 64 << 20

var errEnvelopeSize = errors.New("it is larger than the limit of 64 MiB")

// Refusal reads the envelope from a file descriptor, and returns what the agent
// must be told, or "" if all is well. Every failure is a refusal.
func (k Hook) Refusal(fd int) (message string) {
	defer func() {
		if cause := recover(); cause != nil {
			message = guard.Failure(fmt.Errorf("internal error: %v", cause)).Message()
		}
	}()
	const usualSize = 2047
	raw, err := guard.ReadAll(fd, usualSize, maxEnvelope, errEnvelopeSize)
	if err != nil {
		return guard.Failure(fmt.Errorf("the hook's input: %w", err)).Message()
	}
	if message, err = k.judge(raw); err != nil {
		return guard.Failure(err).Message()
	}
	return message
}

func (k Hook) judge(raw string) (string, error) {
	if _, err := Named(string(k.Harness)); err != nil {
		return "", err
	}
	place := guard.PlaceFromEnvironment(k.Account)
	e, err := parseEnvelope(raw)
	if err != nil {
		return "", err
	}
	c := e.call(k.Harness)
	if !k.After {
		if c, err = k.Harness.before(e, place.Home); err != nil || c.empty() {
			return "", err
		}
	}
	place.Dir, place.Session = c.dir, c.session
	g, err := guard.New(place)
	if err != nil {
		return "", err
	}
	if k.After {
		strays, err := g.StraysSince(c.id)
		return strays.Message(), err
	}
	if v := c.verdict(g); v.Blocked() {
		return v.Message(), nil
	}
	if c.awaited {
		return "", g.Snapshot(c.id)
	}
	return "", nil
}

// verdict is the first block that the call meets, if any.
func (c call) verdict(g *guard.Guard) guard.Verdict {
	if c.command != "" {
		return g.Command(c.command)
	}
	return g.Files(c.files)
}
