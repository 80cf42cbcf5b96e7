package trail

import "github.com/sitedesk/sitedesk-account/internal/layout"

// Stream says who is behind an event or a run. Each stream has a file of its own.
// The operator's only grows; the other two are bounded, since an agent can fill them.
type Stream string

// The streams.
const (
	Operator Stream = "operator"
	Job      Stream = "job"
	Agent    Stream = "agent"
)

// Streams lists every stream.
func Streams() []Stream { return []Stream{Operator, Job, Agent} }

// StreamOf returns the stream that a command's runs belong to.
func StreamOf(command string) Stream {
	switch command {
	case "settings set", "settings unset":
		return Agent
	case "reconcile", "agents-md":
		return Job
	}
	return Operator
}

func (e *Event) stream() Stream {
	if e.Kind != Change {
		return Agent
	}
	return StreamOf(e.Command)
}

// olderSuffix is what a full file gets, which replaces the one that had it. Formats 1
// and 2 did that with the operator's file too.
const olderSuffix = ".1"

func (s Stream) file() string { return "audit-" + string(s) + ".jsonl" }

func (s Stream) path() string { return layout.StateDir + "/" + s.file() }
