// Package hookfile reads harnesses' JSON settings, and keeps the guard's entries in those
// of Claude Code and Codex.
package hookfile

import (
	"errors"
	"slices"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/memo"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// File is a file of hooks, as read through a draft.
type File struct {
	Name    string
	Doc     jsonedit.Doc
	Entries []Entry
	// Program is what the entries run, if they are known to be in order.
	Program string
}

// Read parses a file of a draft. An absent one is empty.
func Read(d *plan.Draft, name string) (File, error) {
	raw, _, err := d.Read(name)
	if err != nil {
		return File{}, err
	}
	return Parse(name, raw)
}

// Fault is an error at the line of one of the file's values.
func (f File) Fault(at jsonedit.Value, cause, cure string) *text.Error {
	return &text.Error{File: f.Name, Line: text.LineAt(f.Doc.Text, at.Index), Cause: cause, Cure: cure}
}

type parsedHooks struct {
	doc     jsonedit.Doc
	entries []Entry
	err     error
}

// parsed holds the latest files, since each of an account's is asked about several times.
var parsed = memo.New[string, parsedHooks](512 << 10)

// Parse reads the bytes of a file, and finds its entries.
func Parse(name, raw string) (File, error) {
	p := parsed.Get(raw, 2*len(raw), func() parsedHooks {
		doc, err := jsonedit.ParseObject(raw)
		return parsedHooks{doc, scan(doc), err}
	})
	return File{Name: name, Doc: p.doc, Entries: p.entries}, text.InFile(name, p.err)
}

// Write plans the file with this tool's entries in order, and returns it so.
func (dialect Dialect) Write(d *plan.Draft, f File, call Call, dropLegacy bool) (File, error) {
	if !utf8.ValidString(call.Program + call.Account) {
		return f, &text.Error{
			File:  f.Name,
			Cause: "JSON cannot hold the hook's path, which is not UTF-8",
			Cure:  "rename the directory",
		}
	}
	doc := dialect.RemoveUnwanted(f, dropLegacy)
	for _, s := range dialect.Slots() {
		var err error
		if doc, err = dialect.SetEntry(doc, s, call); err != nil {
			return f, text.InFile(f.Name, err)
		}
	}
	if err := d.Write(plan.Put{Path: f.Name, Data: doc.Raw(), Why: Why}); err != nil {
		return f, err
	}
	return File{Name: f.Name, Doc: doc, Entries: scan(doc)}, nil
}

// RemoveUnwanted removes the entries that cannot be corrected in place: a second one for an
// event, or one whose wrong matcher also serves other people's handlers.
func (dialect Dialect) RemoveUnwanted(f File, dropLegacy bool) jsonedit.Doc {
	free, unwanted := dialect.Slots(), map[int]bool{}
	for _, e := range f.Entries {
		i := slices.IndexFunc(free, func(s Slot) bool { return s.Event == e.Event })
		switch {
		case !e.Own:
			unwanted[e.Handler.Index] = dropLegacy
		case i < 0 || !e.Covers(free[i].Matcher) && e.groupSize > 1:
			unwanted[e.Handler.Index] = true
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
	for _, e := range f.Entries {
		at := (position{e.Event, e.GroupAt})
		if unwanted[e.Handler.Index] {
			lost[at]++
			emptied[at] = lost[at] == e.groupSize
		}
	}
	if len(lost) == 0 {
		return f.Doc
	}
	var edits []text.Edit
	for _, e := range f.Entries {
		if at := (position{e.Event, e.GroupAt}); lost[at] > 0 && !emptied[at] {
			edits = append(edits, without(handlersOf(e.group), func(_, offset int) bool { return unwanted[offset] }))
			delete(lost, at)
		}
	}
	doc := jsonedit.Doc{Text: text.Splice(f.Doc.Text, edits...), Encoding: f.Doc.Encoding}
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

// SetEntry corrects a slot's entry one value at a time, or adds it after the others.
func (dialect Dialect) SetEntry(doc jsonedit.Doc, s Slot, call Call) (jsonedit.Doc, error) {
	command := call.Command(IsAfter(s.Event))
	const maxFixes = 7
	for range maxFixes {
		e, found := FirstOwn(slices.DeleteFunc(scan(doc), func(e Entry) bool { return e.Event != s.Event }))
		switch {
		case !found:
			return addGroup(doc, s.Event, dialect.newGroup(s, command))
		case !e.Covers(s.Matcher):
			doc = doc.Set(e.group, "matcher", jsonedit.Marshal(s.Matcher))
		case e.Command != command:
			doc = doc.Set(e.Handler, "command", jsonedit.Marshal(command))
		case jsonedit.Member(e.Handler, "type").Str != "command":
			doc = doc.Set(e.Handler, "type", `"command"`)
		case !dialect.Runs(e, call):
			doc = doc.Remove(e.Handler, dialect.weakens)
		case !dialect.BlocksOnFailure(e):
			doc = doc.Set(e.Handler, "onFailure", `"block"`)
		default:
			return doc, nil
		}
	}
	return doc, errors.New("the guard's " + s.Event + " entry could not be mended; remove it and run hooks install")
}

func (dialect Dialect) newGroup(s Slot, command string) string {
	var matcher, onFailure string
	if s.Matcher != "" {
		matcher = `"matcher":"` + s.Matcher + `",`
	}
	if dialect.HasOnFailure {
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

// Why is the reason that the steps which register the guard give.
const Why = "hooks"
