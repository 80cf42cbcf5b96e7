package hook

import (
	"errors"
	"fmt"
	"io"
	"os/signal"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/trail"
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

func (h Hook) decide(stdin io.Reader, r *response) (err error) {
	if err := CheckHarness(h.Harness); err != nil {
		return err
	}
	if r.envelope, err = readEnvelope(stdin); err != nil {
		return err
	}
	request := r.envelope.request(h.Harness)
	if !h.After {
		request, err = r.envelope.before(h.Harness, r.place.Home)
	}
	r.place.Dir, r.place.Session = request.dir, request.session
	if err == nil {
		err = h.askSandbox(r, len(request.files) > 0)
	}
	if err != nil || !h.After && (request.empty() || r.message != "") {
		return err
	}
	if r.guard, err = guard.New(r.place); err != nil {
		return err
	}
	if h.After {
		return r.after(request)
	}
	r.noteRan() // before the snapshot, since it may make .claude
	return r.before(request)
}

func (r *response) before(request Request) error {
	d := r.guard.Files(request.files)
	if request.command != "" {
		d = r.guard.Command(request.command)
	}
	if d.Blocked() {
		r.block(d)
		return nil
	}
	if !request.awaited {
		return nil
	}
	err := r.guard.Snapshot(request.id)
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		// A block would also stop the command that makes room.
		r.report(trail.Error, "", guard.Failure(err))
		r.warn("what this command leaves at the top level will not be checked", err)
		return nil
	}
	return err
}

func (r *response) after(request Request) error {
	strays, err := r.guard.StraysSince(request.id)
	r.report(trail.Stray, strays.Message(), strays.Found...)
	return err
}
