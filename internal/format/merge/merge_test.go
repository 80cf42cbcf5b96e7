package merge

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// words makes a file with one line for each word; _ is a blank line, and # starts a heading.
func words(s string) string {
	if s == "" {
		return ""
	}
	return strings.NewReplacer(" ", "\n", "_", "", "#", "# ").Replace(s) + "\n"
}

func TestText(t *testing.T) {
	for _, c := range []struct {
		name, base, ours, theirs string
		report, overwrite, next  string
		conflicts                []Conflict
	}{
		{name: "unedited", base: "a b", ours: "a b", theirs: "a T", report: "a T"},
		{name: "nothing new", base: "a b", ours: "a O", theirs: "a b", report: "a O"},
		{name: "apart", base: "a b c", ours: "O b c", theirs: "a b T", report: "O b T"},
		{name: "successive lines", base: "a b c", ours: "O b c", theirs: "a T c", report: "O T c"},
		{name: "same edit", base: "a b c d e", ours: "X b O d e", theirs: "X b c d T", report: "X b O d T"},
		{name: "a closing section", base: "a b", ours: "a b _ #O o", theirs: "a b c _ #T t", report: "a b c _ #T t _ #O o"},
		{name: "one of two repeats removed", base: "a _ _ b c", ours: "a _ _ b O", theirs: "a _ b c", report: "a _ b O"},
		{
			name: "same line", base: "a b c d e", ours: "a b O P d e", theirs: "N a b T d U",
			report: "N a b O P d U", overwrite: "N a b T d U", next: "N a b c d U",
			conflicts: []Conflict{{4, 5, []string{"c"}, []string{"O", "P"}, []string{"T"}}},
		},
		{
			name: "removed and changed", base: "a b c", ours: "a c", theirs: "a T c",
			report: "a c", overwrite: "a T c", next: "a b c",
			conflicts: []Conflict{{2, 2, []string{"b"}, nil, []string{"T"}}},
		},
		{
			name: "added to what the template removed", base: "a b c d", ours: "a b c O d", theirs: "a d",
			report: "a b c O d", overwrite: "a d", next: "a b c d",
			conflicts: []Conflict{{2, 4, []string{"b", "c"}, []string{"b", "c", "O"}, nil}},
		},
		{
			name: "retitled and removed", base: "a _ #H x _ #E e", ours: "a _ #O x _ #E e", theirs: "a _ #E e",
			report: "a _ #O x _ #E e", overwrite: "a _ #E e", next: "a _ #H x _ #E e",
			conflicts: []Conflict{{3, 5, []string{"# H", "x", ""}, []string{"# O", "x", ""}, nil}},
		},
		{
			name: "moved to where the operator added", base: "L a b c", ours: "L a b c O", theirs: "a b c L",
			report: "L a b c O", overwrite: "a b c L", next: "L a b c",
			conflicts: []Conflict{{1, 1, []string{"L"}, []string{"L"}, nil}, {5, 5, nil, []string{"O"}, []string{"L"}}},
		},
		{name: "no base, equal", ours: "a b", theirs: "a b", report: "a b"},
		{
			name: "no base", ours: "a O _ P b", theirs: "a T _ U b V",
			report: "a O _ P b", overwrite: "a T _ U b V",
			conflicts: []Conflict{{2, 4, nil, []string{"O", "", "P"}, []string{"T", "", "U"}}, {5, 5, nil, nil, []string{"V"}}},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			if c.conflicts == nil {
				c.overwrite, c.next = c.report, c.theirs
			}
			for side, want := range map[Side]Result{
				Report: {words(c.report), words(c.next), c.conflicts},
				Theirs: {words(c.overwrite), words(c.theirs), nil},
				Ours:   {words(c.report), words(c.theirs), nil},
			} {
				if got := mergeFunc(Text).must(t, words(c.base), words(c.ours), words(c.theirs), side); !reflect.DeepEqual(got, want) {
					t.Errorf("side %d:\n got %#v\nwant %#v", side, got, want)
				}
			}
		})
	}
}

// savedAs lists the ways in which people's editors write a file.
func savedAs() map[string]func(string) string {
	crlf := func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }
	return map[string]func(string) string{
		"CRLF": crlf,
		"CR":   func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"mark": func(s string) string { return "\ufeff" + s },
		"UTF-16": func(s string) string {
			var out []byte
			for _, u := range utf16.Encode([]rune("\ufeff" + crlf(s))) {
				out = append(out, byte(u), byte(u>>8))
			}
			return string(out)
		},
	}
}

func TestTextKeepsHowTheFileWasSaved(t *testing.T) {
	base, theirs := words("a b c"), words("é a b c T")
	for name, save := range savedAs() {
		for ours, want := range map[string]string{base: theirs, words("a O c"): words("é a O c T")} {
			if got := mergeFunc(Text).must(t, base, save(ours), theirs, Report); got.Text != save(want) {
				t.Errorf("%s file: got %q, want %q", name, got.Text, save(want))
			}
			if got := mergeFunc(Text).must(t, save(base), ours, save(theirs), Report); got.Text != want {
				t.Errorf("%s templates: got %q, want %q", name, got.Text, want)
			}
		}
		if !Same(base, save(base)) || Same(base, save(theirs)) {
			t.Errorf("%s misleads Same", name)
		}
	}
	for ours, want := range map[string]string{
		"a\r\n\xff\nc\r\n": "é\r\na\r\n\xff\nc\r\nT\r\n",
		"a\nO\nc":          "é\na\nO\nc\nT\n",
		"a\nb\nO":          "é\na\nb\nO\nT\n",
	} {
		if got := mergeFunc(Text).must(t, base, ours, theirs, Report); got.Text != want {
			t.Errorf("got %q, want %q", got.Text, want)
		}
	}
	if got := mergeFunc(Text).must(t, base, "a\nb\nO", words("T b c"), Report); got.Text != "T\nb\nO" {
		t.Errorf("the last line changed: %q", got.Text)
	}
	if !Same("a\nb", "a\nb\n") || Same("a\nb\n\n", "a\nb\n") {
		t.Error("Same must overlook a final newline, and not a blank line")
	}
}

func TestFrontmatterMergesByKey(t *testing.T) {
	file := func(keys string) string { return "---\n" + strings.ReplaceAll(keys, ",", "\n") + "\n---\nBody.\n" }
	for name, c := range map[string]struct{ base, ours, theirs, want, taken string }{
		"one key added at two places": {"a: 1,b: 1", "k: O,a: 1,b: 1", "a: 1,b: 1,k: T", "k: O,a: 1,b: 1", "k: T,a: 1,b: 1"},
		"and with one value":          {"a: 1,b: 1", "k: 2,a: 1,b: 1", "a: 1,b: 1,k: 2", "k: 2,a: 1,b: 1", ""},
		"two keys added at one place": {"a: 1", "a: 1,o: 1", "a: 1,t: 1", "a: 1,t: 1,o: 1", ""},
		"neighbours":                  {"a: 1,b: 1", "a: O,b: 1", "a: 1", "a: O", ""},
		"moved and changed":           {"a: 1,b: 1,c: 1", "a: O,b: 1,c: 1", "b: 1,c: 1,a: 1", "b: 1,c: 1,a: O", ""},
		"removed and changed":         {"a: 1,b: 1", "a: 1", "a: 1,b: T", "a: 1", "a: 1,b: T"},
		"commented out":               {"a: 1,b: 1", "a: 1,# b: 1", "a: T,b: 1", "a: T,# b: 1", ""},
		"a list":                      {"k:,- a,- b,- c", "k:,- b,- c", "k:,- a,- b,- c,- d", "k:,- b,- c,- d", ""},
		"a list in another form":      {"k:,- a,- b", "k: [a]", "k:,- a,- b,- c", "k: [a]", "k:,- a,- b,- c"},
		"dialogues":                   {"d: <example>,u: 1,u: 2,</example>,m: 1", "d: <example>,u: O,u: 2,</example>,m: 1,o: 1", "d: <example>,u: 1,u: 2,</example>,m: T", "d: <example>,u: O,u: 2,</example>,m: T,o: 1", ""},
		"a key that stands twice":     {"k: 1,a: 1", "k: 1,a: 1,k: 2", "k: T,a: 1", "k: 1,a: 1,k: 2", "k: T,a: 1"},
	} {
		got := mergeFunc(Text).must(t, file(c.base), file(c.ours), file(c.theirs), Report)
		if got.Text != file(c.want) || (got.Conflicts != nil) != (c.taken != "") {
			t.Errorf("%s: got %#v", name, got)
		}
		if got, _ := Text(file(c.base), file(c.ours), file(c.theirs), Theirs); c.taken != "" && got.Text != file(c.taken) {
			t.Errorf("%s, taken: got %q", name, got.Text)
		}
	}
}

func TestConflictMarkersAreRefused(t *testing.T) {
	marked := "a\n<<<<<<< HEAD\nb\n=======\nc\n>>>>>>> main\n"
	for name, merge := range merges() {
		var fault *text.Error
		if _, err := merge("a\n", marked, "a\n", Theirs); !errors.As(err, &fault) || fault.Line != 2 || fault.File != "" {
			t.Errorf("%s, in the file: %v", name, err)
		}
		if _, err := merge("a\n", "a\n", marked, Theirs); !errors.As(err, &fault) || fault.File != "the new template" {
			t.Errorf("%s, in the template: %v", name, err)
		}
		if _, err := merge("a\n", "```\n"+marked+"```\n", "a\n", Report); err != nil {
			t.Errorf("%s, quoted: %v", name, err)
		}
	}
}

func merges() map[string]mergeFunc { return map[string]mergeFunc{"Text": Text, "Schema": Schema} }

// manyEdits is a file of n paragraphs, of which each side rewrites and moves one in ten.
func manyEdits(n int) (base, ours, theirs, want string) {
	var out [4]strings.Builder
	for i := range n {
		old := fmt.Sprintf("First line %d.\nSecond line %d.\n\n", i, i)
		edited := fmt.Sprintf("Second line %d.\nFirst line %d.\nMore.\n\n\n", i, i)
		for v, changed := range [4]bool{false, i%10 == 2, i%10 == 7, i%5 == 2} {
			if changed {
				out[v].WriteString(edited)
			} else {
				out[v].WriteString(old)
			}
		}
	}
	return out[0].String(), out[1].String(), out[2].String(), out[3].String()
}

func TestThousandsOfEditsStayApart(t *testing.T) {
	base, ours, theirs, want := manyEdits(3000)
	for name, merge := range merges() {
		if got := merge.must(t, base, ours, theirs, Report); got.Text != want || got.Conflicts != nil {
			t.Errorf("%s: wrong text, or %d conflicts", name, len(got.Conflicts))
		}
	}
}

// BenchmarkMerge's MB/s should be much the same at each size.
func BenchmarkMerge(b *testing.B) {
	for name, merge := range merges() {
		for _, n := range []int{100, 20000, 200000} {
			base, ours, theirs, _ := manyEdits(n)
			for kind, v := range map[string][2]string{"edited": {ours, theirs}, "unedited": {base, theirs}, "nothing-new": {ours, base}} {
				b.Run(fmt.Sprintf("%s/%s/%d", name, kind, n), func(b *testing.B) {
					b.SetBytes(int64(len(base)))
					for b.Loop() {
						if _, err := merge(base, v[0], v[1], Report); err != nil {
							b.Fatal(err)
						}
					}
				})
			}
		}
	}
}
