package state

// packedText is one text of a history record. It is either named, by its id in
// the account's TextStore, or a delta from an earlier text of the record.
type packedText struct {
	delta
	Base   int    `json:"base,omitempty"`
	Stored string `json:"stored,omitempty"`
}

const (
	plainSize = 3000 // up to this much text, compressing a record saves no disk block
	minShared = 16   // a text that shares no more bytes with another is unrelated
	endSize   = 32   // texts that share this much of their start or end are compared
)

// packer gathers the texts of one record. A text that the account stores is
// named. Any other is kept once, as its difference from the most similar one.
type packer struct {
	texts           []string
	packed          []packedText
	size, differing int               // the bytes of all texts, and of those that the record holds itself
	index           map[string]int    // by text
	storedIDs       map[string]string // by text
	byStart, byEnd  map[string]string // texts that may serve as a base
}

func newPacker() *packer {
	return &packer{
		index: map[string]int{}, storedIDs: map[string]string{},
		byStart: map[string]string{}, byEnd: map[string]string{},
	}
}

// offer makes a text a possible base of those that start or end like it.
func (p *packer) offer(text string) {
	p.byStart[startOf(text)], p.byEnd[endOf(text)] = text, text
}

func startOf(text string) string { return text[:min(endSize, len(text))] }

func endOf(text string) string { return text[max(len(text)-endSize, 0):] }

// add returns the number of a text.
func (p *packer) add(text string) int {
	if i, known := p.index[text]; known {
		return i
	}
	packed := packedText{delta: delta{Size: len(text)}, Stored: p.storedIDs[text]}
	if packed.Stored == "" {
		packed.delta, packed.Base = p.nearest(text)
		p.differing += len(text) - packed.shared()
	}
	p.index[text] = len(p.texts)
	p.texts = append(p.texts, text)
	p.packed = append(p.packed, packed)
	p.size += len(text)
	p.offer(text)
	return len(p.texts) - 1
}

// nearest returns the delta from the most similar text, and that text's number.
func (p *packer) nearest(text string) (best delta, number int) {
	candidates := []string{p.byStart[startOf(text)], p.byEnd[endOf(text)]}
	if len(p.texts) > 0 {
		candidates = append(candidates, p.texts[len(p.texts)-1])
	}
	best, base := delta{Size: len(text)}, ""
	for _, candidate := range candidates {
		if d := newDelta(candidate, text); d.shared() > max(best.shared(), minShared) {
			best, base = d, candidate
		}
	}
	if base == "" {
		return best, 0
	}
	return best, p.add(base)
}

// finish fills in what each text does not share with its base.
func (p *packer) finish() []packedText {
	for i := range p.packed {
		if packed := &p.packed[i]; packed.Stored == "" {
			packed.fill(packed.baseAmong(p.texts[:i]), p.texts[i], p.differing > plainSize)
		}
	}
	return p.packed
}

// baseAmong returns the base of a delta. One that shares nothing has none.
func (t packedText) baseAmong(earlier []string) string {
	if t.shared() == 0 || t.Base < 0 || t.Base >= len(earlier) {
		return ""
	}
	return earlier[t.Base]
}

// unpack is the reverse of packer. A record is a tenant's input, so the texts
// together may not exceed MaxRecord.
func unpack(packed []packedText, stored func(id string) (string, error)) (texts []string, err error) {
	room := MaxRecord
	for _, p := range packed {
		if p.Size < 0 || p.Size > room {
			return nil, errTextsMisfit
		}
		room -= p.Size
	}
	for _, p := range packed {
		text, ok := "", true
		if p.Stored == "" {
			text, ok = p.apply(p.baseAmong(texts))
		} else if text, err = stored(p.Stored); err != nil {
			return nil, err
		}
		if !ok || len(text) != p.Size {
			return nil, errTextsMisfit
		}
		texts = append(texts, text)
	}
	return texts, nil
}
