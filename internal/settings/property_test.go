package settings

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

func TestMain(m *testing.M) {
	testenv.SeedProperties(5, 1000)
	os.Exit(m.Run())
}

func oneOf[T any](t *rapid.T, from ...T) T { return rapid.SampledFrom(from).Draw(t, "") }

// tangler writes YAML that is thick with anchors, aliases, merge keys and
// dotted keys, and now and then repeats a key.
type tangler struct {
	t             *rapid.T
	scalars, maps []string
}

func (g *tangler) value(depth int, indent string, flow bool) string {
	anchor := func(list *[]string, s string) string {
		name := fmt.Sprint("n", len(g.scalars)+len(g.maps))
		*list = append(*list, name)
		return " &" + name + s
	}
	switch kind := oneOf(g.t, 0, 1, 2, 3, 4, 5); {
	case kind == 0 && len(g.scalars) > 0:
		return " *" + oneOf(g.t, g.scalars...)
	case kind == 1 && len(g.maps) > 0:
		return " *" + oneOf(g.t, g.maps...)
	case kind >= 3 && depth < 3:
		return anchor(&g.maps, g.mapping(depth+1, indent+"  ", flow || kind == 3))
	case kind == 2 && !flow:
		return anchor(&g.scalars, oneOf(g.t, " |", " >+")+"\n"+indent+"  text\n")
	}
	return anchor(&g.scalars, oneOf(g.t, " 1", " x", " 'q'", " ", " {}", " [1]"))
}

func (g *tangler) mapping(depth int, indent string, flow bool) string {
	keys := rapid.Permutation([]string{"a", "b", "c", "a.c", "<<"}).Draw(g.t, "")[:oneOf(g.t, 3, 2, 1, 4)]
	if rapid.IntRange(0, 60).Draw(g.t, "") == 33 {
		keys = append(keys, keys[0])
	}
	var entries []string
	for _, key := range keys {
		switch {
		case key != "<<":
			entries = append(entries, key+":"+g.value(depth, indent, flow))
		case len(g.maps) > 0:
			entries = append(entries, "<<: *"+oneOf(g.t, g.maps...))
		default:
			entries = append(entries, "<<: {c: 7}")
		}
	}
	if flow {
		return " {" + strings.Join(entries, ", ") + "}"
	}
	return "\n" + indent + strings.Join(entries, "\n"+indent)
}

// closedLeaves is the oracle. It shares no code with the package: the library
// decodes the file, and the classes are those of tangleContract, spelled out.
func closedLeaves(src string) (map[string]string, error) {
	var root map[string]any
	if err := yaml.Unmarshal([]byte(src), &root); err != nil {
		return nil, err
	}
	out := map[string]string{}
	var walk func(path string, v any)
	walk = func(path string, v any) {
		m, _ := v.(map[string]any)
		for key, child := range m {
			walk(path+"/"+key, child)
		}
		under := func(p string) bool { return strings.HasPrefix(path+"/", p+"/") }
		open := under("/a") && !under("/a/c") && !under("/a/b/c") && !under("/a/b.c") || under("/b/a")
		emptyGroup := path == "" || path == "/b" && (v == nil || m != nil || v == "")
		if len(m) == 0 && !open && !emptyGroup {
			out[path] = fmt.Sprintf("%#v", v)
		}
	}
	walk("", root)
	return out, nil
}

// onlySwitchedOff reports whether two results of closedLeaves are the same, but
// for consent keys that became absent or null.
func onlySwitchedOff(before, after map[string]string) bool {
	before, after = maps.Clone(before), maps.Clone(after)
	for _, leaves := range []map[string]string{before, after} {
		for path := range leaves {
			consentKey := strings.HasPrefix(path+"/", "/a/b/c/") || strings.HasPrefix(path+"/", "/a/b.c/")
			if consentKey && (after[path] == "" || after[path] == "<nil>") {
				delete(before, path)
				delete(after, path)
			}
		}
	}
	return maps.Equal(before, after)
}

var tangleContract = table("a A", "a.c C", "a.b.c B", "b.a A", "c C")

func TestNoSequenceOfSetsChangesAGuardedLeaf(t *testing.T) {
	written, carried := 0, 0
	rapid.Check(t, func(t *rapid.T) {
		src := strings.ReplaceAll((&tangler{t: t}).mapping(0, "", false)+"\n", "\n", oneOf(t, "\n", "\r\n"))
		f := Files{Contract: File{Raw: tangleContract}, Values: File{Raw: src}}
		want, unreadable := closedLeaves(src)
		for range 8 {
			key := oneOf(t, "a", "b.a", "a.a", "a.b", "a.a.c", "a.b.a", "b.a.c", "b.a.a.c", "a.c", "a.b.c", "b", "c", "a.<<", "a.<<.c")
			value := oneOf(t, "2", "z", "{}", "null", "[3]", "{c: 2}", "{a: 2}", "{b: {c: 2}}", "{b.c: 2}", "{<<: {c: 2}}", "{'<<': {c: 2}}",
				"{a: 1, a: 2}", "*n0", "&n0 5", "&n1 {c: 3}", "1\nc: 2", `"x\nc: 2"`, "1}, c: {2", "'1, c: 2'")
			before := f.Values.Raw
			var err error
			if oneOf(t, "set", "set", "unset") == "set" {
				err = f.apply(key, value, "")
			} else {
				err = f.unset(key)
			}
			if err != nil && strings.Contains(err.Error(), "cannot be changed in place") && !strings.Contains(before, "*") {
				t.Fatalf("%s=%q on\n%s\n%v", key, value, before, err)
			}
			if err != nil && strings.Contains(err.Error(), "would also change") {
				carried++
			}
			if f.Values.Raw == before {
				continue
			}
			written++
			if got, broken := closedLeaves(f.Values.Raw); err != nil || unreadable != nil || broken != nil || !onlySwitchedOff(want, got) {
				t.Fatalf("%s=%q turned\n%s\ninto\n%s\n%v %v %v", key, value, before, f.Values.Raw, err, unreadable, broken)
			}
		}
	})
	t.Logf("%d calls wrote, %d were stopped from carrying a change", written, carried)
	if written == 0 || carried == 0 {
		t.Error("the generator no longer reaches both outcomes")
	}
}

// FuzzSet holds any file, key and value to the same oracle.
func FuzzSet(f *testing.F) {
	f.Add("a: {b: &n 1}\nc: *n\n", "a.b", "2")
	f.Add("b: &m\n  # about a\n  a: |\n    x\nc: {<<: *m}\n", "b.a", "{c: 1}")
	f.Add("", "a.x", "1\nc: 2")
	f.Add(" ", "a", " ")
	f.Fuzz(func(t *testing.T, src, key, value string) {
		want, unreadable := closedLeaves(src)
		f := Files{Contract: File{Raw: tangleContract}, Values: File{Raw: src}}
		if f.apply(key, value, "") != nil || unreadable != nil {
			return
		}
		if got, err := closedLeaves(f.Values.Raw); err == nil && !onlySwitchedOff(want, got) {
			t.Fatalf("%q has %v, not %v", f.Values.Raw, got, want)
		}
	})
}

func FuzzConsentRecord(f *testing.F) {
	f.Add(`{"format": 1, "consents": [{"key": "ui.track", "value": 1, "answer": "no", "time": "2026-01-02T03:04:05Z"}]}`)
	f.Fuzz(func(t *testing.T, raw string) {
		f := sample("")
		f.Consents = File{Raw: raw}
		if f.apply("ui.track", "true", Yes) != nil {
			if f.Consents.Raw != raw || f.Values.Raw != "" {
				t.Fatal("a refusal wrote")
			}
		} else if err := f.apply("ui.track", "true", ""); err != nil {
			t.Fatalf("asked twice: %v", err)
		}
	})
}
