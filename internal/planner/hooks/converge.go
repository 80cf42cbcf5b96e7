package hooks

import (
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// hooksFile is a file of hooks, as read through a draft.
type hooksFile struct {
	name    string
	doc     jsonedit.Doc
	entries []entry
}

func parseHooks(name, raw string, readErr error) (hooksFile, error) {
	if readErr != nil {
		return hooksFile{}, readErr
	}
	doc, err := jsonedit.ParseObject(raw)
	return hooksFile{name, doc, scan(doc)}, text.InFile(name, err)
}

// write plans the file with this tool's entries in order, and returns it so.
func (h Harness) write(d *plan.Draft, f hooksFile, call hookCall, dropLegacy bool) (hooksFile, error) {
	if !utf8.ValidString(call.program + call.account) {
		return f, &text.Error{File: f.name, Cause: "JSON cannot hold the hook's path, which is not UTF-8", Cure: "rename the directory"}
	}
	doc := h.drop(f, dropLegacy)
	for _, s := range h.slots() {
		var err error
		if doc, err = h.fill(doc, s, call); err != nil {
			return f, text.InFile(f.name, err)
		}
	}
	if err := d.Write(plan.Put{Path: f.name, Data: doc.Raw(), Why: why}); err != nil {
		return f, err
	}
	return hooksFile{f.name, doc, scan(doc)}, nil
}

// drop removes the entries that cannot be mended in place: a second one for an
// event, or one whose wrong matcher also serves other people's handlers.
func (h Harness) drop(f hooksFile, dropLegacy bool) jsonedit.Doc {
	free, doomed := h.slots(), map[int]bool{}
	for _, e := range f.entries {
		i := slices.IndexFunc(free, func(s slot) bool { return s.event == e.event })
		switch {
		case !e.own:
			doomed[e.handler.Index] = dropLegacy
		case i < 0 || !e.covers(free[i].matcher) && len(handlersOf(e.group).Array()) > 1:
			doomed[e.handler.Index] = true
		default:
			free = slices.Delete(free, i, i+1)
		}
	}
	// From the end, so that the offsets of what is still to do stay right.
	doc, done := f.doc, len(f.doc.Text)
	for _, e := range slices.Backward(f.entries) {
		if !doomed[e.handler.Index] || e.group.Index >= done {
			continue
		}
		done = e.group.Index
		handlers := handlersOf(e.group)
		if slices.ContainsFunc(handlers.Array(), func(v jsonedit.Value) bool { return !doomed[v.Index] }) {
			doc = doc.Remove(handlers, func(_, v jsonedit.Value) bool { return doomed[v.Index] })
		} else {
			groups := jsonedit.Member(jsonedit.Member(doc.Root(), "hooks"), e.event)
			doc = doc.Remove(groups, func(_, v jsonedit.Value) bool { return v.Index == e.group.Index })
		}
	}
	return doc
}

type handlerJSON struct {
	Type    string `json:"type"`
	Command string `json:"command"`
}

type groupJSON struct {
	Matcher string        `json:"matcher"`
	Hooks   []handlerJSON `json:"hooks"`
}

// fill mends a slot's entry one value at a time, or adds it after the others.
func (h Harness) fill(doc jsonedit.Doc, s slot, call hookCall) (jsonedit.Doc, error) {
	command := call.command(s.after())
	const mends = 5
	for range mends {
		e, found := firstOwn(slices.DeleteFunc(scan(doc), func(e entry) bool { return e.event != s.event }))
		switch {
		case !found:
			return addGroup(doc, s.event, jsonedit.Marshal(groupJSON{s.matcher, []handlerJSON{{"command", command}}}))
		case !e.covers(s.matcher):
			doc = doc.Set(e.group, "matcher", jsonedit.Marshal(s.matcher))
		case e.command != command:
			doc = doc.Set(e.handler, "command", jsonedit.Marshal(command))
		case jsonedit.Member(e.handler, "type").Str != "command":
			doc = doc.Set(e.handler, "type", `"command"`)
		case !h.runs(e, call):
			doc = doc.Remove(e.handler, h.hinders)
		default:
			return doc, nil
		}
	}
	return doc, errors.New("the guard's " + s.event + " entry could not be mended; remove it and run hooks install")
}

func addGroup(doc jsonedit.Doc, event, group string) (jsonedit.Doc, error) {
	hooks := jsonedit.Member(doc.Root(), "hooks")
	switch groups := jsonedit.Member(hooks, event); {
	case !jsonedit.Given(hooks):
		return doc.Set(doc.Root(), "hooks", `{"`+event+`":[`+group+`]}`), nil
	case !hooks.IsObject():
		return doc, doc.Fault(hooks, `"hooks" is not an object`, `write it as {"EVENT": [...]}`)
	case !jsonedit.Given(groups):
		return doc.Set(hooks, event, "["+group+"]"), nil
	case !groups.IsArray():
		return doc, doc.Fault(groups, `"`+event+`" is not a list`, "put its entries between [ and ]")
	default:
		return doc.Append(groups, group), nil
	}
}

// rows judges each capability by the entries in a file. want gives the call
// that an entry should make, and waiting, if not nil, what else it waits for.
func (h Harness) rows(f hooksFile, want func(entry) hookCall, waiting func(entry) (State, string), cure string) []Row {
	rows := allRows(h, Enforced, "")
	for i := range rows {
		r := &rows[i]
		for _, need := range h.needs(r.Capability) {
			if r.State, r.Detail = h.stateOf(f, need, want, waiting, cure); r.State != Enforced {
				break
			}
		}
		if r.State == NotInstalled && h.legacyServes(f, r.Capability) {
			r.State, r.Detail = Legacy, "only the older script is registered; "+cure
		}
	}
	return rows
}

func (h Harness) stateOf(f hooksFile, need slot, want func(entry) hookCall, waiting func(entry) (State, string), cure string) (State, string) {
	state, detail := NotInstalled, cure
	if _, some := firstOwn(f.entries); some {
		detail = "no " + need.event + " entry matches " + need.matcher + "; " + cure
	}
	for _, e := range f.entries {
		if !e.own || e.event != need.event || !e.covers(need.matcher) {
			continue
		}
		switch call := want(e); {
		case e.call.account != "" && e.call.account != call.account:
			state, detail = NotInstalled, "the hook names another directory, "+e.call.account+"; "+cure
		case !h.runs(e, call):
			state, detail = NotInstalled, "the "+e.event+" entry was changed; "+cure
		case programFault(call.program) != "":
			state, detail = NotInstalled, programFault(call.program)+", so every write is blocked; "+cure
		case waiting == nil:
			return Enforced, ""
		default:
			if state, detail = waiting(e); state == Enforced {
				return state, ""
			}
		}
	}
	return state, detail
}

// legacyServes knows that the older scripts never judged a command before it ran.
func (h Harness) legacyServes(f hooksFile, c Capability) bool {
	return slices.ContainsFunc(f.entries, func(e entry) bool {
		return !e.own && (c == FileTools && e.event == beforeEvent && e.covers("Write") || c == ShellAfter && e.event == afterEvent)
	})
}
