package hook

import (
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
)

// response is what the guard has found out about one call, and has to say about it.
type response struct {
	envelope envelope
	place    guard.Place
	guard    *guard.Guard // nil if the call was not worth a look, or could not be read

	message string // for the agent; before a call, any message blocks it
	warning string // changes no verdict
}

// report adds to what the agent is told.
func (r *response) report(_, message string, _ ...guard.Decision) {
	r.message += message
}

func (r *response) block(d guard.Decision) { r.report("blocked", d.Message(), d) }

func (r *response) warn(consequence string, err error) {
	r.warning += "Warning: " + consequence + ": " + text.Printable(err.Error()) + "\n"
}
