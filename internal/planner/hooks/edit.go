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
	// pristine marks an account's file that holds only what Install wrote. It has no doc and no entries.
	pristine bool
}

func readHooks(d *plan.Draft, name string) (hooksFile, error) {
	raw, _, err := d.Read(name)
	if err != nil {
		return hooksFile{}, err
	}
	return parseHooks(name, raw)
}

// fault is an error at the line of one of the file's values.
func (f hooksFile) fault(at jsonedit.Value, cause, cure string) *text.Error {
	return &text.Error{File: f.name, Line: text.LineAt(f.doc.Text, at.Index), Cause: cause, Cure: cure}
}

func parseHooks(name, raw string) (hooksFile, error) {
	doc, err := jsonedit.ParseObject(raw)
	return hooksFile{name: name, doc: doc, entries: scan(doc)}, text.InFile(name, err)
}

// write plans the file with this tool's entries in order, and returns it so.
func (h Harness) write(d *plan.Draft, f hooksFile, call hookCall, dropLegacy bool) (hooksFile, error) {
	if !utf8.ValidString(call.program + call.account) {
		return f, &text.Error{File: f.name, Cause: "JSON cannot hold the hook's path, which is not UTF-8", Cure: "rename the directory"}
	}
	doc := h.removeUnwanted(f, dropLegacy)
	for _, s := range h.slots() {
		var err error
		if doc, err = h.setEntry(doc, s, call); err != nil {
			return f, text.InFile(f.name, err)
		}
	}
	if err := d.Write(plan.Put{Path: f.name, Data: doc.Raw(), Why: why}); err != nil {
		return f, err
	}
	return hooksFile{name: f.name, doc: doc, entries: scan(doc)}, nil
}

// removeUnwanted removes the entries that cannot be corrected in place: a second one for an
// event, or one whose wrong matcher also serves other people's handlers.
func (h Harness) removeUnwanted(f hooksFile, dropLegacy bool) jsonedit.Doc {
	free, unwanted := h.slots(), map[int]bool{}
	for _, e := range f.entries {
		i := slices.IndexFunc(free, func(s slot) bool { return s.event == e.event })
		switch {
		case !e.own:
			unwanted[e.handler.Index] = dropLegacy
		case i < 0 || !e.covers(free[i].matcher) && len(handlersOf(e.group).Array()) > 1:
			unwanted[e.handler.Index] = true
		default:
			free = slices.Delete(free, i, i+1)
		}
	}
	// From the end, so that the offsets of what is still to do stay right.
	doc, done := f.doc, len(f.doc.Text)
	for _, e := range slices.Backward(f.entries) {
		if !unwanted[e.handler.Index] || e.group.Index >= done {
			continue
		}
		done = e.group.Index
		handlers := handlersOf(e.group)
		if slices.ContainsFunc(handlers.Array(), func(v jsonedit.Value) bool { return !unwanted[v.Index] }) {
			doc = doc.Remove(handlers, func(_, v jsonedit.Value) bool { return unwanted[v.Index] })
		} else {
			groups := jsonedit.Member(jsonedit.Member(doc.Root(), "hooks"), e.event)
			doc = doc.Remove(groups, func(_, v jsonedit.Value) bool { return v.Index == e.group.Index })
		}
	}
	return doc
}

// setEntry corrects a slot's entry one value at a time, or adds it after the others.
func (h Harness) setEntry(doc jsonedit.Doc, s slot, call hookCall) (jsonedit.Doc, error) {
	command := call.command(s.event != beforeEvent)
	const maxFixes = 5
	for range maxFixes {
		e, found := firstOwn(slices.DeleteFunc(scan(doc), func(e entry) bool { return e.event != s.event }))
		switch {
		case !found:
			return addGroup(doc, s.event, `{"matcher":"`+s.matcher+`","hooks":[{"type":"command","command":`+jsonedit.Marshal(command)+`}]}`)
		case !e.covers(s.matcher):
			doc = doc.Set(e.group, "matcher", jsonedit.Marshal(s.matcher))
		case e.command != command:
			doc = doc.Set(e.handler, "command", jsonedit.Marshal(command))
		case jsonedit.Member(e.handler, "type").Str != "command":
			doc = doc.Set(e.handler, "type", `"command"`)
		case !h.runs(e, call):
			doc = doc.Remove(e.handler, h.weakens)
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
