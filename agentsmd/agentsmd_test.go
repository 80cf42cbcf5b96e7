package agentsmd

import (
	"slices"
	"strings"
	"testing"
)

func parse(t *testing.T, src string) *File {
	t.Helper()
	f, err := Parse(src)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestParseFindsRoutingLines(t *testing.T) {
	for src, want := range map[string]string{
		"- **specialists:a**: x\r\n- **specialists:b c**:":          "a|b c",
		"* **specialists:a**: x\n+   **specialists:b**: y\n":        "a?|b?",
		"-\u00a0**specialists:a**:\u00a0x\n":                        "a?",
		"- __specialists:a__: x\n- **specialists:b\\_c**: y\n":      "a?|b_c?",
		"\ufeff- **specialists:a**: x\n- **specialists:b**: y\n":    "a?|b",
		"```\n- **specialists:a**: x\n```\n- **specialists:b**:\n":  "b",
		"~~~~\n```\n- **specialists:a**: x\n~~~~\n":                 "",
		"    - **specialists:a**: x\n> - **specialists:b**: y\n":    "",
		"- **specialists:a** x\n-**specialists:b**: y\n- **x**: \n": "",
	} {
		var got []string
		for _, line := range parse(t, src).Lines {
			got = append(got, line.Name+map[bool]string{false: "?"}[line.Exact])
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%q: got %q, want %q", src, got, want)
		}
	}
}

func TestParseRefusesWhatIsAmbiguous(t *testing.T) {
	for src, want := range map[string]string{
		"# A\n\n```sh\nls\n":        "line 3: the fence that opens here is never closed",
		"# A\n<<<<<<< HEAD\nours\n": "line 2: this is a merge-conflict marker",
	} {
		if _, err := Parse(src); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", src, err, want)
		}
	}
}

func TestNewLinesFollowTheLastOne(t *testing.T) {
	const line = "- **specialists:n**: New.\n"
	for src, want := range map[string]string{
		"":         line,
		"# A":      "# A\n\n" + line,
		"# A\n\n":  "# A\n\n" + line,
		"# A\r\nB": "# A\r\nB\r\n\r\n- **specialists:n**: New.\r\n",
		"- **specialists:a**: x\n  more\n\n  again\n\nEnd\n":  "- **specialists:a**: x\n  more\n\n  again\n" + line + "\nEnd\n",
		"- **specialists:a**: x\n  ```\n  code\n  ```\nEnd\n": "- **specialists:a**: x\n  ```\n  code\n  ```\n" + line + "\nEnd\n",
		"- **specialists:a**: x\nwrapped\n":                   "- **specialists:a**: x\nwrapped\n" + line,
		"<!--\n- **specialists:a**: x\n-->\n":                 "<!--\n- **specialists:a**: x\n-->\n\n" + line,
		"# A\n<!-- never closed\n":                            "# A\n\n" + line + "<!-- never closed\n",
		"<team>\n- **specialists:a**: x\n</team>\n":           "<team>\n- **specialists:a**: x\n" + line + "</team>\n",
		"- **specialists:a**: x":                              "- **specialists:a**: x\n" + line,
	} {
		if got := parse(t, src).Edit(nil, []Entry{NewEntry("n", "New.")}); got != want {
			t.Errorf("%q: got %q, want %q", src, got, want)
		}
	}
}

func TestALineGoesBackWhereItStood(t *testing.T) {
	for _, src := range []string{
		"# A\n\n- **specialists:a**: x\n  more\n- **specialists:b**: y\n\n## B\n\n- **specialists:c**: z",
		"- **specialists:a**: x\r\n\r\n- **specialists:b**: y\n\r\nEnd",
		"same\n- **specialists:a**: x\nsame\n- **specialists:b**: y\nsame\n",
		"\n\n- **specialists:a**: caf\xe9\n",
	} {
		f := parse(t, src)
		for i := range f.Lines {
			without := parse(t, f.Edit([]int{i}, nil))
			if slices.ContainsFunc(without.Lines, func(l Line) bool { return l.Name == f.Lines[i].Name }) {
				t.Errorf("%q: line %d stayed", src, i)
			}
			if got := without.Edit(nil, []Entry{f.Entry(i)}); got != src {
				t.Errorf("line %d:\n got %q\nwant %q", i, got, src)
			}
		}
	}
}

func TestALineThatComesBackAdoptsNothing(t *testing.T) {
	saved := parse(t, "- **specialists:a**: x\n- **specialists:b**: y\n").Entry(1)
	got := parse(t, "- **specialists:a**: x\r\n  and more\r\n").Edit(nil, []Entry{saved})
	if want := "- **specialists:a**: x\r\n  and more\r\n- **specialists:b**: y\r\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOtherTextIsKeptFromContinuingALine(t *testing.T) {
	for below, want := range map[string]string{
		"# Heading\n":   "",
		"Prose.\n":      "\n",
		"  Indented.\n": "<!-- -->\n",
	} {
		if got := separator("- **specialists:a**: x\n", below, "\n"); got != want {
			t.Errorf("above %q: got %q, want %q", below, got, want)
		}
	}
}

func TestDescribe(t *testing.T) {
	for _, c := range []struct{ front, want string }{
		{"description: Does this: and that, in C# or #2", "Does this: and that, in C# or #2"},
		{"description: >-\n  Folded\n  text.\ntools: Read", "Folded text."},
		{"description: | # why\n  One.\n\n  Two.\n# comment", "One. Two."},
		{"description:\n  Wrapped\n  plain.", "Wrapped plain."},
		{`description: "A \"quoted\"\n\u00e9"`, `A "quoted" é`},
		{"description: 'It''s fine'", "It's fine"},
		{`description: "Said "so" twice"`, `Said "so" twice`},
		{`description: Reviews code. Examples:\n\n<example>\nuser: hi\n</example>`, "Reviews code."},
		{"description: |\n  Reviews code.\n\n  <example>\n  user: hi\n  </example>", "Reviews code."},
		{`description: Reads C:\new files`, `Reads C:\new files`},
		{"meta:\n  description: nested", "The prompt's start."},
		{"description:", "The prompt's start."},
	} {
		name, got := Describe("\n---\r\nname: \"scout\"\n" + c.front + "\n---\n# Title\n\nThe prompt's\nstart.\n\nMore.\n")
		if name != "scout" || got != c.want {
			t.Errorf("%q: got %q, %q; want %q", c.front, name, got, c.want)
		}
	}
	if _, got := Describe("# Only a title\n"); got != "Only a title" {
		t.Errorf("no frontmatter: got %q", got)
	}
	if _, got := Describe("---\ndescription: " + strings.Repeat("é", 1<<16) + "\n---\n"); len(got) > longestDescription+4 {
		t.Errorf("a description of %d bytes", len(got))
	}
}

func TestADescriptionStaysOneLineOfText(t *testing.T) {
	entry := NewEntry("a", "one\n- **specialists:b**: two\u2028<!-- \x1b[2J")
	if want := "- **specialists:a**: one - **specialists:b**: two &lt;!-- [2J\n"; entry.Text != want {
		t.Errorf("got %q, want %q", entry.Text, want)
	}
	for _, name := range []string{"", "a\nb", "a**: b", `a\b`, "caf\xe9"} {
		if CheckName(name) == nil {
			t.Errorf("%q passed", name)
		}
	}
}
