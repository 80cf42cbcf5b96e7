package state

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// TextStoreFile holds the texts that an account's release record and its history name.
const TextStoreFile = layout.StateDir + "/base.texts"

// TextID names a text by its content.
func TextID(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:12])
}

// TextStore is the content of TextStoreFile. A text that the release record
// names is stored whole. Once it is replaced it is retired: it stays, as a delta
// from its successor, for as long as a history record may name it.
//
// No run's history holds the store and no undo takes it back, since it only ever
// loses texts that nothing needs. The writer puts it on disk before the record.
type TextStore struct {
	whole   Texts
	retired map[string]retiredText // by id
	built   Texts                  // the retired texts that have been asked for
	room    int                    // for those
}

// retiredText is a member with the name "ID until NUMBER from ID".
type retiredText struct {
	until int    // the number of the last history record that may name it
	from  string // the id of its delta's base, or noBase
	delta string // as JSON
}

const (
	noBase = "-"
	// maxChain bounds how many deltas lead to one text, since the file is a tenant's input.
	maxChain = 10_000
)

// ReadTextStore returns an empty store for an account that has none, and with an error.
func ReadTextStore(d *plan.Draft) (*TextStore, error) {
	members, err := ReadTexts(d, TextStoreFile)
	return newTextStore(members), err
}

func newTextStore(members Texts) *TextStore {
	s := &TextStore{whole: Texts{}, retired: make(map[string]retiredText, len(members)), built: Texts{}, room: MaxRecord}
	for name, data := range members {
		id, rest, isRetired := strings.Cut(name, " until ")
		if !isRetired {
			s.whole[name] = data
		} else if number, from, ok := strings.Cut(rest, " from "); ok {
			until, _ := strconv.Atoi(number)
			s.retired[id] = retiredText{until, from, data}
		}
	}
	return s
}

// Get returns a text. The caller checks it against its id.
func (s *TextStore) Get(id string) (string, bool) { return s.get(id, maxChain) }

func (s *TextStore) get(id string, depth int) (string, bool) {
	if text, ok := s.whole[id]; ok || id == noBase {
		return text, true
	}
	if text, ok := s.built[id]; ok {
		return text, true
	}
	retired, ok := s.retired[id]
	if !ok || depth == 0 {
		return "", false
	}
	base, ok := s.get(retired.from, depth-1)
	var d delta
	if !ok || json.Unmarshal([]byte(retired.delta), &d) != nil || d.Size < 0 || d.Size > s.room {
		return "", false
	}
	s.room -= d.Size
	text, ok := d.apply(base)
	if ok {
		s.built[id] = text
	}
	return text, ok
}

// TextChange is what a run does to the texts that the release record names.
type TextChange struct {
	Current    Texts             // all that the record names after the run, by id
	Replaced   Texts             // those that it named before, and no longer does
	Successors map[string]string // for a replaced text's id, that of the one in its place
}

// Write plans the store for a change, less the retired texts that no kept history record can name.
func (s *TextStore) Write(d *plan.Draft, change TextChange, why string) error {
	history, err := History(d)
	if err != nil {
		return err
	}
	oldest, thisRun := NextNumber(history), NextNumber(history)
	if len(history) > 0 {
		oldest = history[0].Number
	}
	retired := maps.Clone(s.retired)
	for _, texts := range [...]Texts{s.whole, change.Replaced} {
		for id, text := range texts {
			if _, current := change.Current[id]; !current {
				retired[id] = retire(text, change.Successors[id], change.Current, thisRun)
			}
		}
	}
	for id := range change.Current {
		delete(retired, id)
	}
	members := maps.Clone(change.Current)
	for id := range neededSince(oldest, retired) {
		members[retired[id].name(id)] = retired[id].delta
	}
	return WriteTexts(d, TextStoreFile, members, why, plan.Early)
}

func retire(text, successor string, current Texts, until int) retiredText {
	base, ok := current[successor]
	if !ok {
		successor = noBase
	}
	d := newDelta(base, text)
	d.fill(base, text, true)
	encoded, _ := json.Marshal(d) // this type always encodes
	return retiredText{until, successor, string(encoded)}
}

func (r retiredText) name(id string) string {
	return id + " until " + strconv.Itoa(r.until) + " from " + r.from
}

// neededSince returns the retired texts that the records from a number on may
// name, with those that their deltas start from.
func neededSince(oldest int, retired map[string]retiredText) map[string]bool {
	needed := map[string]bool{}
	for id, r := range retired {
		for isNeeded := r.until >= oldest; isNeeded && !needed[id]; r, isNeeded = retired[id] {
			needed[id] = true
			id = r.from
		}
	}
	return needed
}

// AddTexts plans the store with more texts, for a release record that is being restored.
func AddTexts(d *plan.Draft, texts Texts, why string) error {
	if len(texts) == 0 {
		return nil
	}
	members, err := ReadTexts(d, TextStoreFile)
	if err != nil {
		return err
	}
	maps.Copy(members, texts)
	return WriteTexts(d, TextStoreFile, members, why, plan.Early)
}
