package hookfile

import (
	"iter"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
)

// Claude Code and Codex keep their hooks in one shape:
//
//	{"hooks": {EVENT: [{"matcher": TOOLS, "hooks": [HANDLER, ...]}, ...]}}

// The events that the guard is registered for.
const (
	BeforeEvent  = "PreToolUse"
	AfterEvent   = "PostToolUse"
	FailureEvent = "PostToolUseFailure"
	PromptEvent  = hook.PromptEvent
)

// IsAfter reports whether an event follows a tool call.
func IsAfter(event string) bool { return event == AfterEvent || event == FailureEvent }

// The matchers of the entry before a tool call.
const (
	// EveryTool includes MCP servers' tools, which a suspension stops too.
	EveryTool = "*"
	// WritingTools is what an account has until its first upgrade by this release.
	WritingTools = "Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor"
)

// A Slot is one entry that this tool keeps. That for prompts has no matcher.
type Slot struct{ Event, Matcher string }

// Missing says that no entry fills the slot.
func (s Slot) Missing() string {
	switch s.Matcher {
	case "":
		return "there is no " + s.Event + " entry, so no prompt is checked"
	case EveryTool:
		return "no " + s.Event + " entry matches every tool, so reads and dispatches are not checked"
	}
	return "no " + s.Event + " entry matches " + s.Matcher
}

// Dialect is how a harness's hooks file differs from the common form.
type Dialect struct {
	// FileTools matches the tools that write files.
	FileTools string
	// HasFailureEvent says that a failed command has an event of its own.
	HasFailureEvent bool
	// HasOnFailure says that a handler can make its own failure or timeout a block.
	HasOnFailure bool
	// Digests says that the harness trusts a handler by a digest, so no unknown key is harmless.
	Digests bool
}

// Slots lists the entries that this tool keeps.
func (dialect Dialect) Slots() []Slot {
	slots := []Slot{{BeforeEvent, EveryTool}, {AfterEvent, "Bash"}, {PromptEvent, ""}}
	if dialect.HasFailureEvent {
		slots = append(slots, Slot{FailureEvent, "Bash"})
	}
	return slots
}

// An Entry is a handler of this tool or of the older scripts.
type Entry struct {
	Event              string
	group, Handler     jsonedit.Value
	GroupAt, HandlerAt int
	groupSize          int // its handlers, this one included
	Matcher            jsonedit.Value
	Command            string
	Call               Call
	Own                bool // not own means legacy
}

// events yields each event's list of groups. Of an event that stands twice only the last counts.
func events(doc jsonedit.Doc) iter.Seq2[string, jsonedit.Value] {
	return func(yield func(string, jsonedit.Value) bool) {
		all, last := jsonedit.Member(doc.Root(), "hooks"), map[string]int{}
		for event, groups := range jsonedit.Children(all) {
			last[event.Str] = groups.Index
		}
		for event, groups := range jsonedit.Children(all) {
			if groups.IsArray() && last[event.Str] == groups.Index && !yield(event.Str, groups) {
				return
			}
		}
	}
}

// scan finds the entries, in the order of the file.
func scan(doc jsonedit.Doc) []Entry {
	var found []Entry
	for event, groups := range events(doc) {
		for i, group := range jsonedit.Children(groups) {
			if !strings.Contains(group.Raw, "guard") {
				continue
			}
			handlers, matcher := handlersOf(group).Array(), jsonedit.Member(group, "matcher")
			for j, handler := range jsonedit.Children(handlersOf(group)) {
				e := Entry{Event: event, group: group, Handler: handler, GroupAt: int(i.Num), HandlerAt: int(j.Num)}
				e.Command = jsonedit.Member(handler, "command").Str
				e.Call, e.Own = ParseCommand(e.Command)
				if e.Own || isLegacy(e.Command) {
					e.Matcher, e.groupSize = matcher, len(handlers)
					found = append(found, e)
				}
			}
		}
	}
	return found
}

func handlersOf(group jsonedit.Value) jsonedit.Value {
	if handlers := jsonedit.Member(group, "hooks"); handlers.IsArray() {
		return handlers
	}
	return jsonedit.Value{}
}

func isLegacy(command string) bool {
	_, rest, ok := strings.Cut(command, "fs-schema-guard")
	name, _, script := strings.Cut(rest, ".sh")
	return ok && script && !strings.ContainsAny(name, " /")
}

// FirstOwn returns the first of this tool's entries.
func FirstOwn(entries []Entry) (Entry, bool) {
	if i := slices.IndexFunc(entries, func(e Entry) bool { return e.Own }); i >= 0 {
		return entries[i], true
	}
	return Entry{}, false
}

// Covers reports whether the entry fires for each of the tools. A matcher that
// is a regular expression is not relied on.
func (e Entry) Covers(tools string) bool {
	switch m := e.Matcher.Str; {
	case e.Event == PromptEvent:
		return true
	case m == "":
		return !e.Matcher.Exists() || e.Matcher.Raw == `""`
	case m == "*" || m == ".*" || m == tools:
		return true
	case strings.ContainsAny(m, `()[]{}*+?^$\. ,`):
		return false
	}
	for tool := range strings.SplitSeq(tools, "|") {
		if !strings.Contains("|"+e.Matcher.Str+"|", "|"+tool+"|") {
			return false
		}
	}
	return true
}

// MinTimeout is in seconds, and leaves the guard time on a machine that is stalling. A
// harness takes a hook that times out for consent.
const MinTimeout = 10

// weakens reports a handler's key that keeps it from blocking every time.
func (dialect Dialect) weakens(key, value jsonedit.Value) bool {
	switch key.Str {
	case "type", "command":
		return false
	case "statusMessage":
		return !jsonedit.IsString(value)
	case "timeout":
		return value.Num < MinTimeout || dialect.Digests && strings.ContainsAny(value.Raw, ".eE")
	case "async", "asyncRewake", "once":
		return value.Raw != "false"
	case "if", "args", "shell":
		return true
	case "onFailure":
		return !dialect.HasOnFailure || value.Str != "block"
	}
	return dialect.Digests // an unknown key may be part of what it takes a digest of
}

// Runs reports whether the harness would run the entry as it is meant to.
func (dialect Dialect) Runs(e Entry, call Call) bool {
	for key, value := range jsonedit.Children(e.Handler) {
		if dialect.weakens(key, value) {
			return false
		}
	}
	return jsonedit.Member(e.Handler, "type").Str == "command" && e.Command == call.Command(IsAfter(e.Event))
}

// BlocksOnFailure reports whether a timeout is no consent, as far as the harness can be told so.
func (dialect Dialect) BlocksOnFailure(e Entry) bool {
	return !dialect.HasOnFailure || jsonedit.Member(e.Handler, "onFailure").Str == "block"
}

// Intact reports whether the own entries are just those that write would leave.
func (dialect Dialect) Intact(entries []Entry, call Call) bool {
	return dialect.Fills(dialect.Slots(), entries, call) &&
		!slices.ContainsFunc(entries, func(e Entry) bool { return e.Own && !dialect.BlocksOnFailure(e) })
}

// Fills reports whether there is one own entry in order for each slot, and no other.
func (dialect Dialect) Fills(slots []Slot, entries []Entry, call Call) bool {
	for _, e := range entries {
		if !e.Own {
			continue
		}
		i := slices.IndexFunc(slots, func(s Slot) bool { return s.Event == e.Event })
		if i < 0 || !e.Covers(slots[i].Matcher) || !dialect.Runs(e, call) {
			return false
		}
		slots = slices.Delete(slots, i, i+1)
	}
	return len(slots) == 0
}
