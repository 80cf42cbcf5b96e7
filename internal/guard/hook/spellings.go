package hook

import (
	"errors"
	"net/url"
	"os"
	"path"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// spellings lists each path that a harness may make of the one that its tool was
// given. Versions differ in whether they trim it and drop a leading @.
func spellings(harness, given, dir, home string) (names []string, err error) {
	trimmed := strings.TrimFunc(given, func(r rune) bool { return unicode.IsSpace(r) || r == '\ufeff' })
	for _, name := range [...]string{given, trimmed, strings.TrimPrefix(given, "@"), strings.TrimPrefix(trimmed, "@")} {
		if name, err = expand(harness, name, home); err != nil {
			return nil, err
		}
		if slices.Contains(names, name) {
			continue
		}
		names = append(names, name)
		for _, alike := range lookalikes(name) {
			if !slices.Contains(names, alike) && exists(path.Dir(from(dir, alike))) {
				names = append(names, alike)
			}
		}
	}
	return names, nil
}

// expand applies a harness's own reading of ~ and of a file URL.
func expand(harness, name, home string) (string, error) {
	if harness == Pi && strings.HasPrefix(name, "file://") {
		return urlPath(name)
	}
	if (harness == Claude || harness == Pi) && home != "" && (name == "~" || strings.HasPrefix(name, "~/")) {
		name = home + name[1:]
	}
	return name, nil
}

// lookalikes are the names that a harness tries for one that a model may have mistyped:
// with other spaces, apostrophes or accents. They count only where their folder exists.
func lookalikes(name string) (names []string) {
	for _, base := range slices.Compact([]string{name, plainSpaces(name)}) {
		decomposed := norm.NFD.String(base)
		names = append(names, base, norm.NFC.String(base), decomposed, curly(base), curly(decomposed), narrowBeforeTime(base))
	}
	return names
}

func curly(name string) string { return strings.ReplaceAll(name, "'", "\u2019") }

// narrowBeforeTime spells a name as macOS does that of a screenshot.
func narrowBeforeTime(name string) string {
	words := strings.Split(name, " ")
	var b strings.Builder
	for i, word := range words {
		start := strings.ToUpper(word[:min(len(word), len("AM."))])
		switch {
		case i == 0:
		case start == "AM." || start == "PM.":
			b.WriteRune('\u202f')
		default:
			b.WriteByte(' ')
		}
		b.WriteString(word)
	}
	return b.String()
}

// plainSpaces replaces the Unicode spaces that pi does.
func plainSpaces(s string) string {
	return strings.Map(func(r rune) rune {
		if r == 0xa0 || r >= 0x2000 && r <= 0x200a || r == 0x202f || r == 0x205f || r == 0x3000 {
			return ' '
		}
		return r
	}, s)
}

// urlPath is the file that a file URL names. Node reads a backslash there as a slash.
func urlPath(raw string) (string, error) {
	u, err := url.Parse(strings.ReplaceAll(raw, `\`, "/"))
	if err != nil || u.Host != "" && u.Host != "localhost" || u.Path == "" {
		return "", errors.New("the file URL names no path on this machine")
	}
	return u.Path, nil
}

// globStart is the folder from which a pattern can match: the folders before its first
// wildcard, and one level up for each ".." after that.
func globStart(pattern string) string {
	fixed, _ := path.Split(pattern[:strings.IndexAny(pattern+"*", "*?[{")])
	climbs := 0
	for part := range strings.FieldsFuncSeq(pattern[len(fixed):], func(r rune) bool { return strings.ContainsRune("/{,}", r) }) {
		if part == ".." {
			climbs++
		}
	}
	return fixed + strings.Repeat("../", climbs)
}

// from makes a path absolute without cleaning it, since ".." may follow a link.
func from(dir, name string) string {
	if path.IsAbs(name) || dir == "" {
		return name
	}
	return dir + "/" + name
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}
