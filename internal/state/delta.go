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

// delta is a text as its difference from a base text, which may be empty: the
// first Head bytes of the base, then Data or the inflated Deflate, then the last
// Tail bytes of the base. What lies between those in the base is the dictionary
// of Deflate, so that edits far apart cost little.
type delta struct {
	Size    int    `json:"size"`
	Head    int    `json:"head,omitempty"`
	Tail    int    `json:"tail,omitempty"`
	Data    string `json:"data,omitempty"`
	Deflate []byte `json:"deflate,omitempty"`
}

const (
	minDeflate    = 256      // a shorter text does not gain what base64 costs
	minDictionary = 512      // a shorter dictionary is not worth the thorough level
	window        = 32 << 10 // how far back deflate can refer
)

// newDelta returns a delta that still needs fill.
func newDelta(base, text string) delta {
	head, tail := commonEnds(base, text)
	return delta{Size: len(text), Head: head, Tail: tail}
}

// shared counts the bytes that come from the base.
func (d delta) shared() int { return d.Head + d.Tail }

// fill stores what the text does not share with its base.
func (d *delta) fill(base, text string, compress bool) {
	middle := text[d.Head : len(text)-d.Tail]
	if (!compress || len(middle) < minDeflate) && utf8.ValidString(middle) {
		d.Data = middle
		return
	}
	dictionary := base[d.Head : len(base)-d.Tail]
	d.Deflate = deflated.Get([2]string{dictionary, middle}, 2*len(text)+len(base), func() []byte {
		return deflate(dictionary, middle)
	})
}

// apply returns the text. It reports false for a delta that does not fit the base.
func (d delta) apply(base string) (string, bool) {
	if min(d.Head, d.Tail) < 0 || d.Head > len(base) || d.Tail > len(base)-d.Head {
		return "", false
	}
	var text strings.Builder
	text.WriteString(base[:d.Head])
	text.WriteString(d.Data)
	if d.Deflate != nil {
		inflater := flate.NewReaderDict(bytes.NewReader(d.Deflate), []byte(base[d.Head:len(base)-d.Tail]))
		if _, err := io.Copy(&text, io.LimitReader(inflater, int64(d.Size)+1)); err != nil {
			return "", false
		}
	}
	text.WriteString(base[len(base)-d.Tail:])
	return text.String(), text.Len() == d.Size
}

// deflated holds results by dictionary and text, which most accounts of a run have in common.
var deflated = memo.New[[2]string, []byte](8 << 20)

// The quick level does not find all that a text shares with a dictionary.
var quickDeflaters, thoroughDeflaters = deflaters(flate.BestSpeed), deflaters(flate.DefaultCompression)

func deflaters(level int) *sync.Pool {
	return &sync.Pool{New: func() any {
		w, _ := flate.NewWriter(nil, level) // the level is valid
		return w
	}}
}

// deflate compresses a text that may refer to the end of a dictionary. A writer that is
// made for one dictionary costs nearly a megabyte, so a pooled one compresses
// the dictionary first, and that part of its output is dropped.
func deflate(dictionary, text string) []byte {
	pool := thoroughDeflaters
	if len(dictionary) < minDictionary {
		pool, dictionary = quickDeflaters, ""
	}
	w := pool.Get().(*flate.Writer)
	defer pool.Put(w)

	var out bytes.Buffer
	w.Reset(&out)
	_, _ = io.WriteString(w, dictionary[max(len(dictionary)-window, 0):]) // a Buffer does not fail
	_ = w.Flush()
	out.Reset()
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.Bytes()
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
