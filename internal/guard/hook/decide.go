package hook

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

// decide reads the envelope, finds the account, and answers for the event.
func (h Hook) decide(stdin io.Reader, r *response) (err error) {
	if err := CheckHarness(h.Harness); err != nil {
		return err
	}
	if r.envelope, err = readEnvelope(stdin); err != nil {
		return err
	}
	r.place.Dir, r.place.Session = r.envelope.workDir(h.Harness), r.envelope.sessionDir(h.Harness)
	if r.guard, err = guard.New(r.place); err != nil {
		return err
	}
	if h.After {
		return r.afterCommand()
	}
	if d := r.guard.Admit(r.envelope.specialist); d.Blocked() {
		r.block(d)
		return nil
	}
	if r.envelope.event != PromptEvent {
		return r.beforeTool()
	}
	skill := typedSkill(r.envelope.member("prompt"))
	if d := cmp.Or(r.guard.Prompt(h.Harness), r.decideSkill(skill, true)); d.Blocked() {
		r.block(d)
	}
	return nil
}

func (r *response) beforeTool() error {
	call, err := r.envelope.request(r.harness, r.place.Home)
	if err != nil {
		return err
	}
	if call.kind == fileTool || call.kind == patchTool || call.kind == shellTool || call.kind == backgroundTool {
		r.noteRan() // before the snapshot, since it may make .claude
	}
	d := r.decideToolLimit(call)
	if !d.Blocked() {
		d = r.decideTool(call)
	}
	if d.Blocked() {
		r.block(d)
		return nil
	}
	if call.kind != shellTool {
		return nil
	}
	err = r.guard.Snapshot(r.envelope.callID())
	if errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) {
		// A block would also stop the command that makes room.
		r.report(trail.Error, "", guard.Failure(err))
		r.warn("what this command leaves at the top level will not be checked", err)
		return nil
	}
	return err
}

func (r *response) decideTool(call request) guard.Decision {
	switch call.kind {
	case otherTool:
		return guard.Decision{}
	case dispatchTool:
		return r.guard.Dispatch(call.name)
	case skillTool:
		return r.decideSkill(call.name, false)
	}
	scope := r.scope()
	confinement := scope.Confinement(r.harness, r.guard.IsClient())
	r.guard.Confine(confinement)
	switch call.kind {
	case fileTool, patchTool:
		return r.guard.Files(slices.DeleteFunc(call.files, func(w effect.Write) bool { return r.isOwnNote(w.Path) }))
	case readTool, searchTool, globTool:
		return r.guard.Reads(call.reads)
	}
	if confinement.Sandboxed {
		if d := r.decideConfined(scope, call); d.Blocked() {
			return d
		}
	}
	return r.guard.Command(call.command)
}

// decideConfined blocks what the harness would run outside the sandbox, which is on.
func (r *response) decideConfined(scope sandbox.Scope, call request) guard.Decision {
	if call.kind == powerShellTool {
		return guard.Decision{
			Path: "-", Reason: sandbox.Unconfined, Rule: "the sandbox is on, and PowerShell runs outside it",
			Cure: "Use the Bash tool.",
		}
	}
	return scope.CheckCommand(sandbox.Session{
		Harness: r.harness, Shell: r.envelope.member("shell"), Transcript: r.envelope.member("transcript_path"),
	})
}

// scope is whose sandbox applies. The sandbox also knows an account by its switch alone.
func (r *response) scope() sandbox.Scope {
	account := r.place.Account
	if r.guard.InAccount() {
		account = r.guard.Account()
	} else if !exists(account) {
		account = "" // it has been renamed, or none is named
	}
	scope, _ := sandbox.Find(account, cmp.Or(r.place.Session, r.envelope.cwd)) // the guard has met the same errors
	return scope
}

// afterCommand explains what the sandbox denied, and reports new strays.
func (r *response) afterCommand() error {
	command := r.envelope.argument("command")
	if scope := r.scope(); command != "" && scope.On(r.harness) {
		denials := scope.Explain(sandbox.Ran{
			Harness: r.harness, Command: command, Output: r.envelope.output(), Dir: cmp.Or(r.place.Dir, scope.Account, scope.Home),
		})
		r.report(trail.Denied, denials.Message(), denials...)
	}
	strays, err := r.guard.StraysSince(r.envelope.callID())
	r.report(trail.Stray, strays.Message(), strays.Found...)
	return err
}
