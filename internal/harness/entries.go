package harness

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

const (
	beforeEvent  = "PreToolUse"
	afterEvent   = "PostToolUse"
	failureEvent = "PostToolUseFailure"
	promptEvent  = hook.PromptEvent
)

func isAfter(event string) bool { return event == afterEvent || event == failureEvent }

// The matchers of the entry before a tool call.
const (
	// everyTool includes MCP servers' tools, which a suspension stops too.
	everyTool = "*"
	// writingTools is what an account has until its first upgrade by this release.
	writingTools = "Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor"
)

// A slot is one entry that this tool keeps. That for prompts has no matcher.
type slot struct{ event, matcher string }

// missing says that no entry fills the slot.
func (s slot) missing() string {
	switch s.matcher {
	case "":
		return "there is no " + s.event + " entry, so no prompt is checked"
	case everyTool:
		return "no " + s.event + " entry matches every tool, so reads and dispatches are not checked"
	}
	return "no " + s.event + " entry matches " + s.matcher
}

// needs lists the events and tools that a capability depends on.
func (h Harness) needs(c Capability) []slot {
	switch {
	case c == FileTools && h == Codex:
		return []slot{{beforeEvent, "apply_patch"}}
	case c == FileTools:
		return []slot{{beforeEvent, "Write|Edit|MultiEdit|NotebookEdit"}}
	case c == ShellBefore:
		return []slot{{beforeEvent, "Bash"}}
	case h == Codex:
		return []slot{{beforeEvent, "Bash"}, {afterEvent, "Bash"}}
	}
	return []slot{{beforeEvent, "Bash"}, {afterEvent, "Bash"}, {failureEvent, "Bash"}}
}

func (h Harness) slots() []slot {
	slots := []slot{{beforeEvent, everyTool}, {afterEvent, "Bash"}, {promptEvent, ""}}
	if h == Claude {
		slots = append(slots, slot{failureEvent, "Bash"})
	}
	return slots
}

// An entry is a handler of this tool or of the older scripts.
type entry struct {
	event              string
	group, handler     jsonedit.Value
	groupAt, handlerAt int
	groupSize          int // its handlers, this one included
	matcher            jsonedit.Value
	command            string
	call               hookCall
	own                bool // not own means legacy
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
func scan(doc jsonedit.Doc) []entry {
	var found []entry
	for event, groups := range events(doc) {
		for i, group := range jsonedit.Children(groups) {
			if !strings.Contains(group.Raw, "guard") {
				continue
			}
			handlers, matcher := handlersOf(group).Array(), jsonedit.Member(group, "matcher")
			for j, handler := range jsonedit.Children(handlersOf(group)) {
				e := entry{event: event, group: group, handler: handler, groupAt: int(i.Num), handlerAt: int(j.Num)}
				e.command = jsonedit.Member(handler, "command").Str
				e.call, e.own = parseCommand(e.command)
				if e.own || isLegacy(e.command) {
					e.matcher, e.groupSize = matcher, len(handlers)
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

func firstOwn(entries []entry) (entry, bool) {
	if i := slices.IndexFunc(entries, func(e entry) bool { return e.own }); i >= 0 {
		return entries[i], true
	}
	return entry{}, false
}

// covers reports whether the entry fires for each of the tools. A matcher that
// is a regular expression is not relied on.
func (e entry) covers(tools string) bool {
	switch m := e.matcher.Str; {
	case e.event == promptEvent:
		return true
	case m == "":
		return !e.matcher.Exists() || e.matcher.Raw == `""`
	case m == "*" || m == ".*" || m == tools:
		return true
	case strings.ContainsAny(m, `()[]{}*+?^$\. ,`):
		return false
	}
	for tool := range strings.SplitSeq(tools, "|") {
		if !strings.Contains("|"+e.matcher.Str+"|", "|"+tool+"|") {
			return false
		}
	}
	return true
}

// minTimeout, in seconds, leaves the guard time on a machine that is stalling. A
// harness takes a hook that times out for consent.
const minTimeout = 10

// weakens reports a handler's key that keeps it from blocking every time.
func (h Harness) weakens(key, value jsonedit.Value) bool {
	switch key.Str {
	case "type", "command":
		return false
	case "statusMessage":
		return !isString(value)
	case "timeout":
		return value.Num < minTimeout || h == Codex && strings.ContainsAny(value.Raw, ".eE")
	case "async", "asyncRewake", "once":
		return value.Raw != "false"
	case "if", "args", "shell":
		return true
	case "onFailure":
		return h == Codex || value.Str != "block"
	}
	return h == Codex // an unknown key may be part of what it takes a digest of
}

func isString(v jsonedit.Value) bool { return strings.HasPrefix(v.Raw, `"`) }

// runs reports whether the harness would run the entry as it is meant to.
func (h Harness) runs(e entry, call hookCall) bool {
	for key, value := range jsonedit.Children(e.handler) {
		if h.weakens(key, value) {
			return false
		}
	}
	return jsonedit.Member(e.handler, "type").Str == "command" && e.command == call.command(isAfter(e.event))
}

// blocksOnFailure reports whether a timeout is no consent, as far as the harness can be told so.
func (h Harness) blocksOnFailure(e entry) bool {
	return h != Claude || jsonedit.Member(e.handler, "onFailure").Str == "block"
}

// intact reports whether the own entries are just those that write would leave.
func (h Harness) intact(entries []entry, call hookCall) bool {
	return h.fills(h.slots(), entries, call) &&
		!slices.ContainsFunc(entries, func(e entry) bool { return e.own && !h.blocksOnFailure(e) })
}

// fills reports whether there is one own entry in order for each slot, and no other.
func (h Harness) fills(slots []slot, entries []entry, call hookCall) bool {
	for _, e := range entries {
		if !e.own {
			continue
		}
		i := slices.IndexFunc(slots, func(s slot) bool { return s.event == e.event })
		if i < 0 || !e.covers(slots[i].matcher) || !h.runs(e, call) {
			return false
		}
		slots = slices.Delete(slots, i, i+1)
	}
	return len(slots) == 0
}
