package settings

import (
	"maps"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// OwnClasses returns the classes that are the operator's choice: those that are
// stricter than the base or new to it, and the recorded ones that still hold.
func OwnClasses(base, ours string, recorded map[string]Class) map[string]Class {
	b, errBase := File{Raw: base}.contract()
	o, errOurs := File{Raw: ours}.contract()
	if base == "" || errBase != nil || errOurs != nil {
		return recorded
	}
	own := map[string]Class{}
	for key, mine := range o.first {
		if was := b.first[key]; was == nil || mine.class > was.class {
			own[key] = mine.class
		} else if class := recorded[key]; class.valid() && class <= mine.class {
			own[key] = class
		}
	}
	return own
}

// ProtectClasses returns a base and a contract whose merge with theirs leaves
// no key looser than its own class: each such row is made an edit again.
func ProtectClasses(base, ours, theirs string, own map[string]Class) (string, string) {
	if len(own) == 0 {
		return base, ours
	}
	b, o, t, err := merge.ReadAll(base, ours, theirs, func(raw string) (*contract, error) { return File{Raw: raw}.contract() })
	if err != nil {
		return base, ours
	}
	setClass := func(r *row, class Class) text.Edit {
		at := r.Start + r.cells[1].At
		return text.Edit{Start: at, End: at + len(r.cells[1].Text), Text: string(class)}
	}
	var inBase, inOurs []text.Edit
	for key, class := range own {
		was, mine, next := b.first[key], o.first[key], t.first[key]
		if was == nil || mine == nil || mine.class != was.class || next != nil && next.class >= class {
			continue
		}
		other := preference
		if class == preference {
			other = guarded
		}
		inBase, inOurs = append(inBase, setClass(was, other)), append(inOurs, setClass(mine, class))
	}
	if len(inBase) == 0 {
		return base, ours
	}
	_, encoding, _ := text.Decode(ours) // it decoded above
	return text.Splice(b.src, inBase...), encoding.Encode(text.Splice(o.src, inOurs...))
}

// HiddenClasses keeps the own classes that a new base would not show as edits.
func HiddenClasses(base string, own map[string]Class) map[string]Class {
	if len(own) == 0 {
		return nil
	}
	b, err := File{Raw: base}.contract()
	if err != nil {
		return own
	}
	own = maps.Clone(own)
	maps.DeleteFunc(own, func(key string, class Class) bool { return b.first[key] == nil || b.first[key].class < class })
	return own
}
