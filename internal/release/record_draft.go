package release

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// WhyTemplate is the reason that the steps of a merge give.
const WhyTemplate = "template"

// RecordDraft is an account's record while a run changes it, with the texts that it names.
type RecordDraft struct {
	fullRecord
	// Interruption is nil unless a run that merged templates did not finish.
	// The record then already says what that run really did.
	Interruption *Interruption

	d      *plan.Draft
	cache  Cache
	stored *fullRecord // as it is on disk

	texts     state.Texts      // by id: those that this run brought, or found outside the store
	store     *state.TextStore // once it has been needed
	storeErr  error
	converted bool // the record was made from the files of an older format
}

// OpenRecord reads an account's record, whatever its format.
func OpenRecord(d *plan.Draft, cache Cache) (*RecordDraft, error) {
	r, err := openStoredRecord(d, cache)
	if err != nil {
		return nil, err
	}
	if err := r.convertFormat1(); err != nil {
		return nil, err
	}
	r.recover()
	return r, nil
}

func openStoredRecord(d *plan.Draft, cache Cache) (*RecordDraft, error) {
	stored, err := cache.fullRecord(d)
	if err != nil {
		return nil, err
	}
	texts := make(state.Texts, 2*len(stored.Files))
	return &RecordDraft{fullRecord: stored.clone(), d: d, cache: cache, stored: stored, texts: texts}, nil
}

// AddText makes a text known, so that it need not be read from the store. It returns its id.
func (r *RecordDraft) AddText(text string) string {
	id := r.cache.textID(text)
	r.texts[id] = text
	return id
}

// Text returns the text of an id. It reports false for no id, and for a text
// that is lost: a merge then has no base, and loses nothing.
func (r *RecordDraft) Text(id string) (string, bool) {
	if text, ok := r.texts[id]; ok || id == "" {
		return text, ok
	}
	text, ok := r.textStore().Get(id)
	if !ok || r.cache.textID(text) != id {
		return "", false
	}
	return text, true
}

func (r *RecordDraft) textStore() *state.TextStore {
	if r.store == nil {
		r.store, r.storeErr = state.ReadTextStore(r.d)
	}
	return r.store
}

// Base returns the template as it was last merged into a file.
func (r *RecordDraft) Base(key string) (string, bool) {
	id := r.Files[key].Base
	if _, inHand := r.texts[id]; !inHand && id != "" {
		// A file that nobody has edited is its own base, which spares reading the store.
		if ours, exists, err := r.d.Read(key); exists && err == nil {
			r.AddText(ours)
		}
	}
	return r.Text(id)
}

// HasBase reports whether a text is the recorded base of a file.
func (r *RecordDraft) HasBase(key, text string) bool {
	return r.Files[key].Base == r.idOf(key, text)
}

// idOf returns the id of a text. Mostly that is the file's base, and comparing costs less than hashing.
func (r *RecordDraft) idOf(key, text string) string {
	id := r.Files[key].Base
	if base, inHand := r.texts[id]; inHand && base == text {
		return id
	}
	return r.cache.textID(text)
}

// CheckBase says why a text could not be recorded as the base of a file. A file
// that was merged without that would look edited.
func (r *RecordDraft) CheckBase(key, text string) error {
	if r.HasBase(key, text) {
		return r.storeErr
	}
	r.textStore()
	return cmp.Or(r.storeErr, r.d.Writable(state.TextStoreFile), r.d.Writable(state.ReleaseFile))
}

// SetBase records the template that a file now holds.
func (r *RecordDraft) SetBase(key, template string) {
	f, id := r.Files[key], r.idOf(key, template)
	r.texts[id] = template
	if f.Base != id && !slices.Contains(f.EarlierBases, f.Base) {
		f.EarlierBases = appendLast(f.EarlierBases, maxEarlierBases, f.Base)
	}
	if slices.Contains(f.EarlierBases, id) {
		f.EarlierBases = without(f.EarlierBases, id)
	}
	f.Base, f.OtherBase = id, ""
	r.Files[key] = f
}

// Update changes what is recorded of a file.
func (r *RecordDraft) Update(key string, change func(*FileRecord)) {
	f := r.Files[key]
	change(&f)
	r.Files[key] = f
}

// Forget removes a file from the record.
func (r *RecordDraft) Forget(key string) { delete(r.Files, key) }

// Rename moves a file's record to the key that a release has given it.
func (r *RecordDraft) Rename(from, to string) {
	f, known := r.Files[from]
	if !known {
		return
	}
	delete(r.Files, from)
	f.EarlierKeys, f.RenamedFrom = f.FormerKeys(), from
	if i := slices.Index(f.EarlierKeys, to); i >= 0 { // it gets an earlier name back
		f.EarlierKeys, f.RenamedFrom = without(f.EarlierKeys[:i]), ""
	}
	r.Files[to] = f
}

// IsEarlierBase reports whether a text is a template that a file had before its base.
func (r *RecordDraft) IsEarlierBase(key, text string) bool {
	earlier := r.Files[key].EarlierBases
	return len(earlier) > 0 && slices.Contains(earlier, r.cache.textID(text))
}

// CountAsEdit records that the operator chose a file's text, even if it is an
// earlier template. It comes after SetBase.
func (r *RecordDraft) CountAsEdit(key, text string) {
	if r.IsEarlierBase(key, text) {
		r.Update(key, func(f *FileRecord) { f.EarlierBases = without(f.EarlierBases, r.cache.textID(text)) })
	}
}

func (r *RecordDraft) changed() bool {
	if r.Release != r.stored.Release || r.HeldTo() != r.stored.HeldTo() {
		return true
	}
	return !reflect.DeepEqual(&r.fullRecord, r.stored) && r.marshal() != r.stored.marshal()
}

// Save plans the record and its texts. A run that merges gives plan.Late, which
// makes the record its closing step and its history record the journal.
func (r *RecordDraft) Save(phase plan.Phase) error {
	if err := r.saveTexts(); err != nil {
		return err
	}
	if r.changed() {
		needed := slices.Concat(r.stored.Releases(), r.Releases())
		r.d.Releases = appendLast(r.d.Releases, maxFormerReleases, needed...)
		err := r.d.Write(plan.Put{Path: state.ReleaseFile, Data: r.marshal(), Why: WhyTemplate, Phase: phase})
		if err != nil {
			return err
		}
	}
	return r.removeOlderFiles()
}

// saveTexts plans the store, if the record names other texts than before or the store is missing.
func (r *RecordDraft) saveTexts() error {
	before, after := r.stored.textIDs(), r.textIDs()
	if maps.Equal(before, after) && r.Interruption == nil && (len(after) == 0 || r.d.Has(state.TextStoreFile)) {
		return nil
	}
	store := r.textStore()
	if r.storeErr != nil {
		return r.storeErr
	}
	change := state.TextChange{Current: state.Texts{}, Replaced: state.Texts{}, Successors: map[string]string{}}
	for id := range after {
		if text, ok := r.Text(id); ok {
			change.Current[id] = text
		}
	}
	for id := range before {
		if text, ok := r.Text(id); ok && !after[id] {
			change.Replaced[id] = text
		}
	}
	for _, key := range r.Keys() {
		f := r.Files[key]
		if n := len(f.EarlierBases); n > 0 {
			change.Successors[f.EarlierBases[n-1]] = f.Base
		}
		if id := r.stored.Files[key].Base; id != "" && id != f.Base {
			change.Successors[id] = f.Base
		}
	}
	return store.Write(r.d, change, WhyTemplate)
}
