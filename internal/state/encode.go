package state

import (
	"encoding/json"
	"hash/crc32"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/memo"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Encoder encodes the records of one run. Most accounts get the same steps, or
// at least the same texts, and each is encoded once. The zero value remembers nothing.
type Encoder struct {
	steps    *memo.Cache[uint64, *encodedSteps]
	deflated *memo.Cache[string, []byte]
}

// encodedSteps is the part of a record that depends on its steps alone.
type encodedSteps struct {
	steps []plan.Step
	rest  string // from the key "steps" to the end
	size  int
}

// NewEncoder returns an Encoder for one run.
func NewEncoder() Encoder {
	return Encoder{memo.New[uint64, *encodedSteps](8 << 20), memo.New[string, []byte](8 << 20)}
}

// Marshal returns a record as it is stored, and the size of its texts.
func (e Encoder) Marshal(r Record) (stored string, size int) {
	r.Versioned = Current()
	head, _ := json.Marshal(r.Header) // these types always encode
	encode := func() *encodedSteps { return e.encode(r.Steps) }
	var encoded *encodedSteps
	if e.steps != nil {
		sum, size := fingerprint(r.Steps)
		encoded = e.steps.Get(sum, size, encode)
	}
	if encoded == nil || !reflect.DeepEqual(encoded.steps, r.Steps) {
		encoded = encode()
	}
	return string(head[:len(head)-1]) + "," + encoded.rest, encoded.size
}

// fingerprint tells most sets of steps apart by their lengths. It also returns their size.
func fingerprint(steps []plan.Step) (sum uint64, size int) {
	for _, s := range steps {
		for _, f := range [...]*plan.File{s.Before, s.After} {
			if f != nil {
				sum, size = 1000003*sum+uint64(len(f.Data)), size+len(f.Data)
			}
		}
	}
	return sum, size + 256*len(steps)
}

func (e Encoder) encode(steps []plan.Step) *encodedSteps {
	texts := newPacker(e.deflated)
	first := stepList{Steps: make([]storedChange, len(steps))}
	second := secondLine{Files: make([]storedSides, len(steps))}
	for i, s := range steps {
		first.Steps[i] = storedChange{Path: Bytes(s.Path), Op: s.Op, From: Bytes(s.From), Why: s.Why}
		second.Files[i] = storeSides(s, texts)
	}
	second.Texts = texts.finish()
	body, _ := json.Marshal(second)
	body = append(body[1:], '\n')
	first.Checksum = crc32.ChecksumIEEE(body)
	list, _ := json.Marshal(first)
	return &encodedSteps{slices.Clone(steps), string(list[1:len(list)-1]) + ",\n" + string(body), texts.size}
}

func storeSides(s plan.Step, texts *packer) storedSides {
	before, beforeOK := membersOf(s.Path, s.Before)
	after, afterOK := membersOf(s.Path, s.After)
	store := func(f *plan.File, members, other Texts) *storedFile {
		if f == nil {
			return nil
		}
		stored := &storedFile{Mode: "0" + strconv.FormatUint(uint64(f.Mode), 8)}
		if !beforeOK || !afterOK {
			stored.Text = new(texts.add(f.Data))
			return stored
		}
		for _, name := range slices.Sorted(maps.Keys(members)) {
			if same, shared := other[name]; !shared || same != members[name] {
				stored.Members = append(stored.Members, storedMember{Bytes(name), texts.add(members[name])})
			}
		}
		return stored
	}
	return storedSides{store(s.Before, before, after), store(s.After, after, before)}
}

// membersOf reports whether one side of a step is absent or a sound file of Texts.
func membersOf(path string, f *plan.File) (Texts, bool) {
	if f == nil {
		return nil, true
	}
	if !layout.IsState(path) || !strings.HasSuffix(path, textsSuffix) {
		return nil, false
	}
	return parseTexts(f.Data)
}
