package hook

import (
	"fmt"
	"io"
	"os/signal"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/guard"
)

// Blocked is the only exit code at which a harness stops a write.
const Blocked = 2

// Run reads the envelope, tells the agent what it must know, and returns the exit code.
func (h Hook) Run(stdin io.Reader, stdout, stderr io.Writer) int {
	r := h.respond(stdin)
	if r.message+r.warning == "" {
		return 0
	}
	signal.Ignore(syscall.SIGPIPE) // dying of a closed pipe would give another exit code
	if h.After && h.Harness == Codex && r.message != "" {
		// On exit 2, Codex would show the message in place of the command's output.
		_, _ = io.WriteString(stdout, jsonedit.Marshal(hookOutput{hookContext{"PostToolUse", r.message}})+"\n")
		r.message = ""
	}
	_, _ = io.WriteString(stderr, r.message+r.warning)
	if r.message == "" {
		return 0
	}
	return Blocked
}

type hookOutput struct {
	Output hookContext `json:"hookSpecificOutput"`
}

type hookContext struct {
	Event   string `json:"hookEventName"`
	Context string `json:"additionalContext"`
}

// respond turns every failure into a block.
func (h Hook) respond(stdin io.Reader) *response {
	r := &response{harness: h.Harness, place: guard.PlaceFromEnvironment(h.Account)}
	if err := recoverPanic(func() error { return h.decide(stdin, r) }); err != nil {
		r.block(guard.Failure(err))
	}
	if err := recoverPanic(r.record); err != nil {
		r.warn("this is not in the audit trail", err)
	}
	return r
}

// recoverPanic gives the agent a message in place of a stack trace.
func recoverPanic(f func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	return f()
}
