// Package placeholder puts values where a template says {{name}}. A value comes from
// a sign-up form, so it is written in such a way that the file's reader takes it as text.
package placeholder

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// MaxValue is the length of the longest value, in bytes.
const MaxValue = 1000

// CheckValue says why a text cannot be a value, or returns nil.
func CheckValue(value string) error {
	switch {
	case len(value) > MaxValue:
		return fmt.Errorf("it has %d bytes, and at most %d are allowed", len(value), MaxValue)
	case text.HasControl(value):
		return errors.New("it is not one line of text")
	}
	return nil
}

// IsName reports whether a text can stand between the braces.
func IsName(name string) bool {
	for i, r := range name {
		isLetter := r == '_' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z'
		if !isLetter && (i == 0 || r != '-' && (r < '0' || r > '9')) {
			return false
		}
	}
	return name != ""
}

// Template is a parsed template. It is safe for concurrent use.
type Template struct {
	// Uses lists the placeholders in order, and Others what only looks like one and stays as it is.
	Uses, Others []Use

	// text has a word of letters and digits for each placeholder, so that the
	// parser of the file's own format can say where it stands.
	text     string
	encoding text.Encoding
	parts    []part
}

// Use is one placeholder.
type Use struct {
	Name string
	Line int
	Word string // what stands for it in Sample
	at   int    // the offset of that word
}

// part is a span of the text that depends on values. fill gets one for each of the Uses.
type part struct {
	start, end int
	fill       func(values []string) (string, error)
}

// Parse reads a template. The name of the file that it makes says which format that has.
func Parse(file, raw string, executable bool) (*Template, error) {
	decoded, encoding, err := text.Decode(raw)
	if err != nil {
		return nil, err
	}
	t := &Template{encoding: encoding}
	t.findUses(decoded)
	if len(t.Uses) == 0 {
		return t, nil
	}
	switch ext := strings.ToLower(path.Ext(file)); {
	case ext == ".md" || ext == ".markdown":
		err = t.parseMarkdown()
	case ext == ".yml" || ext == ".yaml":
		err = t.parseYAML()
	case ext == ".json":
		err = t.parseJSON()
	case ext == ".sh" || ext == ".bash" || hasShellLine(decoded):
		err = t.parseShell()
	case executable || strings.HasPrefix(decoded, "#!"):
		err = t.Uses[0].Refuse("a program that is no shell script", "have it read the value from a .json or .txt file")
	case ext == "" || ext == ".txt":
		t.escapeAll(func(value string) string { return value })
	default:
		t.parseUnknown()
	}
	return t, err
}

func (t *Template) findUses(decoded string) {
	prefix := "value"
	for strings.Contains(decoded, prefix) {
		prefix += "q"
	}
	var out strings.Builder
	from, line := 0, 1
	for _, match := range regexp.MustCompile(`\{\{[^{}\n]*\}\}`).FindAllStringIndex(decoded, -1) {
		start, end := match[0], match[1]
		line += strings.Count(decoded[from:start], "\n")
		out.WriteString(decoded[from:start])
		from = end
		use := Use{Name: strings.TrimSpace(decoded[start+2 : end-2]), Line: line, at: out.Len()}
		if !IsName(use.Name) {
			t.Others = append(t.Others, use)
			out.WriteString(decoded[start:end])
			continue
		}
		use.Word = prefix + strconv.Itoa(len(t.Uses)) + "z"
		t.Uses = append(t.Uses, use)
		out.WriteString(use.Word)
	}
	t.text = out.String() + decoded[from:]
}

// Sample is the file with a plain word for each value, for checks of its structure.
func (t *Template) Sample() string { return t.encoding.Encode(t.text) }

// Refuse is the error for a placeholder in a place where no value could be kept as text.
func (u Use) Refuse(place, cure string) error {
	return &text.Error{Line: u.Line, Cause: fmt.Sprintf("{{%s}} stands in %s, which takes no value", u.Name, place), Cure: cure}
}

// MissingError lists the values that a template needs and was not given.
type MissingError struct{ Names []string }

func (e *MissingError) Error() string {
	quoted := make([]string, len(e.Names))
	for i, name := range e.Names {
		quoted[i] = strconv.Quote(name)
	}
	return "there is no value for " + strings.Join(quoted, ", ")
}

// Fill returns the file for these values.
func (t *Template) Fill(values map[string]string) (string, error) {
	var missing []string
	given := make([]string, len(t.Uses))
	for i, use := range t.Uses {
		value, ok := values[use.Name]
		if !ok && !slices.Contains(missing, use.Name) {
			missing = append(missing, use.Name)
		}
		if err := CheckValue(value); err != nil {
			return "", fmt.Errorf("the value %q is refused: %w", use.Name, err)
		}
		given[i] = value
	}
	if missing != nil {
		return "", &MissingError{missing}
	}
	var out strings.Builder
	out.Grow(len(t.text))
	from := 0
	for _, p := range t.parts {
		filled, err := p.fill(given)
		if err != nil {
			return "", err
		}
		out.WriteString(t.text[from:p.start])
		out.WriteString(filled)
		from = p.end
	}
	out.WriteString(t.text[from:])
	return t.encoding.Encode(out.String()), nil
}

// escapeUse has one placeholder's value pass through escape. Calls must come in the order of the text.
func (t *Template) escapeUse(i int, escape func(string) string) {
	use := t.Uses[i]
	fill := func(values []string) (string, error) { return escape(values[i]), nil }
	t.parts = append(t.parts, part{use.at, use.at + len(use.Word), fill})
}

func (t *Template) escapeAll(escape func(string) string) {
	for i := range t.Uses {
		t.escapeUse(i, escape)
	}
}

// parseUnknown is for a format whose quoting is not known. It takes no value that could end a string or a tag.
func (t *Template) parseUnknown() {
	for i, use := range t.Uses {
		fill := func(values []string) (string, error) {
			if at := strings.IndexAny(values[i], "\"'`\\$<>"); at >= 0 {
				return "", fmt.Errorf("the value %q has a %c, which this kind of file may not take as text", use.Name, values[i][at])
			}
			return values[i], nil
		}
		t.parts = append(t.parts, part{use.at, use.at + len(use.Word), fill})
	}
}
