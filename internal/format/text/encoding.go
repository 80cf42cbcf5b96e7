package text

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

const (
	markUTF8    = "\xef\xbb\xbf"
	markUTF16LE = "\xff\xfe"
	markUTF16BE = "\xfe\xff"
)

// Encoding is how a file was saved. The zero value is UTF-8 with no mark.
type Encoding struct {
	mark   string
	bareCR bool
}

// Decode returns a file's text as UTF-8 without its mark. Bytes that are not
// UTF-8 pass through, and so do LF and CRLF; a file whose only line end is CR
// reads as LF. Encode gives the very same bytes back.
func Decode(raw string) (string, Encoding, error) {
	var enc Encoding
	s := raw
	switch {
	case strings.HasPrefix(raw, markUTF8):
		enc.mark, s = markUTF8, raw[len(markUTF8):]
	case strings.HasPrefix(raw, markUTF16LE), strings.HasPrefix(raw, markUTF16BE):
		if len(raw)%2 != 0 {
			return "", enc, &Error{Line: 1, Cause: "it is marked as UTF-16 but ends in half a character", Cure: "save it again as UTF-8"}
		}
		enc.mark = raw[:2]
		s = fromUTF16(raw[2:], enc.mark == markUTF16BE)
	}
	if strings.IndexByte(s[:min(len(s), 2)], 0) >= 0 {
		return "", enc, &Error{Line: 1, Cause: "it starts with a NUL byte, so it is UTF-16 without a mark, UTF-32 or not text", Cure: "save it as UTF-8"}
	}
	if strings.IndexByte(s, '\n') < 0 && strings.IndexByte(s, '\r') >= 0 {
		enc.bareCR, s = true, strings.ReplaceAll(s, "\r", "\n")
	}
	return s, enc, nil
}

// Encode turns decoded text back into the bytes of a file saved this way.
func (e Encoding) Encode(s string) string {
	if e.bareCR {
		s = strings.ReplaceAll(s, "\n", "\r")
	}
	if e.wide() {
		s = toUTF16(s, e.mark == markUTF16BE)
	}
	return e.mark + s
}

// ByteReadable reports whether a reader that splits bytes at LF and matches
// ASCII would find the line that starts at this offset of the decoded text.
func (e Encoding) ByteReadable(offset int) bool {
	return !e.wide() && !e.bareCR && (e.mark == "" || offset > 0)
}

func (e Encoding) wide() bool { return len(e.mark) == 2 }

// fromUTF16 keeps an unpaired surrogate as its three-byte form, where
// unicode/utf16 would replace it and so lose the user's bytes.
func fromUTF16(raw string, bigEndian bool) string {
	unit := func(i int) rune {
		if bigEndian {
			return rune(raw[i])<<8 | rune(raw[i+1])
		}
		return rune(raw[i+1])<<8 | rune(raw[i])
	}
	out := make([]byte, 0, len(raw)/2)
	for i := 0; i < len(raw); i += 2 {
		r := unit(i)
		if utf16.IsSurrogate(r) && i+2 < len(raw) {
			if pair := utf16.DecodeRune(r, unit(i+2)); pair != utf8.RuneError {
				r, i = pair, i+2
			}
		}
		if utf16.IsSurrogate(r) {
			out = append(out, 0xed, 0x80|byte(r>>6)&0x3f, 0x80|byte(r)&0x3f)
		} else {
			out = utf8.AppendRune(out, r)
		}
	}
	return string(out)
}

func toUTF16(s string, bigEndian bool) string {
	out := make([]byte, 0, 2*len(s))
	put := func(u rune) {
		if bigEndian {
			out = append(out, byte(u>>8), byte(u))
		} else {
			out = append(out, byte(u), byte(u>>8))
		}
	}
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if size == 1 && len(s) >= 3 && s[0] == 0xed && s[1]&0xe0 == 0xa0 && s[2]&0xc0 == 0x80 {
			r, size = 0xd000|rune(s[1]&0x3f)<<6|rune(s[2]&0x3f), 3
		}
		if r > 0xffff {
			high, low := utf16.EncodeRune(r)
			put(high)
			put(low)
		} else {
			put(r)
		}
		s = s[size:]
	}
	return string(out)
}
