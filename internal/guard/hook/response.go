package hook

import (
	"os"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

// response is what the guard has found out about one call, and has to say about it.
type response struct {
	harness  string
	envelope envelope
	place    guard.Place
	guard    *guard.Guard // nil if the call could not be read

	message string // for the agent; before a call, any message blocks it
	warning string // changes no verdict
	events  []trail.Event
}

// report adds to what the agent is told, and keeps an event for each decision behind it.
func (r *response) report(kind trail.Kind, message string, decisions ...guard.Decision) {
	r.message += message
	for _, d := range decisions {
		r.events = append(r.events, trail.Event{
			Kind: kind, Path: d.Path, Reason: string(d.Reason), Line: d.Line,
			Harness: r.harness, Tool: r.envelope.tool, Session: r.envelope.session, Call: r.envelope.id,
		})
	}
}

func (r *response) block(d guard.Decision) {
	kind := trail.Blocked
	if d.Reason == guard.BadInput {
		kind = trail.Error
	}
	r.report(kind, d.Message(), d)
}

// noteRan records that the hook runs. A failure needs no warning on every call:
// hooks status then shows an old time, and the next event warns.
func (r *response) noteRan() {
	if dir := r.guard.ManagedAccount(); dir != "" {
		_ = trail.NoteRan(dir, r.harness)
	}
}

// record writes the events to the trail of the agent's own account.
func (r *response) record() error {
	if len(r.events) == 0 {
		return nil
	}
	g := r.guard
	if g == nil { // the call failed before the account was looked for
		r.place.Agent = "" // which may be why
		g, _ = guard.New(r.place)
	}
	if g == nil || !g.InAccount() || r.isRecordedByAnother(g) {
		return nil
	}
	return trail.Append(g.Account(), r.events...)
}

// isRecordedByAnother reports that the guard is registered twice, as in the home and in
// the account, and that the other registration has taken on recording this answer.
func (r *response) isRecordedByAnother(g *guard.Guard) bool {
	if r.envelope.session == "" {
		return false
	}
	answer := r.envelope.callID() + "\x00" + r.message
	return !g.Claim(answer, os.Args[0]+" "+r.place.Account)
}

func (r *response) warn(consequence string, err error) {
	r.warning += "Warning: " + consequence + ": " + text.Printable(err.Error()) + "\n"
}
