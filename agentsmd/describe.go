package agentsmd

import (
	"cmp"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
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
	front := markdown.ReadFrontmatter(s)
	description = withoutExamples(front.Value("description"))
	if description == "" {
		description = firstProse(s[front.End:])
	}
	if len(description) > longestDescription {
		description = description[:longestDescription]
		end := max(strings.LastIndexByte(description, ' '), longestDescription/2)
		description = strings.ToValidUTF8(description[:end], "") + " …"
	}
	name, _, _ = strings.Cut(front.Value("name"), " #")
	return name, description
}

// withoutExamples cuts off the worked dialogues that many descriptions end in,
// with the words that lead into them.
func withoutExamples(description string) string {
	if strings.Contains(description, `\n\n`) || strings.Contains(description, `\n<`) {
		description = text.OneLine(strings.ReplaceAll(description, `\n`, " "))
	}
	kept, _, cut := strings.Cut(description, "<example")
	kept = strings.TrimRight(kept, " -")
	if !cut || kept == "" {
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
	for sc := markdown.Scan(body); sc.Next() && paragraph.Len() <= longestDescription; {
		line := text.Trim(sc.Text)
		switch level, title := sc.Heading(); {
		case sc.Kind == markdown.Prose && level == 0 && strings.Trim(line, "-=*_ ") != "" && line[0] != '<':
			paragraph.WriteString(line + " ")
		case paragraph.Len() > 0:
			return text.OneLine(paragraph.String())
		case level > 0 && heading == "":
			heading = title
		}
	}
	return text.OneLine(cmp.Or(paragraph.String(), heading))
}
