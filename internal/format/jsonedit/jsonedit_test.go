package jsonedit

import (
	"encoding/json"
	"strings"
	"testing"
)

func mustParse(t *testing.T, raw string) Doc {
	t.Helper()
	doc, err := ParseObject(raw)
	if err != nil {
		t.Fatal(err)
	}
	return doc
}

func TestSetFollowsTheFilesStyle(t *testing.T) {
	for _, c := range []struct{ name, in, want string }{
		{"blank", "", "{\n  \"k\": [\n    1\n  ]\n}\n"},
		{"compact", `{"a":1}`, `{"a":1,"k":[1]}`},
		{"spaced", `{"a": 1}`, `{"a": 1, "k": [1]}`},
		{"tabs and CRLF", "\r\n{\r\n\t\"a\" : 1\r\n}", "\r\n{\r\n\t\"a\" : 1,\r\n\t\"k\" : [\r\n\t\t1\r\n\t]\r\n}"},
		{"mark", "\ufeff{\"k\":0}\n", "\ufeff{\"k\":[1]}\n"},
		{"the last of two keys", `{"k":1,"\u006b":2}`, `{"k":1,"\u006b":[1]}`},
	} {
		doc := mustParse(t, c.in)
		if got := doc.Set(doc.Root(), "k", "[1]").Raw(); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestRemoveThenAppend(t *testing.T) {
	for in, want := range map[string]string{
		`{"l": ["x", "a", "x", "b", "x"]}`:      `{"l": ["a", "b", "z"]}`,
		`{"l":["x","x"]}`:                       `{"l":["z"]}`,
		"{\n  \"l\": [\n    \"x\"\n  ]\n}":      "{\n  \"l\": [\n    \"z\"\n  ]\n}",
		"{\"l\": [\n\t\"x\",\n\t\"a\"\n]}\r\n ": "{\"l\": [\n\t\"a\",\n\t\"z\"\n]}\r\n ",
	} {
		doc := mustParse(t, in)
		doc = doc.Remove(Member(doc.Root(), "l"), func(_, v Value) bool { return v.Str == "x" })
		if got := doc.Append(Member(doc.Root(), "l"), `"z"`).Raw(); got != want {
			t.Errorf("%q: got %q, want %q", in, got, want)
		}
	}
}

func TestRefusalsGiveTheLine(t *testing.T) {
	for in, want := range map[string]string{
		"{\n\"a\": 1,\n}":                "line 3: it is not valid JSON",
		"\n[]":                           "line 2: it is not a JSON object",
		"{\n<<<<<<< HEAD\n}":             "line 2: this is a merge-conflict marker",
		"\n" + strings.Repeat("[", 5000): "line 2: the JSON nests deeper than the limit of 100",
	} {
		if _, err := ParseObject(in); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.20q: got %v, want %s", in, err, want)
		}
	}
	mustParse(t, `{"a":"`+strings.Repeat("[", 500)+`"}`)
}

func FuzzEdit(f *testing.F) {
	for _, seed := range []string{"", "{}", ` {"k": [1, 2], "b": {"c": null}} `, "{\r\n\t\"a\"\n:\n1\n}"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		doc, err := ParseObject(raw)
		if err != nil {
			return
		}
		doc = doc.Set(doc.Root(), "k", "[1]")
		doc = doc.Append(Member(doc.Root(), "k"), "2")
		doc = doc.Remove(doc.Root(), func(k, _ Value) bool { return k.Str == "b" })
		var got map[string]json.RawMessage
		if err := json.Unmarshal([]byte(doc.Text), &got); err != nil {
			t.Fatalf("%q: %v", doc.Text, err)
		}
		if strings.Join(strings.Fields(string(got["k"])), "") != "[1,2]" || got["b"] != nil {
			t.Fatalf("the edits gave %q", doc.Text)
		}
	})
}

func TestMarshalWritesAStringAsTheEncoderDoes(t *testing.T) {
	type named string // takes no shortcut
	for c := range 256 {
		for _, s := range []string{string(rune(c)), string([]byte{'a', byte(c), 'b'})} {
			if got, want := Marshal(s), Marshal(named(s)); got != want {
				t.Errorf("%q: got %s, want %s", s, got, want)
			}
		}
	}
}
