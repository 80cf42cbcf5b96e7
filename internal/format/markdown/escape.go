package markdown

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const punctuation = "!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"

// StartsImport reports whether a harness may take the character at an offset of a line for
// the @ of a file to import. Only the first @ of a word that looks like an address is none.
func StartsImport(line string, at int) bool {
	if at < 0 || line[at] != '@' {
		return false
	}
	word := line[strings.LastIndexAny(line[:at], " \t")+1 : at]
	last, _ := utf8.DecodeLastRuneInString(word)
	followsName := unicode.IsLetter(last) || unicode.IsDigit(last)
	return !followsName || strings.Contains(word, "@")
}

// EscapeImports keeps one line from importing a file. It leaves an @ that is escaped already.
func EscapeImports(line string) string {
	var out []byte
	for i := range len(line) {
		backslashes := len(line[:i]) - len(strings.TrimRight(line[:i], `\`))
		if backslashes%2 == 0 && StartsImport(line, i) {
			out = append(out, '\\')
		}
		out = append(out, line[i])
	}
	return string(out)
}

// EscapeInline keeps a text within a line from starting an import, a comment or a routing line's name.
// Emphasis and code spans are left, since they change nothing for a program.
func EscapeInline(s string) string {
	if !strings.ContainsAny(s, `\@<:`) {
		return s
	}
	var out []byte
	for i := range len(s) {
		escapesNext := s[i] == '\\' && (i == len(s)-1 || strings.IndexByte(punctuation, s[i+1]) >= 0)
		endsPrefix := s[i] == ':' && strings.HasSuffix(strings.ToLower(strings.TrimRight(s[:i], " ")), "specialists")
		if escapesNext || endsPrefix || strings.HasPrefix(s[i:], "<!--") {
			out = append(out, '\\')
		}
		out = append(out, s[i])
	}
	return EscapeImports(string(out))
}

// EscapeLineStart keeps a text at the start of a line from opening a block, such as a fence, a heading or a list.
func EscapeLineStart(s string) string {
	s = strings.TrimLeftFunc(s, unicode.IsSpace)
	rest := strings.TrimLeft(s, "0123456789")
	number := s[:len(s)-len(rest)]
	isItem := number != "" && (rest == "." || rest == ")" || strings.HasPrefix(rest, ". ") || strings.HasPrefix(rest, ") "))
	if isItem || number == "" && strings.IndexAny(rest, "`~#-+*_=<>|[") == 0 {
		return number + `\` + rest
	}
	return s
}
