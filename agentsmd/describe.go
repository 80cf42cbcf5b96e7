package agentsmd

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
)

// longestDescription is in bytes. The admin agent reads every line on every turn.
const longestDescription = 2000

// Describe reads a specialist's file: the name in its frontmatter, if any, and
// its description on one line, without any <example> blocks. Frontmatter need
// not be valid YAML. With no description, the prompt's first sentences serve.
func Describe(specialist string) (name, description string) {
	s, _, err := text.Decode(specialist)
	if err != nil {
		return "", ""
	}
	front, body := splitFrontmatter(s)
	description = withoutExamples(field(front, "description"))
	if description == "" {
		description = firstProse(body)
	}
	if len(description) > longestDescription {
		description = description[:longestDescription]
		description = strings.ToValidUTF8(description[:max(strings.LastIndexByte(description, ' '), longestDescription/2)], "") + " …"
	}
	name, _, _ = strings.Cut(field(front, "name"), " #")
	return name, description
}

// splitFrontmatter takes frontmatter that never closes to run to the end.
func splitFrontmatter(s string) (front, body string) {
	first, rest, _ := strings.Cut(strings.TrimLeft(s, " \t\r\n"), "\n")
	if text.Trim(first) != "---" {
		return "", s
	}
	at := 0
	for line := range strings.Lines(rest) {
		if rule := strings.TrimRight(line, " \t\r\n"); rule == "---" || rule == "..." {
			return rest[:at], rest[at+len(line):]
		}
		at += len(line)
	}
	return rest, ""
}

// field returns a top-level key's value on one line.
func field(front, key string) string {
	var value strings.Builder
	found := false
	for line := range strings.Lines(front) {
		name, rest, isKey := cutKey(line)
		switch {
		case found && (isKey || line[0] == '#'):
			return scalar(value.String())
		case found:
			value.WriteString(line)
		case isKey && strings.EqualFold(name, key):
			found = true
			value.WriteString(rest)
		}
	}
	return scalar(value.String())
}

func cutKey(line string) (key, rest string, ok bool) {
	key, rest, ok = strings.Cut(line, ":")
	key = strings.Trim(strings.TrimRight(key, " "), `"'`)
	return key, rest, ok && key != "" && !strings.ContainsAny(key, " \t<#")
}

// scalar leaves a plain value as it stands: strict YAML would refuse its ": "
// and cut it at " #", and its author meant neither.
func scalar(value string) string {
	value = text.Trim(value)
	if value == "" || value == "null" || value == "~" {
		return ""
	}
	switch value[0] {
	case '|', '>':
		header, block, _ := strings.Cut(value, "\n")
		if header, _, _ = strings.Cut(header[1:], "#"); strings.Trim(header, "+-123456789 \t\r") == "" {
			value = block
		}
	case '"', '\'':
		if v, err := yamledit.ParseValue(value); err == nil && v.Kind == yamledit.String {
			value = v.Text
		} else if last := len(value) - 1; last > 0 && value[last] == value[0] {
			value = value[1:last]
		}
	}
	return text.OneLine(value)
}

// withoutExamples cuts off the worked dialogues that many descriptions end in,
// with the words that lead into them.
func withoutExamples(description string) string {
	if strings.Contains(description, `\n\n`) || strings.Contains(description, `\n<`) {
		description = text.OneLine(strings.ReplaceAll(description, `\n`, " "))
	}
	kept, _, cut := strings.Cut(description, "<example")
	if kept = strings.TrimRight(kept, " -"); !cut || kept == "" {
		return description
	}
	const longestLeadIn = 40
	if end := strings.LastIndex(kept, ". "); end > 0 && strings.HasSuffix(kept, ":") && len(kept)-end <= longestLeadIn {
		return kept[:end+1]
	}
	return text.Trim(strings.TrimSuffix(kept, "Examples:"))
}

// firstProse is the first paragraph, else the first heading.
func firstProse(body string) string {
	var heading string
	var paragraph strings.Builder
	for sc := text.Scan(body); sc.Next() && paragraph.Len() <= longestDescription; {
		line := text.Trim(sc.Text)
		switch title := strings.TrimLeft(line, "#"); {
		case sc.Kind == text.Prose && title == line && strings.Trim(line, "-=*_ ") != "" && line[0] != '<':
			paragraph.WriteString(line + " ")
		case paragraph.Len() > 0:
			return text.OneLine(paragraph.String())
		case sc.Kind == text.Prose && title != line && heading == "":
			heading = title
		}
	}
	if paragraph.Len() > 0 {
		return text.OneLine(paragraph.String())
	}
	return text.OneLine(heading)
}
