package markdown

import (
	"strings"
	"testing"
)

func TestFrontmatterList(t *testing.T) {
	for value, want := range map[string]string{
		" Read, Grep":                        "Read|Grep",
		" Read Grep # not Bash":              "Read|Grep",
		` "Read,Grep"`:                       "Read|Grep",
		` ["Read", 'Grep']`:                  "Read|Grep",
		"\n  - Read\n  # - Bash\n  - Grep":   "Read|Grep",
		" >-\n  Read,\n  Grep":               "Read|Grep",
		" Bash(git diff:*, ls), mcp__a-b__c": "Bash(git diff:*, ls)|mcp__a-b__c",
		" []":                                "",
		"":                                   "",
	} {
		items, given := ReadFrontmatter("---\ntools:" + value + "\nmodel: x\n---\n").List("tools")
		if got := strings.Join(items, "|"); got != want || !given {
			t.Errorf("%q: got %q, %v", value, got, given)
		}
	}
	if _, given := ReadFrontmatter("---\nname: a\n---\ntools: Read\n").List("tools"); given {
		t.Error("a line of the body counts as a key")
	}
}
