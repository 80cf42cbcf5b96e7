package hook

import (
	"errors"
	"io"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// PromptEvent names the envelope that precedes a prompt, under every harness.
const PromptEvent = "UserPromptSubmit"

// envelope is the JSON with which a harness announces a prompt or a tool call.
type envelope struct {
	event, tool, id, session, cwd string
	specialist                    string // the subagent that is working, if it is one
	root, input                   jsonedit.Value
}

func readEnvelope(r io.Reader) (e envelope, err error) {
	const limit = 64 << 20
	raw, err := io.ReadAll(io.LimitReader(r, limit+1))
	if err != nil {
		return e, text.InFile("the hook's input", err)
	}
	if len(raw) > limit {
		return e, errors.New("the hook's input is larger than the limit of 64 MiB")
	}
	doc, err := jsonedit.ParseObject(string(raw))
	if err != nil {
		var fault *text.Error
		if errors.As(err, &fault) {
			err = errors.New(fault.Cause) // the cure is for a person with an editor
		}
		return e, text.InFile("the hook's input", err)
	}
	if doc.Text == "" {
		return e, errors.New("the hook's input is empty")
	}
	e.root = doc.Root()
	for key, value := range jsonedit.Children(e.root) {
		switch key.Str {
		case "hook_event_name":
			e.event = value.Str
		case "agent_type":
			e.specialist = value.Str
		case "tool_name":
			e.tool = value.Str
		case "tool_use_id":
			e.id = value.Str
		case "session_id":
			e.session = value.Str
		case "cwd":
			e.cwd = value.Str
		case "tool_input":
			e.input = value
		}
	}
	return e, nil
}

// field returns a string that the tool cannot work without.
func (e envelope) field(name string) (string, error) {
	v := jsonedit.Member(e.input, name)
	if v.Str == "" && (name != "command" || v.Raw != `""`) {
		return "", errors.New("the " + e.tool + " call has no text in tool_input." + name)
	}
	return v.Str, nil
}

// member returns a string of the envelope itself, or "".
func (e envelope) member(name string) string { return jsonedit.Member(e.root, name).Str }

// argument returns a string of the tool's input, or "".
func (e envelope) argument(name string) string { return jsonedit.Member(e.input, name).Str }

// output is what a command printed, wherever the harness puts it.
func (e envelope) output() string {
	response := jsonedit.Member(e.root, "tool_response")
	return strings.Join([]string{
		response.Str,
		jsonedit.Member(response, "stdout").Str,
		jsonedit.Member(response, "stderr").Str,
		e.member("error"),
	}, "\n")
}
