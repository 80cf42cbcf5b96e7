package specialist

import (
	"fmt"
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Misreading is a place where a harness would not read a specialist as it was meant.
type Misreading struct {
	Kind        plan.Kind
	Line        int
	Cause, Cure string
}

const ignored = ", so Claude Code ignores the frontmatter and grants this specialist all tools"

type misreadings []Misreading

func (m *misreadings) add(line int, cause, cure string) {
	*m = append(*m, Misreading{plan.Misread, line, cause, cure})
}

// Misreadings checks the file of the specialist with this name. A test holds
// the cases against the real Claude Code.
func Misreadings(name, raw string) []Misreading {
	var found misreadings
	s, encoding, _ := text.Decode(raw)
	front := markdown.ReadFrontmatter(s)
	switch {
	case front.Line == 0:
		return nil
	case front.Line > 1:
		found.add(1, "a blank line stands above its frontmatter"+ignored, "make --- the first line")
	case s[0] != '-':
		found.add(1, "its opening --- is indented"+ignored, "remove the indentation")
	case !encoding.ByteReadable(1):
		found.add(1, "it is saved as UTF-16 or with CR line ends"+ignored, "save it as UTF-8 with LF or CRLF")
	}
	if !front.Closed {
		found.add(front.Line, "its frontmatter is never closed"+ignored, "add a line of --- below it")
		return found
	}
	if strings.HasSuffix(text.Trim(s[:front.End]), "...") {
		found.add(text.LineAt(s, front.End-1), "its frontmatter is closed by three dots"+ignored, "close it with ---")
	}
	stated, _ := agentsmd.Describe(raw)
	first := map[string]int{}
	for i, f := range front.Fields {
		found.checkField(f, i == len(front.Fields)-1)
		if first[f.Key] > 0 {
			const twice = "the key %q stands here and at line %d, so a harness may take the wider value or ignore the frontmatter"
			found.add(f.Line, fmt.Sprintf(twice, f.Key, first[f.Key]), "keep one of the two")
			continue
		}
		first[f.Key] = f.Line
		if strings.EqualFold(f.Key, "name") && stated != "" && stated != name {
			const other = "its frontmatter names %q, which is what Claude Code calls it, so the routing line for %q leads nowhere"
			found = append(found, Misreading{plan.NameMismatch, f.Line, fmt.Sprintf(other, stated, name), "make the two agree"})
		}
	}
	return found
}

func (m *misreadings) checkField(f markdown.Field, last bool) {
	if lower := strings.ToLower(f.Key); lower != f.Key && (lower == "tools" || lower == "model" || lower == "description") {
		cause := fmt.Sprintf("Claude Code does not know the key %q, and passes over it", f.Key)
		m.add(f.Line, cause, fmt.Sprintf("write it as %q", lower))
	}
	if i := strings.Index(f.Raw, "---"); i >= 0 && !last {
		const cause = "Claude Code ends the frontmatter at this ---, and misses the keys below it, a limit on tools too"
		m.add(f.Line+strings.Count(f.Raw[:i], "\n"), cause, "write the dashes differently")
	}
	if strings.IndexAny(text.Trim(f.Raw), `"'[{`) == 0 {
		return // it goes on to its closing quote or bracket
	}
	for sc := markdown.Scan(f.Raw); sc.Next(); {
		if sc.No > 1 && !text.Blank(sc.Text) && !strings.ContainsAny(sc.Text[:1], " \t-#") && !strings.Contains(sc.Text+" ", ": ") {
			m.add(f.Line+sc.No-1, "this line is neither a key nor indented"+ignored, "indent it, below a key that ends in : |")
			return
		}
	}
}

// IsDocument reports whether a file in the specialists' folder is only about
// them: a README.md without frontmatter. It gets no routing line.
func IsDocument(name, raw string) bool {
	if !strings.EqualFold(name, "README") {
		return false
	}
	s, _, _ := text.Decode(raw)
	return markdown.ReadFrontmatter(s).Line == 0
}
