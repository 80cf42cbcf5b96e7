package upgrade

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"reflect"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// bases is an account's record while a run changes it, with the texts that it names.
type bases struct {
	record
	d      *plan.Draft
	cache  Cache
	loaded *record

	texts     state.Texts // by textID: those that this run brought, or found outside the base file
	stored    state.Texts // the base file, once it has been needed
	err       error       // why the base file cannot be read
	cutShort  bool        // there is a pending file
	unwritten []string    // the specialists that its run was to add, and did not
	format1   bool        // there are records of format 1
}

// readBases reads the record, and format 1's if no later run has replaced them.
func readBases(d *plan.Draft, cache Cache) (*bases, error) {
	loaded, err := readRecord(d, cache)
	if err != nil {
		return nil, err
	}
	b := &bases{record: loaded.clone(), d: d, cache: cache, loaded: loaded, texts: make(state.Texts, 2*len(loaded.Files))}
	if len(b.Files) == 0 {
		err = b.readFormat1()
	}
	if err == nil {
		err = b.readPending()
	}
	return b, err
}

// textID names a text by its content.
func textID(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// add makes a text known, and returns its id.
func (b *bases) add(text string) string {
	id := b.cache.textID(text)
	b.texts[id] = text
	return id
}

// text returns "" for one that is lost. A merge then has no base, and loses nothing.
func (b *bases) text(id string) string {
	if text, ok := b.texts[id]; ok || id == "" {
		return text
	}
	if text := b.storedTexts()[id]; text != "" && b.cache.textID(text) == id {
		return text
	}
	return ""
}

func (b *bases) storedTexts() state.Texts {
	if b.stored == nil {
		b.stored, b.err = state.ReadTexts(b.d, state.BaseTextsFile)
	}
	return b.stored
}

func (b *bases) keys() []string { return slices.Sorted(maps.Keys(b.Files)) }

// get returns the template as it was last merged into a file, or "".
func (b *bases) get(key string) string { return b.text(b.Files[key].Base) }

// set records the template that a file now holds. With no text it forgets the file.
func (b *bases) set(key, template string) {
	if template == "" {
		delete(b.Files, key)
		return
	}
	f, id := b.Files[key], b.add(template)
	if f.Base != id && !slices.Contains(f.Had, f.Base) {
		f.Had = appendLast(f.Had, maxHad, f.Base)
	}
	if slices.Contains(f.Had, id) {
		f.Had = without(f.Had, id)
	}
	f.Base = id
	b.Files[key] = f
}

// rename moves a file's record to the key that a release has given it.
func (b *bases) rename(from, to string) {
	f, known := b.Files[from]
	if !known {
		return
	}
	delete(b.Files, from)
	f.Earlier, f.Was = f.formerKeys(), from
	if i := slices.Index(f.Earlier, to); i >= 0 { // it gets an earlier name back
		f.Earlier, f.Was = without(f.Earlier[:i]), ""
	}
	b.Files[to] = f
}

// outdated reports whether a file's text is a template that the account had before its base.
func (b *bases) outdated(key, text string) bool {
	had := b.Files[key].Had
	return len(had) > 0 && slices.Contains(had, b.cache.textID(text))
}

// keep records that the operator chose a file's text, so that it counts as an
// edit even if it is an earlier template. It comes after set.
func (b *bases) keep(key, text string) {
	if b.outdated(key, text) {
		f := b.Files[key]
		f.Had = without(f.Had, b.cache.textID(text))
		b.Files[key] = f
	}
}

// textIDs lists the texts that a record needs.
func (r *record) textIDs() []string {
	ids := slices.Collect(maps.Values(r.Format1))
	for _, f := range r.Files {
		ids = append(ids, f.Base)
	}
	return without(ids, "")
}

func (b *bases) textsOf(r *record) state.Texts {
	texts := state.Texts{}
	for _, id := range r.textIDs() {
		if text := b.text(id); text != "" {
			texts[id] = text
		}
	}
	return texts
}

func (b *bases) changed() bool {
	return b.Release != b.loaded.Release || b.own() != b.loaded.own() ||
		!reflect.DeepEqual(&b.record, b.loaded) && b.marshal() != b.loaded.marshal()
}

// save writes the record of a run that is no upgrade. The texts go first, and
// none is dropped, so that whichever record a kill leaves finds its own.
func (b *bases) save(phase plan.Phase) error {
	if _, hasTexts, _ := b.d.Type(state.BaseTextsFile); (hasTexts || b.Release == "") && !b.cutShort && !b.changed() {
		return nil
	}
	texts := b.textsOf(&b.record)
	maps.Copy(texts, b.textsOf(b.loaded))
	if b.err != nil {
		return b.err
	}
	if err := state.WriteTexts(b.d, state.BaseTextsFile, texts, why, phase); err != nil {
		return err
	}
	if err := b.writeRecord(phase); err != nil {
		return err
	}
	return b.removeReplaced()
}

func (b *bases) writeRecord(phase plan.Phase) error {
	b.d.Releases = appendLast(b.d.Releases, maxLeft, slices.Concat(b.loaded.releases(), b.releases())...)
	return b.d.Write(plan.Put{Path: state.ReleaseFile, Data: b.marshal(), Why: why, Phase: phase})
}

// removeReplaced removes the files whose place the record has taken.
func (b *bases) removeReplaced() error {
	if b.format1 || b.cutShort {
		if err := cmp.Or(b.d.Remove(format1Templates, why, plan.Late), b.d.Remove(format1Source, why, plan.Late)); err != nil {
			return err
		}
	}
	return b.d.Remove(pendingFile, why, plan.Late)
}
