package text

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	markUTF8    = "\xef\xbb\xbf"
	markUTF16LE = "\xff\xfe"
	markUTF16BE = "\xfe\xff"
)

// Encoding is how a file was saved. The zero value is UTF-8 with no byte order mark.
type Encoding struct {
	mark   string
	bareCR bool
}

// Decode returns a file's text as UTF-8 without its byte order mark. It refuses
// a file that Encode would not give back byte for byte. Bytes that are not UTF-8
// pass through, and so do LF and CRLF; a file whose only line end is CR reads as LF.
func Decode(raw string) (string, Encoding, error) {
	var enc Encoding
	var err error
	s := raw
	for _, mark := range [...]string{markUTF8, markUTF16LE, markUTF16BE} {
		if strings.HasPrefix(raw, mark) {
			enc.mark = mark
			s, _, err = transform.String(unicode.BOMOverride(transform.Nop), raw)
		}
	}
	if err != nil || enc.wide() && enc.Encode(s) != raw {
		return "", enc, &Error{
			Line:  LineAt(s, max(0, strings.Index(s, "\ufffd"))),
			Cause: "it is marked as UTF-16 but holds half a character",
			Cure:  "save it again as UTF-8",
		}
	}
	if strings.IndexByte(s[:min(len(s), 2)], 0) >= 0 {
		return "", enc, &Error{
			Line:  1,
			Cause: "it starts with a NUL byte, so it is UTF-16 without a mark, UTF-32 or not text",
			Cure:  "save it as UTF-8",
		}
	}
	if strings.IndexByte(s, '\n') < 0 && strings.IndexByte(s, '\r') >= 0 {
		enc.bareCR, s = true, strings.ReplaceAll(s, "\r", "\n")
	}
	return s, enc, nil
}

// DecodesAsIs reports whether Decode would return a file unchanged, with the zero
// Encoding. It says no to some that it would.
func DecodesAsIs(raw string) bool {
	return len(raw) > 1 && raw[0] != 0 && raw[0] < markUTF8[0] && raw[1] != 0 && strings.IndexByte(raw, '\n') >= 0
}

// Encode turns decoded text back into the bytes of a file saved this way.
func (e Encoding) Encode(s string) string {
	if e.bareCR {
		s = strings.ReplaceAll(s, "\n", "\r")
	}
	if e.wide() {
		// This encoder cannot fail: it writes U+FFFD for bytes that are not UTF-8.
		s, _ = unicode.UTF16(e.mark == markUTF16LE, unicode.IgnoreBOM).NewEncoder().String(s)
	}
	return e.mark + s
}

// ByteReadable reports whether a reader that splits bytes at LF and matches
// ASCII would find the line that starts at this offset of the decoded text.
func (e Encoding) ByteReadable(offset int) bool {
	return !e.wide() && !e.bareCR && (e.mark == "" || offset > 0)
}

func (e Encoding) wide() bool { return len(e.mark) == 2 }
