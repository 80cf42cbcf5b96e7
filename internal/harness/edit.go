package harness

import (
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/memo"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// hooksFile is a file of hooks, as read through a draft.
type hooksFile struct {
	name    string
	doc     jsonedit.Doc
	entries []entry
	// program is what the entries run, if they are known to be in order.
	program string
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

type parsedHooks struct {
	doc     jsonedit.Doc
	entries []entry
	err     error
}

// parsed holds the latest files, since each of an account's is asked about several times.
var parsed = memo.New[string, parsedHooks](512 << 10)

func parseHooks(name, raw string) (hooksFile, error) {
	p := parsed.Get(raw, 2*len(raw), func() parsedHooks {
		doc, err := jsonedit.ParseObject(raw)
		return parsedHooks{doc, scan(doc), err}
	})
	return hooksFile{name: name, doc: p.doc, entries: p.entries}, text.InFile(name, p.err)
}

// write plans the file with this tool's entries in order, and returns it so.
func (h Harness) write(d *plan.Draft, f hooksFile, call hookCall, dropLegacy bool) (hooksFile, error) {
	if !utf8.ValidString(call.program + call.account) {
		return f, &text.Error{
			File:  f.name,
			Cause: "JSON cannot hold the hook's path, which is not UTF-8",
			Cure:  "rename the directory",
		}
	}
	doc := h.removeUnwanted(f, dropLegacy)
	for _, s := range h.slots() {
		var err error
		if doc, err = h.setEntry(doc, s, call); err != nil {
			return f, text.InFile(f.name, err)
		}
	}
	if err := d.Write(plan.Put{Path: f.name, Data: doc.Raw(), Why: WhyHooks}); err != nil {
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
		case i < 0 || !e.covers(free[i].matcher) && e.groupSize > 1:
			unwanted[e.handler.Index] = true
		default:
			free = slices.Delete(free, i, i+1)
		}
	}
	// A group that loses every handler goes whole. The others are thinned out first,
	// which leaves each group at its position in its event.
	type position struct {
		event string
		group int
	}
	lost, emptied := map[position]int{}, map[position]bool{}
	for _, e := range f.entries {
		at := (position{e.event, e.groupAt})
		if unwanted[e.handler.Index] {
			lost[at]++
			emptied[at] = lost[at] == e.groupSize
		}
	}
	if len(lost) == 0 {
		return f.doc
	}
	var edits []text.Edit
	for _, e := range f.entries {
		if at := (position{e.event, e.groupAt}); lost[at] > 0 && !emptied[at] {
			edits = append(edits, without(handlersOf(e.group), func(_, offset int) bool { return unwanted[offset] }))
			delete(lost, at)
		}
	}
	doc := jsonedit.Doc{Text: text.Splice(f.doc.Text, edits...), Encoding: f.doc.Encoding}
	edits = nil
	for event, groups := range events(doc) {
		edits = append(edits, without(groups, func(i, _ int) bool { return emptied[position{event, i}] }))
	}
	doc.Text = text.Splice(doc.Text, edits...)
	return doc
}

// without is the edit that takes elements out of a list. It copies only the
// list, so that many such edits cost no more than one pass over the file.
func without(list jsonedit.Value, match func(position, offset int) bool) text.Edit {
	alone := jsonedit.Doc{Text: list.Raw}
	alone = alone.Remove(alone.Root(), func(i, v jsonedit.Value) bool { return match(int(i.Num), list.Index+v.Index) })
	return text.Edit{Start: list.Index, End: list.Index + len(list.Raw), Text: alone.Text}
}

// setEntry corrects a slot's entry one value at a time, or adds it after the others.
func (h Harness) setEntry(doc jsonedit.Doc, s slot, call hookCall) (jsonedit.Doc, error) {
	command := call.command(isAfter(s.event))
	const maxFixes = 7
	for range maxFixes {
		e, found := firstOwn(slices.DeleteFunc(scan(doc), func(e entry) bool { return e.event != s.event }))
		switch {
		case !found:
			return addGroup(doc, s.event, h.newGroup(s, command))
		case !e.covers(s.matcher):
			doc = doc.Set(e.group, "matcher", jsonedit.Marshal(s.matcher))
		case e.command != command:
			doc = doc.Set(e.handler, "command", jsonedit.Marshal(command))
		case jsonedit.Member(e.handler, "type").Str != "command":
			doc = doc.Set(e.handler, "type", `"command"`)
		case !h.runs(e, call):
			doc = doc.Remove(e.handler, h.weakens)
		case !h.blocksOnFailure(e):
			doc = doc.Set(e.handler, "onFailure", `"block"`)
		default:
			return doc, nil
		}
	}
	return doc, errors.New("the guard's " + s.event + " entry could not be mended; remove it and run hooks install")
}

func (h Harness) newGroup(s slot, command string) string {
	var matcher, onFailure string
	if s.matcher != "" {
		matcher = `"matcher":"` + s.matcher + `",`
	}
	if h == Claude {
		onFailure = `,"onFailure":"block"`
	}
	return `{` + matcher + `"hooks":[{"type":"command","command":` + jsonedit.Marshal(command) + onFailure + `}]}`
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
