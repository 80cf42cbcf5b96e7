package text

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Printable keeps a name or message on one line and away from a terminal's
// controls, by writing such characters and invalid bytes as Go escapes.
func Printable(s string) string {
	if !HasControl(s) {
		return s
	}
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		if control(r) || (r == utf8.RuneError && size == 1) {
			quoted := strconv.QuoteToASCII(s[:size])
			out.WriteString(quoted[1 : len(quoted)-1])
		} else {
			out.WriteString(s[:size])
		}
		s = s[size:]
	}
	return out.String()
}

// HasControl reports whether s holds a control character or invalid UTF-8.
func HasControl(s string) bool { return !utf8.ValidString(s) || strings.ContainsFunc(s, control) }

// OneLine folds prose onto one line: each run of white space and control
// characters becomes one space.
func OneLine(s string) string {
	return strings.Join(strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || control(r) }), " ")
}

// ShellQuote makes s one word for a POSIX shell, quoting only where needed.
func ShellQuote(s string) string {
	plain := func(r rune) bool {
		return r < utf8.RuneSelf && (unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-./:@%+,", r))
	}
	if s != "" && !strings.ContainsFunc(s, func(r rune) bool { return !plain(r) }) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// control includes the separators and overrides that break or reorder a line.
func control(r rune) bool {
	return unicode.IsControl(r) || (r >= 0x2028 && r <= 0x202e) || (r >= 0x2066 && r <= 0x2069)
}
