package state

import (
	"encoding/json"
	"hash/crc32"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/sitedesk/sitedesk-account/internal/memo"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Encoder encodes the records of one run. Many accounts get the same steps, and
// those are encoded once. The zero value remembers nothing.
type Encoder struct {
	steps *memo.Cache[uint64, *encodedSteps]
}

// encodedSteps is the part of a record that depends on its steps alone.
type encodedSteps struct {
	steps []plan.Step
	rest  string // from the key "steps" to the end
	size  int
}

// NewEncoder returns an Encoder for one run.
func NewEncoder() Encoder { return Encoder{memo.New[uint64, *encodedSteps](8 << 20)} }

// Marshal returns a record as it is stored, and the size of its texts.
func (e Encoder) Marshal(r Record) (stored string, size int) {
	r.Versioned = Current()
	if last, ok := ClosingStep(r.Steps); ok {
		r.Replaces = fileID(last.Before)
	}
	head, _ := json.Marshal(r.Header) // these types always encode
	var encoded *encodedSteps
	if e.steps != nil {
		sum, size := fingerprint(r.Steps)
		encoded = e.steps.Get(sum, size, func() *encodedSteps { return encode(r.Steps) })
	}
	if encoded == nil || !reflect.DeepEqual(encoded.steps, r.Steps) {
		encoded = encode(r.Steps)
	}
	return string(head[:len(head)-1]) + "," + encoded.rest, encoded.size
}

// fingerprint tells most sets of steps apart by their lengths. It also returns their size.
func fingerprint(steps []plan.Step) (sum uint64, size int) {
	for _, s := range steps {
		for _, f := range [...]*plan.File{s.Before, s.After} {
			if f != nil {
				sum = 1000003*sum + uint64(len(f.Data))
				size += len(f.Data)
			}
		}
	}
	return sum, size + 256*len(steps)
}

func encode(steps []plan.Step) *encodedSteps {
	texts := newPacker()
	for _, s := range steps {
		if s.Path == TextStoreFile {
			texts.nameStored(s)
		}
	}
	first := stepList{Steps: make([]storedChange, len(steps))}
	second := secondLine{Files: make([]storedSides, len(steps))}
	for i, s := range steps {
		first.Steps[i] = storedChange{Path: Bytes(s.Path), Op: s.Op, From: Bytes(s.From), Why: s.Why}
		if s.Path != TextStoreFile {
			second.Files[i] = storedSides{storeFile(s.Before, texts), storeFile(s.After, texts)}
		}
	}
	second.Texts = texts.finish()
	body, _ := json.Marshal(second)
	body = append(body[1:], '\n')
	first.Checksum = crc32.ChecksumIEEE(body)
	list, _ := json.Marshal(first)
	return &encodedSteps{slices.Clone(steps), string(list[1:len(list)-1]) + ",\n" + string(body), texts.size}
}

func storeFile(f *plan.File, texts *packer) *storedFile {
	if f == nil {
		return nil
	}
	return &storedFile{Mode: "0" + strconv.FormatUint(uint64(f.Mode), 8), Text: new(texts.add(f.Data))}
}

// nameStored lets the record name the texts that a write of the TextStore keeps
// whole or retires. An edited file is close to one that the write adds or retires.
func (p *packer) nameStored(write plan.Step) {
	before, after := storeOf(write.Before), storeOf(write.After)
	for _, id := range slices.Sorted(maps.Keys(after.whole)) {
		p.storedIDs[after.whole[id]] = id
		if _, kept := before.whole[id]; !kept {
			p.offer(after.whole[id])
		}
	}
	for _, id := range slices.Sorted(maps.Keys(before.whole)) {
		if _, retired := after.retired[id]; retired && TextID(before.whole[id]) == id {
			p.storedIDs[before.whole[id]] = id
			p.offer(before.whole[id])
		}
	}
}

func storeOf(f *plan.File) *TextStore {
	if f != nil {
		if members, ok := parseTexts(f.Data); ok {
			return newTextStore(members)
		}
	}
	return newTextStore(nil)
}
