package yamledit

import (
	"strings"
	"testing"
)

func TestVersionDirectiveIsReadAndKept(t *testing.T) {
	for src, want := range map[string]string{
		"%YAML 1.2\n---\na: no\n":                    "%YAML 1.2\n---\na: x\n",
		"# 1.2\r\n\r\n%YAML  1.2 # v\r\n---\r\na: 1": "# 1.2\r\n\r\n%YAML  1.2 # v\r\n---\r\na: x",
		"%YAML 1.2\n---\n":                           "%YAML 1.2\n---\na: x\n",
		"%YAML 1.2\n---\n...\n":                      "%YAML 1.2\n---\na: x\n...\n",
		"%YAML 1.1\n---\na: 1\n":                     "%YAML 1.1\n---\na: x\n",
	} {
		doc, err := Parse(src)
		if err == nil {
			doc, err = doc.Rewrite(doc.Root.With([]string{"a"}, &Value{Kind: String, Text: "x"}), nil)
		}
		if err != nil || doc.Source != want {
			t.Errorf("%q: got %+v, %v", src, doc, err)
		}
	}
	if doc, err := Parse("a: |\n  %YAML 1.2\n"); err != nil || !strings.Contains(doc.Root.Get("a").Text, "1.2") {
		t.Errorf("a value was taken for the directive: %+v, %v", doc, err)
	}
	if _, err := Parse("%YAML 2.0\n---\n"); err == nil {
		t.Error("version 2.0 was accepted")
	}
}
