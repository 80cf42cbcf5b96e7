package agentsmd

import (
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
)

var fuzzSeeds = []string{
	"",
	"\x16\x11\x0e\x13\x16\x12\x0f\x11\x16\x15\x10\x13\x16\x0e",
	"# A\n\n- **specialists:a**: x\n  more\n\n  ```\n  y\n  ```\n- **specialists:b**: y\n\ntail",
	"\ufeff* __specialists:a__: x\r\n\r\n+ **specialists:b\\_c**: y",
	"```\n- **specialists:a**: x\n```\n- ```\n  code",
}

func FuzzAddLine(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add(seed, "new", "Does: things.\n```")
	}
	f.Fuzz(func(t *testing.T, src, name, description string) {
		src = plantest.Expand(src, plantest.RoutingPieces...)
		file, err := Parse(src)
		if err != nil || CheckName(name) != nil {
			return
		}
		next := parse(t, file.Edit(nil, []Entry{NewEntry(name, description)}))
		if n := len(file.Lines); len(next.Lines) != n+1 || next.Lines[n].Name != name {
			t.Fatalf("no line for %q at the end of %q", name, next.text)
		}
		same := 0
		for same < len(file.text) && file.text[same] == next.text[same] {
			same++
		}
		if !strings.HasSuffix(next.text, file.text[same:]) {
			t.Fatalf("more than an insertion: %q", next.text)
		}
	})
}

func FuzzTakeOutAndPutBack(f *testing.F) {
	for i, seed := range fuzzSeeds {
		f.Add(seed, uint8(i))
	}
	f.Fuzz(func(t *testing.T, src string, pick uint8) {
		src = plantest.Expand(src, plantest.RoutingPieces...)
		file, err := Parse(src)
		if err != nil || len(file.Lines) == 0 {
			return
		}
		i := int(pick) % len(file.Lines)
		without, err := Parse(file.Edit([]int{i}, nil))
		if err != nil {
			return // the planner reads its own edit, and refuses it
		}
		if without.encoding != file.encoding {
			return // the line had the file's only line end
		}
		back := without.Edit(nil, []Entry{file.Entry(i)})
		if len(without.Lines) != len(file.Lines)-1 || len(parse(t, back).Lines) != len(file.Lines) || (back != src && !hasOpenEndedBlock(file.text)) {
			t.Fatalf("%q came back as %q", src, back)
		}
	})
}

// hasOpenEndedBlock finds a code block in a list that only the next item ends.
// A line below that comes back, but not to its place.
func hasOpenEndedBlock(s string) bool {
	open := false
	for sc := markdown.Scan(s); sc.Next(); open = sc.Kind == markdown.Open || sc.Kind == markdown.Code {
		if open && (sc.Kind == markdown.Prose || sc.Kind == markdown.Open) {
			return true
		}
	}
	return false
}

func FuzzDescribe(f *testing.F) {
	for _, seed := range []string{"---\nname: a\ndescription: Use: this <example>x\n---\n", "\n---\ndescription: >-\n  a\n  b\n", "---\ndescription: \"a\\n\"\n---", "# T\n\nprose"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, specialist string) {
		_, description := Describe(specialist)
		line := strings.TrimSuffix(NewEntry("a", description).Text, "\n")
		if len(description) > longestDescription+len(" …") || text.HasControl(line) {
			t.Fatalf("the line is %q", line)
		}
	})
}
