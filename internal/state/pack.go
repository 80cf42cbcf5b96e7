package state

import (
	"bytes"
	"compress/flate"
	"io"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/memo"
)

// packedText is one text of a history record: the first Head bytes of an earlier
// text, then Data or the inflated Deflate, then that text's last Tail bytes.
type packedText struct {
	Size    int    `json:"size"`
	Base    int    `json:"base,omitempty"`
	Head    int    `json:"head,omitempty"`
	Tail    int    `json:"tail,omitempty"`
	Data    string `json:"data,omitempty"`
	Deflate []byte `json:"deflate,omitempty"`
}

const (
	minDeflate = 256  // a shorter text does not gain what base64 costs
	plainSize  = 6000 // up to this much text, compressing a record saves one disk block at most
	endSize    = 32   // texts that share this much of their start or end are compared
)

var deflaters = sync.Pool{New: func() any {
	w, _ := flate.NewWriter(nil, flate.BestSpeed) // the level is valid
	return w
}}

func deflate(text string) []byte {
	var out bytes.Buffer
	w := deflaters.Get().(*flate.Writer)
	defer deflaters.Put(w)
	w.Reset(&out)
	_, _ = io.WriteString(w, text) // a Buffer does not fail
	_ = w.Close()
	return out.Bytes()
}

// packer gathers the texts of one record. Each is stored once, and as its
// difference from the most similar one before it.
type packer struct {
	deflated        *memo.Cache[string, []byte]
	texts           []string
	packed          []packedText
	size, differing int // the bytes of all texts, and of those not shared with a base
	index           map[string]int
	byStart, byEnd  map[string]int
}

func newPacker(c *memo.Cache[string, []byte]) *packer {
	return &packer{deflated: c, index: map[string]int{}, byStart: map[string]int{}, byEnd: map[string]int{}}
}

// add returns the number of a text.
func (p *packer) add(text string) int {
	if i, known := p.index[text]; known {
		return i
	}
	i, packed := len(p.texts), packedText{Size: len(text)}
	start, end := text[:min(endSize, len(text))], text[max(len(text)-endSize, 0):]
	for _, base := range [...]int{i - 1, p.byStart[start], p.byEnd[end]} {
		if i > 0 {
			if head, tail := commonEnds(p.texts[base], text); head+tail > max(packed.Head+packed.Tail, endSize) {
				packed.Base, packed.Head, packed.Tail = base, head, tail
			}
		}
	}
	p.index[text], p.byStart[start], p.byEnd[end] = i, i, i
	p.texts, p.packed, p.size = append(p.texts, text), append(p.packed, packed), p.size+len(text)
	p.differing += len(text) - packed.Head - packed.Tail
	return i
}

// finish fills in what each text does not share with its base.
func (p *packer) finish() []packedText {
	for i, text := range p.texts {
		packed := &p.packed[i]
		middle := text[packed.Head : len(text)-packed.Tail]
		if (len(middle) < minDeflate || p.differing <= plainSize) && utf8.ValidString(middle) {
			packed.Data = middle
		} else {
			packed.Deflate = p.deflated.Get(middle, 2*len(text), func() []byte { return deflate(middle) })
		}
	}
	return p.packed
}

// commonEnds counts the bytes that two texts share at their start, and then at their end.
func commonEnds(a, b string) (head, tail int) {
	shorter := min(len(a), len(b))
	for _, step := range [...]int{64, 1} {
		for head+step <= shorter && a[head:head+step] == b[head:head+step] {
			head += step
		}
	}
	for _, step := range [...]int{64, 1} {
		for head+tail+step <= shorter && a[len(a)-tail-step:len(a)-tail] == b[len(b)-tail-step:len(b)-tail] {
			tail += step
		}
	}
	return head, tail
}

// unpack is the reverse of packer. A record is a tenant's input, so the texts
// together may not exceed MaxRecord.
func unpack(packed []packedText) (texts []string, ok bool) {
	room := MaxRecord
	for _, p := range packed {
		if p.Size < 0 || p.Size > room {
			return nil, false
		}
		room -= p.Size
	}
	for i, p := range packed {
		var base string
		if p.Base >= 0 && p.Base < i {
			base = texts[p.Base]
		}
		if min(p.Head, p.Tail) < 0 || max(p.Head, p.Tail) > len(base) {
			return nil, false
		}
		var text strings.Builder
		text.WriteString(base[:p.Head])
		text.WriteString(p.Data)
		if p.Deflate != nil {
			if _, err := io.Copy(&text, io.LimitReader(flate.NewReader(bytes.NewReader(p.Deflate)), int64(p.Size)+1)); err != nil {
				return nil, false
			}
		}
		text.WriteString(base[len(base)-p.Tail:])
		if text.Len() != p.Size {
			return nil, false
		}
		texts = append(texts, text.String())
	}
	return texts, true
}
