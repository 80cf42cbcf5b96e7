package markdown

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Frontmatter is the block between two lines of --- at the top of a file. It is
// read by its top-level keys, because real files are often not valid YAML.
type Frontmatter struct {
	Line   int // of the opening rule, above which are only blank lines; 0 if there is none
	End    int // offset past the closing rule, or of the end of the text
	Closed bool
	Fields []Field
}

// Field is a top-level key with the lines of its value.
type Field struct {
	Key  string
	Line int
	Raw  string // from after the colon to the next key or comment
}

// ReadFrontmatter reads the start of decoded text. In a block that never closes,
// a value ends at the next line that is not indented: the rest may be the body.
func ReadFrontmatter(s string) (f Frontmatter) {
	sc := Scan(s)
	for sc.Next() && text.Blank(sc.Text) { //nolint:revive // skips blank lines
	}
	if text.Trim(sc.Text) != "---" {
		return f
	}
	f.Line, f.End = sc.No, len(s)
	for ahead := sc; !f.Closed && ahead.Next(); f.End = ahead.End {
		rule := strings.TrimRight(ahead.Text, " \t\r")
		f.Closed = rule == "---" || rule == "..."
	}
	from := -1 // where the last field's value starts, while it lasts
	// Descriptions often hold unindented dialogues, whose "user:" lines are no keys.
	lastClose := strings.LastIndex(s[:f.End], "</example>")
	for quoted := 0; sc.Next() && (sc.End < f.End || !f.Closed); {
		key, _, found := strings.Cut(sc.Text, ":")
		name := strings.Trim(strings.TrimRight(key, " "), `"'`)
		switch indent, rest := text.Indent(sc.Text); {
		case sc.Start < quoted:
		case found && name != "" && !strings.ContainsAny(name, " \t<#"):
			f.Fields, from = append(f.Fields, Field{Key: name, Line: sc.No}), sc.Start+len(key)+1
		case indent == 0 && rest != "" && (rest[0] == '#' || !f.Closed):
			from = -1
		}
		if i := strings.LastIndex(sc.Text, "<example>"); i >= 0 && sc.Start+i >= quoted && sc.Start+i < lastClose {
			quoted = sc.Start + i + strings.Index(s[sc.Start+i:f.End], "</example>")
		}
		if from >= 0 {
			f.Fields[len(f.Fields)-1].Raw = s[from:sc.End]
		}
	}
	return f
}

// Value returns the value of the first such key on one line, or "". A plain value
// stays as it stands: strict YAML would refuse its ": " and cut it at " #".
func (f Frontmatter) Value(key string) string {
	for _, field := range f.Fields {
		if strings.EqualFold(field.Key, key) {
			return text.OneLine(unquote(text.Trim(field.Raw)))
		}
	}
	return ""
}

func unquote(value string) string {
	if value == "" || value == "null" || value == "~" {
		return ""
	}
	switch value[0] {
	case '|', '>':
		header, block, _ := strings.Cut(value, "\n")
		header, _, _ = strings.Cut(header[1:], "#")
		if strings.Trim(header, "+-123456789 \t\r") == "" {
			return block
		}
	case '"', '\'':
		var s string
		if yaml.Unmarshal([]byte(value), &s) == nil {
			return s
		}
		if last := len(value) - 1; last > 0 && value[last] == value[0] {
			return value[1:last]
		}
	}
	return value
}
