package yamledit

import (
	"strings"
	"testing"
)

func mustParse(t testing.TB, src string) *Doc {
	t.Helper()
	d, err := Parse(src)
	if err != nil {
		t.Fatalf("Parse(%q): %v", src, err)
	}
	return d
}

// set gives a dotted key a value written as YAML; "-" removes the key.
func set(t testing.TB, d *Doc, key, value string) (*Doc, error) {
	t.Helper()
	var v *Value
	if value != "-" {
		var err error
		if v, err = ParseValue(value); err != nil {
			t.Fatal(err)
		}
	}
	return d.Rewrite(d.Root.With(strings.Split(key, "."), v), nil)
}

var splices = []struct{ name, src, key, value, want string }{
	{"plain", "a:   1  # c\nb: 2\n", "a", "5", "a:   5  # c\nb: 2\n"},
	{"same meaning", "a: 0.50\n", "a", "0.5", "a: 0.50\n"},
	{"double quotes", "a: \"x\\\"#\" # c\n", "a", "z", "a: \"z\" # c\n"},
	{"single quotes", "a: 'it''s' # c\n", "a", "o'k", "a: 'o''k' # c\n"},
	{"a 1.1 boolean stays a string", "a: auto\n", "a", "on", "a: \"on\"\n"},
	{"newline", "a: x\nb: 1\n", "a", `"y\nb: 2"`, "a: \"y\\nb: 2\"\nb: 1\n"},
	{"wide characters", "é🤖: {ü: 1, b: 2}\n", "é🤖.b", "3", "é🤖: {ü: 1, b: 3}\n"},
	{"long line", "a: {x: " + strings.Repeat("é", 200) + ", b: 2}\n", "a.b", "3", "a: {x: " + strings.Repeat("é", 200) + ", b: 3}\n"},
	{"Latin-1", "# caf\xe9 \x85\nm: {a: Jos\xe9, b: 1}\n", "m.b", "2", "# caf\xe9 \x85\nm: {a: Jos\xe9, b: 2}\n"},
	{"wrapped plain", "a: one\n  two # c\nb: 1\n", "a", "x", "a: x # c\nb: 1\n"},
	{"value on the next line", "a: # c\n  one\n", "a", "x", "a: # c\n  x\n"},
	{"left out", "a: # c\nb: 1\n", "a", "x", "a: x # c\nb: 1\n"},
	{"left out in flow", "{a, b: }\n", "a", "1", "{a: 1, b: }\n"},
	{"anchor and tag", "a: &x !!str 1\n", "a", "z", "a: &x !!str z\n"},
	{"tag that no longer fits", "a: !!str &x 1\n", "a", "2", "a: &x 2\n"},
	{"alias", "a: &x 1\nb: *x # c\n", "b", "2", "a: &x 1\nb: 2 # c\n"},
	{"anchor with an alias", "a: &x 1\nb: *x\n", "a", "2", "a: &x 2\nb: *x\n"},
	{"aliased map", "a: &x {p: 1, q: 2}\nb: *x\n", "b.p", "3", "a: &x {p: 1, q: 2}\nb: {<<: *x, p: 3}\n"},
	{"merged key", "a: &x {p: 1}\nb:\n  <<: *x\n", "b.p", "3", "a: &x {p: 1}\nb:\n  <<: *x\n  p: 3\n"},
	{"literal", "a: | # c\n    x\n\n    # y\n\n# d\nb: 1\n", "a", `"p\n\nq\n"`, "a: | # c\n    p\n\n    q\n\n# d\nb: 1\n"},
	{"folded", "a: >\n  x\n  y\nb: 1\n", "a", "z", "a: >-\n  z\nb: 1\n"},
	{"literal to number", "a: |2+ # c\n   x\n\nb: 1\n", "a", "5", "a: 5 # c\n\nb: 1\n"},
	{"empty literal", "a: |\nb: 1\n", "a", "x", "a: x\nb: 1\n"},
	{"after a kept literal", "a: |+\n  x\n\n", "b", "1", "b: 1\na: |+\n  x\n\n"},
	{"after a literal with no final newline", "a: |\n  x", "b", "1", "b: 1\na: |\n  x"},
	{"empty file", "", "a.b", "1", "a:\n  b: 1\n"},
	{"only comments", "# c\n", "a", "1", "# c\na: 1\n"},
	{"document markers", "---\n# c\n...\n", "a", "1", "---\n# c\na: 1\n...\n"},
	{"empty braces", "{}\n", "a.b", "1", "{a: {b: 1}}\n"},
	{"new key", "a:\n    b: 1 # c\n\n# d\ne: 1\n", "a.x.z", "2", "a:\n    b: 1 # c\n    x:\n        z: 2\n\n# d\ne: 1\n"},
	{"no final newline", "a: 1", "b", "2", "a: 1\nb: 2"},
	{"section with all keys commented out", "a: # c\n  # b: 1\nd: 1\n", "a.b", "2", "a: # c\n  b: 2\n  # b: 1\nd: 1\n"},
	{"null section", "a: ~ # c\n", "a.b", "2", "a: # c\n  b: 2\n"},
	{"after a list", "a:\n- 1\n-\nb:\n- [x: 1]\n", "c", "2", "a:\n- 1\n-\nb:\n- [x: 1]\nc: 2\n"},
	{"flow map", "a: { b: 1, } # c\n", "a.c", "x", "a: { b: 1, c: x, } # c\n"},
	{"JSON", "{\"a\": 1}\n", "b", "x", "{\"a\": 1, \"b\": \"x\"}\n"},
	{"flow list", "a: [1, 2] # c\n", "a", "[3]", "a: [3] # c\n"},
	{"comments in a flow list", "a: [\n  1, # one\n  '#2',\n]\n", "a", "[3]", "a: [3\n  # one\n  ]\n"},
	{"block list", "a:\n  - p # P\n  # about q\n  - q\n  - r # R\nb: 1\n", "a", "[q, s, p]", "a:\n  # about q\n  - q\n  - s\n  - p # P\n  # R\nb: 1\n"},
	{"block list emptied", "a: # c\n- p # P\nb: 1\n", "a", "[]", "a: [] # c\n# P\nb: 1\n"},
	{"map to a parent", "a:\n  p: 1 # P\n  q: 2 # Q\n  r: on\n", "a", "{p: 5, r: on, s: 1}", "a:\n  p: 5 # P\n  # Q\n  r: on\n  s: 1\n"},
	{"remove first in flow", "a: {p: 1, q: 2}\n", "a.p", "-", "a: {q: 2}\n"},
	{"remove last in flow", "a: {p: 1, q: 2}\n", "a.q", "-", "a: {p: 1}\n"},
	{"remove the only key", "a:\n  p: 1\nb: 2\n", "a.p", "-", "a: {}\nb: 2\n"},
}

func TestRewrite(t *testing.T) {
	for _, c := range splices {
		for _, eol := range []string{"\n", "\r\n"} {
			if !strings.Contains(c.src, "\n") && eol != "\n" {
				continue
			}
			src, want := strings.ReplaceAll(c.src, "\n", eol), strings.ReplaceAll(c.want, "\n", eol)
			got, err := set(t, mustParse(t, src), c.key, c.value)
			if err != nil {
				t.Errorf("%s, %q: %v", c.name, eol, err)
			} else if got.Source != want {
				t.Errorf("%s:\n got %q\nwant %q", c.name, got.Source, want)
			}
		}
	}
}

func TestRewriteKeepsMixedLineEnds(t *testing.T) {
	got, err := set(t, mustParse(t, "x: 1\na:\r\n  - p\n  - q\r\n  - r\nb: 1\n"), "a", "[p, q, r, s]")
	if want := "x: 1\na:\r\n  - p\n  - q\r\n  - r\n  - s\nb: 1\n"; err != nil || got.Source != want {
		t.Errorf("got %+v, %v; want %q", got, err, want)
	}
}

func TestRewriteWillNotCutValuesOffFromTheirAnchor(t *testing.T) {
	for _, b := range []string{"*x", "{<<: *x}"} {
		_, err := set(t, mustParse(t, "a: &x {m: {p: 1, q: 2}}\nb: "+b), "b.m.p", "3")
		if err == nil || !strings.Contains(err.Error(), "line 2: `m` comes from an alias") {
			t.Errorf("%s: %v", b, err)
		}
	}
}

func TestRewriteCopiesFromDonor(t *testing.T) {
	donor := mustParse(t, "a:\n  p: 1\n\n  # about q\n  q: 'x' # Q\n  r: 3\n")
	got, err := mustParse(t, "a:\n    p: 1\n    r: 3\n").Rewrite(donor.Root, donor)
	if want := "a:\n    p: 1\n\n    # about q\n    q: 'x' # Q\n    r: 3\n"; err != nil || got.Source != want {
		t.Errorf("got %+v, %v; want %q", got, err, want)
	}
}

func TestRewriteDoesNotCopyTheHeadComment(t *testing.T) {
	donor := mustParse(t, "# Head\n# about a\na: 1\nb: 2\n")
	got, err := mustParse(t, "# Head\r\nb: 2\r\n").Rewrite(donor.Root, donor)
	if want := "# Head\r\nb: 2\r\n# about a\r\na: 1\r\n"; err != nil || got.Source != want {
		t.Errorf("got %+v, %v; want %q", got, err, want)
	}
}

func TestRewriteCopiesPartOfAGroup(t *testing.T) {
	donor := mustParse(t, "z: 1\ng:\n  a: 1\n  # about b\n  b: 2\n")
	got, err := mustParse(t, "# about z\nz: 1\n").Rewrite(donor.Root.With([]string{"g", "a"}, nil), donor)
	if want := "# about z\nz: 1\ng:\n  # about b\n  b: 2\n"; err != nil || got.Source != want {
		t.Errorf("got %+v, %v; want %q", got, err, want)
	}
}

func FuzzRewrite(f *testing.F) {
	for _, c := range splices {
		f.Add(c.src, c.key, c.value)
	}
	f.Fuzz(func(t *testing.T, src, key, value string) {
		d, err := Parse(src)
		if err != nil || len(d.Duplicates) > 0 {
			return
		}
		v, err := ParseValue(value)
		if err != nil {
			v = &Value{Kind: String, Text: value}
		}
		want := d.Root.With(strings.Split(key, "."), v)
		got, err := d.Rewrite(want, d)
		if err == nil && !d.aliases && !Equal(mustParse(t, got.Source).Root, want) {
			t.Fatalf("%q reads as %v, want %v", got.Source, got.Root, want)
		}
	})
}
