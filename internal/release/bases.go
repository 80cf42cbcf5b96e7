package release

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

// Bases is an account's record while a run changes it, with the texts that it names.
type Bases struct {
	Record
	Draft  *plan.Draft
	Cache  Cache
	Loaded *Record

	NewTexts        state.Texts // by textID: those that this run brought, or found outside the base file
	stored          state.Texts // the base file, once it has been needed
	Err             error       // why the base file cannot be read
	CutShort        bool        // there is a pending file
	Unwritten       []string    // the specialists that its run was to add, and did not
	HasFormat1Files bool        // there are records of format 1
}

// ReadBases reads the record, and format 1's if no later run has replaced them.
func ReadBases(d *plan.Draft, cache Cache) (*Bases, error) {
	loaded, err := readRecord(d, cache)
	if err != nil {
		return nil, err
	}
	b := &Bases{Record: loaded.Clone(), Draft: d, Cache: cache, Loaded: loaded, NewTexts: make(state.Texts, 2*len(loaded.Files))}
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

// Add makes a text known, and returns its id.
func (b *Bases) Add(text string) string {
	id := b.Cache.TextID(text)
	b.NewTexts[id] = text
	return id
}

// Text returns "" for one that is lost. A merge then has no base, and loses nothing.
func (b *Bases) Text(id string) string {
	if text, ok := b.NewTexts[id]; ok || id == "" {
		return text
	}
	if text := b.StoredTexts()[id]; text != "" && b.Cache.TextID(text) == id {
		return text
	}
	return ""
}

func (b *Bases) StoredTexts() state.Texts {
	if b.stored == nil {
		b.stored, b.Err = state.ReadTexts(b.Draft, state.BaseTextsFile)
	}
	return b.stored
}

func (b *Bases) Keys() []string { return slices.Sorted(maps.Keys(b.Files)) }

// Get returns the template as it was last merged into a file, or "".
func (b *Bases) Get(key string) string { return b.Text(b.Files[key].Base) }

// Set records the template that a file now holds. With no text it forgets the file.
func (b *Bases) Set(key, template string) {
	if template == "" {
		delete(b.Files, key)
		return
	}
	f, id := b.Files[key], b.Add(template)
	if f.Base != id && !slices.Contains(f.Had, f.Base) {
		f.Had = AppendLast(f.Had, maxHad, f.Base)
	}
	if slices.Contains(f.Had, id) {
		f.Had = Without(f.Had, id)
	}
	f.Base = id
	b.Files[key] = f
}

// Rename moves a file's record to the key that a release has given it.
func (b *Bases) Rename(from, to string) {
	f, known := b.Files[from]
	if !known {
		return
	}
	delete(b.Files, from)
	f.Earlier, f.Was = f.FormerKeys(), from
	if i := slices.Index(f.Earlier, to); i >= 0 { // it gets an earlier name back
		f.Earlier, f.Was = Without(f.Earlier[:i]), ""
	}
	b.Files[to] = f
}

// Outdated reports whether a file's text is a template that the account had before its base.
func (b *Bases) Outdated(key, text string) bool {
	had := b.Files[key].Had
	return len(had) > 0 && slices.Contains(had, b.Cache.TextID(text))
}

// Keep records that the operator chose a file's text, so that it counts as an
// edit even if it is an earlier template. It comes after set.
func (b *Bases) Keep(key, text string) {
	if b.Outdated(key, text) {
		f := b.Files[key]
		f.Had = Without(f.Had, b.Cache.TextID(text))
		b.Files[key] = f
	}
}

// textIDs lists the texts that a record needs.
func (r *Record) textIDs() []string {
	ids := slices.Collect(maps.Values(r.Format1))
	for _, f := range r.Files {
		ids = append(ids, f.Base)
	}
	return Without(ids, "")
}

func (b *Bases) TextsOf(r *Record) state.Texts {
	texts := state.Texts{}
	for _, id := range r.textIDs() {
		if text := b.Text(id); text != "" {
			texts[id] = text
		}
	}
	return texts
}

func (b *Bases) Changed() bool {
	return b.Release != b.Loaded.Release || b.HeldTo() != b.Loaded.HeldTo() ||
		!reflect.DeepEqual(&b.Record, b.Loaded) && b.Marshal() != b.Loaded.Marshal()
}

// Save writes the record of a run that is no upgrade. The texts go first, and
// none is dropped, so that whichever record a kill leaves finds its own.
func (b *Bases) Save(phase plan.Phase) error {
	if _, hasTexts, _ := b.Draft.Type(state.BaseTextsFile); (hasTexts || b.Release == "") && !b.CutShort && !b.Changed() {
		return nil
	}
	texts := b.TextsOf(&b.Record)
	maps.Copy(texts, b.TextsOf(b.Loaded))
	if b.Err != nil {
		return b.Err
	}
	if err := state.WriteTexts(b.Draft, state.BaseTextsFile, texts, WhyTemplate, phase); err != nil {
		return err
	}
	if err := b.WriteRecord(phase); err != nil {
		return err
	}
	return b.RemoveReplaced()
}

func (b *Bases) WriteRecord(phase plan.Phase) error {
	b.Draft.Releases = AppendLast(b.Draft.Releases, maxLeft, slices.Concat(b.Loaded.Releases(), b.Releases())...)
	return b.Draft.Write(plan.Put{Path: state.ReleaseFile, Data: b.Marshal(), Why: WhyTemplate, Phase: phase})
}

// RemoveReplaced removes the files whose place the record has taken.
func (b *Bases) RemoveReplaced() error {
	if b.HasFormat1Files || b.CutShort {
		if err := cmp.Or(b.Draft.Remove(format1Templates, WhyTemplate, plan.Late), b.Draft.Remove(format1Source, WhyTemplate, plan.Late)); err != nil {
			return err
		}
	}
	return b.Draft.Remove(PendingFile, WhyTemplate, plan.Late)
}
