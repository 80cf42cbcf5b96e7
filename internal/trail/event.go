// Package trail stores an account's audit trail: who changed it and what the
// guard stopped, as JSON Lines in its state directory. The guard appends on
// every block, so writing uses neither os.File nor reflection.
package trail

import (
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Kind names a sort of event.
type Kind string

// The kinds of event.
const (
	Change  Kind = "change"  // a command changed the account
	Blocked Kind = "blocked" // the guard blocked a call
	Stray   Kind = "stray"   // the guard reported a name that a command left
	Denied  Kind = "denied"  // the guard explained a denial by the sandbox
	Error   Kind = "error"   // the guard failed
)

// Kinds lists every kind of event.
func Kinds() []Kind { return []Kind{Change, Blocked, Stray, Denied, Error} }

// Event is one line of the trail. It never holds a command's text or a file's content.
type Event struct {
	Time    time.Time `json:"time"`    // Append sets it if it is zero
	Account string    `json:"account"` // the directory's name
	Kind    Kind      `json:"kind"`

	// Of a change.
	Run     string `json:"run,omitempty"`
	Command string `json:"command,omitempty"` // the subcommand, such as "settings set"
	Subject string `json:"subject,omitempty"` // the specialist, plugin, key, release or run
	Actor   string `json:"actor,omitempty"`   // as the caller gave it
	UID     *int   `json:"uid,omitempty"`     // the caller's real user id
	Why     string `json:"why,omitempty"`

	// Of the guard's events.
	Path    string `json:"path,omitempty"`
	Reason  string `json:"reason,omitempty"`
	Line    int    `json:"line,omitempty"` // of the rule in SCHEMA.md
	Harness string `json:"harness,omitempty"`
	Tool    string `json:"tool,omitempty"`
	Session string `json:"session,omitempty"` // the harness's id of the conversation
	Call    string `json:"call,omitempty"`    // the harness's id of the tool call
}

// MaxValue is the length in bytes at which a value is cut, and ends in "…".
const MaxValue = 1024

// lineStart begins every line. It cannot occur in a value, where quotes are escaped.
const lineStart = `{"time":"`

// timeLayout has a fixed width, so that times sort as text and overwrite one another whole.
const timeLayout = "2006-01-02T15:04:05.000000Z"

// appendLine adds the event as one line of JSON.
func (e *Event) appendLine(line []byte) []byte {
	text := func(key, value string) {
		if len(value) > MaxValue {
			value = strings.ToValidUTF8(value[:MaxValue], "") + "…"
		}
		if value != "" {
			line = gjson.AppendJSONString(append(line, `,"`+key+`":`...), value)
		}
	}
	line = append(e.Time.UTC().AppendFormat(append(line, lineStart...), timeLayout), '"')
	text("account", e.Account)
	text("kind", string(e.Kind))
	text("run", e.Run)
	text("command", e.Command)
	text("subject", e.Subject)
	text("actor", e.Actor)
	if e.UID != nil {
		line = append(line, `,"uid":`+strconv.Itoa(*e.UID)...)
	}
	text("why", e.Why)
	text("path", e.Path)
	text("reason", e.Reason)
	if e.Line != 0 {
		line = append(line, `,"line":`+strconv.Itoa(e.Line)...)
	}
	text("harness", e.Harness)
	text("tool", e.Tool)
	text("session", e.Session)
	text("call", e.Call)
	return append(line, "}\n"...)
}
