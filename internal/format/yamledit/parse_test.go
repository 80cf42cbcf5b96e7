package yamledit

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

func laughs(levels int, leaf string) string {
	s := "l0: &l0 " + leaf + "\n"
	for i := 1; i <= levels; i++ {
		s += fmt.Sprintf("l%d: &l%d [%s]\n", i, i, strings.Repeat(fmt.Sprintf("*l%d,", i-1), 10))
	}
	return s
}

func nested(depth int, leaf string) string {
	return strings.Repeat("[", depth) + leaf + strings.Repeat("]", depth)
}

func TestParseRefuses(t *testing.T) {
	for name, c := range map[string]struct{ src, want string }{
		"tab":                   {"a:\n  b: 1\n\tc: 2\n", "line 3: not valid YAML: this line is indented with a TAB"},
		"pasted with its fence": {"```yml\na: 1\n```\n", "line 1: not valid YAML: this is a Markdown code fence"},
		"no-break space":        {"a:\n  b:\u00a01\n  c: 2\n", "line 2: not valid YAML: this line has a no-break"},
		"bad indent":            {"a:\n    b: 1\n    d: 1\n  c: 2\n", "line 4: not valid YAML"},
		"open quote":            {"a: 1\nb: \"x\nc: 2\n", "line 2: not valid YAML"},
		"open bracket":          {"a: 1\nb: [x,\nc: 2\nd: 3\n", "line 2: not valid YAML"},
		"unknown alias":         {"a: 1\nb: *x\n", "line 2: not valid YAML"},
		"conflict":              {"a: 1\n<<<<<<< ours\nb: 1\n=======\nb: 2\n>>>>>>> theirs\n", "line 2: this is a merge-conflict marker"},
		"two documents":         {"a: 1\n---\na: 2\n", "line 2: a second YAML document"},
		"list at the top":       {"- a\n", "line 1: the top level is not a map"},
		"list as a key":         {"a: 1\n[b]: 1\n", "line 2: this key is a list or a map"},
		"merge of a scalar":     {"<<: 1\n", "line 1: `<<` merges something that is not a map"},
		"cycle":                 {"a: &x\n  b: *x\n", "line 2: this alias is inside its own anchor"},
		"NUL":                   {"a: 1\n\x00", "line 2: U+0000"},
		"line separator":        {"# c\u2028a: 1\n", "line 1: U+2028"},
		"deep":                  {"a: " + nested(100, ""), "limit of 100 levels"},
		"very deep":             {"a: " + strings.Repeat("[", 1<<20), "limit of 100 levels"},
		"deep by alias":         {"a: &x " + nested(60, "") + "\nb: " + nested(60, "*x"), "line 2: nested deeper"},
		"laughs":                {laughs(9, "x"), "line 7: more than the limit of 1,000,000"},
		"long laughs":           {laughs(4, strings.Repeat("x", 1<<16)), "limit of 64 MiB"},
		"crowded":               {"a: [" + strings.Repeat("1,", 1<<21), "line 1: more than the limit of 1,000,000"},
	} {
		if _, err := Parse(c.src); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v, want %q", name, err, c.want)
		}
	}
	mustParse(t, "a: "+nested(99, ""))
}

func TestTextIsNotCountedAsNodes(t *testing.T) {
	commas := "[" + strings.Repeat(",", maxNodes+1)
	for _, src := range []string{"# " + commas, "a: '" + commas + "'", "a: \"\\\"" + commas + "\"", "a: &x |\n  " + commas, "a: x" + commas} {
		if line := tooManyNodesAt(src); line != 0 {
			t.Errorf("%.12q counts as crowded", src)
		}
	}
}

func TestDuplicatesAreAllListed(t *testing.T) {
	d := mustParse(t, "a: 1\n'a': 2\nb:\n  <<: {}\n  <<: {}\n")
	if got := fmt.Sprint(d.Duplicates); !strings.Contains(got, "line 2: `a` is given twice, first on line 1") || !strings.Contains(got, "line 5: `<<`") {
		t.Error(got)
	}
}

func TestMergeKeys(t *testing.T) {
	d := mustParse(t, "x: &x {a: 1, b: 1}\nz: &z {b: 2, c: 2}\nm: {a: 0, <<: [*x, *z], '<<': 3}\n")
	if got := d.Root.Get("m").String(); got != `{a: 0, "<<": 3, b: 1, c: 2}` {
		t.Error(got)
	}
}

func TestEqual(t *testing.T) {
	for src, want := range map[string]bool{
		"[0.50, .5]": true, "[1, 1.0]": true, "[0x10, 16]": true, "[True, true]": true, "[~, null]": true,
		"[a, 'a']": true, "[!!str 1, '1']": true, "[{a: 1, b: 2}, {b: 2, a: 1}]": true, "[2026-01-01, '2026-01-01']": true,
		"[1, '1']": false, "[010, 8]": false, "[010, 10]": false, "[!env a, a]": false, "[[1, 2], [2, 1]]": false,
		"[9007199254740993, 9007199254740992]": false, "[{a: 1}, {a: 1, b: ~}]": false, "[\xe8, \xe9]": false, "[[], {}]": false,
	} {
		v, err := ParseValue(src)
		if err != nil || Equal(v.Items[0], v.Items[1]) != want {
			t.Errorf("%s: want %v (%v)", src, want, err)
		}
	}
}

func TestJSON(t *testing.T) {
	got, _ := mustParse(t, "z: [0.50, 0x10, .inf, True, ~]\na: {b: \"x\\ny\"}\n").Root.MarshalJSON()
	if want := `{"z":[0.5,16,".inf",true,null],"a":{"b":"x\ny"}}`; string(got) != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAnyStringReadsBackAsItself(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"a", " ", "\n", "#", ":", "-", "1", ".", "e", "_", "'", "\"", "\\", ",", "}", "*", "no", "\t", "\u2028", "é", "\x00"})
	gen := rapid.SliceOfN(pieces, 0, 5)
	for seed := range 2000 {
		s := strings.Join(gen.Example(seed), "")
		for _, src := range []string{"k: x\n", "k: 'x'\n", "{k: x}\n", "k: |\n  x\n", "k: >\n  x", ""} {
			d := mustParse(t, src)
			got, err := d.Rewrite(d.Root.With([]string{"k"}, &Value{Kind: String, Text: s}), nil)
			if err != nil {
				t.Fatalf("%q into %q: %v", s, src, err)
			}
			var back struct{ K any }
			if err := yaml.Unmarshal([]byte(got.Source), &back); err != nil || back.K != s {
				t.Fatalf("%q into %q gave %q, read as %#v (%v)", s, src, got.Source, back.K, err)
			}
		}
	}
}

func sameNodes(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Kind == b.Kind && a.Tag == b.Tag && a.Value == b.Value && a.Anchor == b.Anchor && a.Style == b.Style &&
		(isEmpty(a) || a.Line == b.Line && a.Column == b.Column) && slices.EqualFunc(a.Content, b.Content, sameNodes)
}

// FuzzParse expects a fault to have a line, and the shortcut past comments to change nothing.
func FuzzParse(f *testing.F) {
	for _, c := range splices {
		f.Add(c.src)
	}
	for _, src := range []string{"a: |\n  # text\n# comment\n", "a: 'x\n  # y'\nb: 'z'\n", "a: \"x\n  # y\"\nb: 1 # \"\n", "# comment\ra: 1\nb: 2\n"} {
		f.Add(src)
	}
	f.Fuzz(func(t *testing.T, src string) {
		d, err := Parse(src)
		var fault *text.Error
		if err != nil && (!errors.As(err, &fault) || fault.Line == 0 || text.HasControl(err.Error())) {
			t.Fatalf("%q", err)
		}
		if err != nil {
			return
		}
		masked, _ := mask(src)
		if top, err := compose(masked); err != nil || !sameNodes(top, d.top) {
			t.Fatalf("read as %v; in full: %v", d.Root, err)
		}
		if raw, _ := d.Root.MarshalJSON(); !json.Valid(raw) {
			t.Fatalf("%s", raw)
		}
	})
}

// BenchmarkParse shows linear time: MB/s should hold as the input grows.
func BenchmarkParse(b *testing.B) {
	for _, size := range []int{64 << 10, 512 << 10, 4 << 20} {
		var src strings.Builder
		for i := 0; src.Len() < size; i++ {
			fmt.Fprintf(&src, "# a comment\nkey%d: value\n", i)
		}
		b.Run(fmt.Sprint(size>>10, "KiB"), func(b *testing.B) {
			b.SetBytes(int64(src.Len()))
			for b.Loop() {
				mustParse(b, src.String())
			}
		})
	}
}
