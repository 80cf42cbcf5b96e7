package jsonedit

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Marshal is compact JSON for a value that always has one, such as a string or
// a struct of them, with <, > and & left readable.
func Marshal(v any) string {
	if s, ok := v.(string); ok &&
		!strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' || r == '"' || r == '\\' }) {
		return `"` + s + `"` // as most are, and an encoder for each shows in a pass
	}
	var out strings.Builder
	enc := json.NewEncoder(&out)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		panic(err)
	}
	return strings.TrimSuffix(out.String(), "\n")
}

// Set gives an object's key a value, written as compact JSON. With a Root that
// does not exist, it starts the file.
func (d Doc) Set(object Value, key, value string) Doc {
	if !object.Exists() {
		d.Text = "{}" + text.EOL(d.Text, 0)
		object = d.Root()
	}
	if old := Member(object, key); old.Exists() {
		return d.Replace(old, value)
	}
	separator := ": "
	for k, v := range Children(object) {
		if between := d.Text[end(k):v.Index]; !strings.Contains(between, "\n") {
			separator = between
		}
		break
	}
	return d.add(object, Marshal(key)+separator, value)
}

// Append adds a value, written as compact JSON, to the end of an array.
func (d Doc) Append(array Value, value string) Doc { return d.add(array, "", value) }

// Replace puts a value, written as compact JSON, in another's place.
func (d Doc) Replace(old Value, value string) Doc {
	if d.multiline() && (len(old.Raw) <= len("null") || strings.Contains(old.Raw, "\n")) {
		value = d.layout(value, d.indentAt(old.Index), old.Index)
	}
	return d.splice(text.Edit{Start: old.Index, End: end(old), Text: value})
}

// Remove takes the matching children out of an object or array.
func (d Doc) Remove(parent Value, match func(key, value Value) bool) Doc {
	var edits []text.Edit
	previous, leading, kept := 0, -1, false
	for k, v := range Children(parent) {
		start := v.Index
		if parent.IsObject() {
			start = k.Index
		}
		switch drop := match(k, v); {
		case drop && kept:
			edits = append(edits, text.Edit{Start: previous, End: end(v)})
		case drop && leading < 0:
			leading = start
		case !drop && !kept:
			kept = true
			if leading >= 0 {
				edits = append(edits, text.Edit{Start: leading, End: start})
			}
		}
		previous = end(v)
	}
	if !kept && leading >= 0 {
		edits = []text.Edit{{Start: parent.Index + 1, End: end(parent) - 1}}
	}
	return d.splice(edits...)
}

// add lays a new last child out like the one before it.
func (d Doc) add(parent Value, prefix, value string) Doc {
	lastStart, lastEnd, count := 0, 0, 0
	for k, v := range Children(parent) {
		lastStart, lastEnd = v.Index, end(v)
		if parent.IsObject() {
			lastStart = k.Index
		}
		count++
	}
	if count == 0 {
		child := prefix + value
		if d.multiline() {
			outer, eol := d.indentAt(parent.Index), text.EOL(d.Text, parent.Index)
			inner := outer + d.indentUnit()
			child = eol + inner + prefix + d.layout(value, inner, parent.Index) + eol + outer
		}
		return d.splice(text.Edit{Start: parent.Index + 1, End: end(parent) - 1, Text: child})
	}
	gap := d.Text[len(strings.TrimRight(d.Text[:lastStart], " \t\r\n")):lastStart]
	if strings.Contains(gap, "\n") {
		indent := d.indentAt(lastStart)
		gap, value = text.EOL(d.Text, lastStart)+indent, d.layout(value, indent, lastStart)
	} else if count == 1 && strings.Contains(d.Text, `": `) {
		gap = " "
	}
	return d.splice(text.Edit{Start: lastEnd, End: lastEnd, Text: "," + gap + prefix + value})
}

// multiline reports whether the file spreads its values over lines. An empty
// object has no style yet and gets the usual one.
func (d Doc) multiline() bool {
	root := d.Root().Raw
	return strings.Contains(root, "\n") || !strings.Contains(root, `"`)
}

func (d Doc) layout(value, indent string, at int) string {
	var out bytes.Buffer
	if json.Indent(&out, []byte(value), indent, d.indentUnit()) != nil {
		panic("jsonedit: the new value is not JSON: " + value)
	}
	return text.WithEOL(out.String(), text.EOL(d.Text, at))
}

// indentUnit is how much deeper the root's first child stands than the root.
func (d Doc) indentUnit() string {
	root := d.Root()
	for _, v := range Children(root) {
		if unit := strings.TrimPrefix(d.indentAt(v.Index), d.indentAt(root.Index)); unit != "" {
			return unit
		}
		break
	}
	return "  "
}

func (d Doc) indentAt(offset int) string {
	line := d.Text[strings.LastIndexByte(d.Text[:offset], '\n')+1 : offset]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func (d Doc) splice(edits ...text.Edit) Doc {
	return Doc{text.Splice(d.Text, edits...), d.Encoding}
}

func end(v Value) int { return v.Index + len(v.Raw) }
