package markdown

import (
	"fmt"
	"strings"
	"testing"
)

func TestFrontmatter(t *testing.T) {
	for src, want := range map[string]string{
		"---|description: Plans.|---|Body":            `line 1, closed true, "Plans.", body "Body"`,
		"||---|description: a|b|...|Body":             `line 3, closed true, "a b", body "Body"`,
		"---|description: Plans.|----|PROMPT TEXT|":   `line 1, closed false, "Plans.", body ""`,
		"---|description: Plans|  well.|--- x|PROMPT": `line 1, closed false, "Plans well.", body ""`,
		"Body|---|description: no|---":                `line 0, closed false, "", body "Body\r\n---\r\ndescription: no\r\n---"`,
	} {
		s := strings.ReplaceAll(src, "|", "\r\n")
		f := ReadFrontmatter(s)
		if got := fmt.Sprintf("line %d, closed %v, %q, body %q", f.Line, f.Closed, f.Value("description"), s[f.End:]); got != want {
			t.Errorf("%q: got %s, want %s", src, got, want)
		}
	}
}

func TestHeadings(t *testing.T) {
	var got []int
	var above Line
	for sc := Scan("# a\n  ###\tb\n#c\n####### d\n    # e\n\ntitle\n===\nsub\n---\n- item\n---\ntext\n***\n```\n# f\n```"); sc.Next(); above = sc.Line {
		if level, _ := sc.HeadingBelow(above); level > 0 {
			got = append(got, sc.No, level)
		}
	}
	if fmt.Sprint(got) != "[1 1 2 3 8 1 10 2]" {
		t.Errorf("lines and levels are %v", got)
	}
}

func TestCells(t *testing.T) {
	if got := fmt.Sprint(Cells("| `a|b` |  | c\\|d")); got != "[{`a|b` 2} { 9} {c\\|d 13}]" {
		t.Error(got)
	}
}
