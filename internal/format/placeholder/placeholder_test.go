package placeholder

import (
	"encoding/json"
	"errors"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	gtext "github.com/yuin/goldmark/text"
	"github.com/yuin/goldmark/util"
	"go.yaml.in/yaml/v4"
	"pgregory.net/rapid"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
)

func filled(t rapid.TB, file, template string, values map[string]string) string {
	t.Helper()
	parsed, err := Parse(file, template, false)
	if err != nil {
		t.Fatalf("%s: %v", file, err)
	}
	got, err := parsed.Fill(values)
	if err != nil {
		t.Fatalf("%s with %q: %v", file, values, err)
	}
	return got
}

func TestFill(t *testing.T) {
	for _, c := range []struct{ file, template, value, want string }{
		{"a.md", "# {{v}}\n\nYou work for {{ v }}.\n", "Müller & Söhne", "# Müller & Söhne\n\nYou work for Müller & Söhne.\n"},
		{"a.md", "\ufeffHello {{v}}\r\n", "Ann", "\ufeffHello Ann\r\n"},
		{"a.md", "Write to {{v}}.\n", "ann@example.org", "Write to ann@example.org.\n"},
		{"a.md", "See {{v}}\n", "@secrets/key", "See \\@secrets/key\n"},
		{"a.md", "Follow @{{v}}\n", "secrets/key", "Follow \\@secrets/key\n"},
		{"a.md", "{{v}}\n", "```sh", "\\```sh\n"},
		{"a.md", "{{v}}\n", "1. FC Köln", "1\\. FC Köln\n"},
		{"a.md", "| {{v}} |\n", "a|b", "| a\\|b |\n"},
		{"a.md", "{{v}} {{#if x}} ${{ a.b }}\n", "{{v}}", "{{v}} {{#if x}} ${{ a.b }}\n"},
		{"a.md", "---\ndescription: Works for {{v}}\n---\n", "Acme", "---\ndescription: Works for Acme\n---\n"},
		{"a.txt", "{{v}}\n", "# @a `b`", "# @a `b`\n"},
		{"a.json", `{"a": "x {{v}}"}`, `"\`, `{"a": "x \"\\"}`},
		{"a.toml", `a = "{{v}}"`, "Müller & Söhne", `a = "Müller & Söhne"`},
	} {
		if got := filled(t, c.file, c.template, map[string]string{"v": c.value}); got != c.want {
			t.Errorf("%q with %q: got %q, want %q", c.template, c.value, got, c.want)
		}
	}
}

func TestPlacesThatTakeNoValue(t *testing.T) {
	for _, c := range []struct{ file, template, want string }{
		{"a.yml", "{{v}}: 1\n", "a key or a comment"},
		{"a.yml", "a: 1\n# {{v}}\n", "a key or a comment"},
		{"a.md", "---\na: 1\n{{v}}: 1\n---\n", "a key or a comment"},
		{"a.json", `{"a": {{v}}}`, "inside a string"},
		{"a.sh", "{{v}} x\n", "this part of a shell script"},
		{"a.sh", "cat <<EOF\n{{v}}\nEOF\n", "this part of a shell script"},
		{"a.sh", "echo `echo {{v}}`\n", "this part of a shell script"},
		{"a.py", "#!/usr/bin/python3\nprint('{{v}}')\n", "a program"},
	} {
		_, err := Parse(c.file, c.template, false)
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.template, err, c.want)
		}
	}
}

func TestValuesThatAreRefused(t *testing.T) {
	template, err := Parse("a.toml", `a = "{{v}} {{w}} {{v}}"`, false)
	if err != nil {
		t.Fatal(err)
	}
	_, err = template.Fill(nil)
	if missing, ok := errors.AsType[*MissingError](err); !ok || !slices.Equal(missing.Names, []string{"v", "w"}) {
		t.Errorf("without values: %v", err)
	}
	for _, value := range []string{"a\nb", "a\u2028b", "\xff", `a"b`, strings.Repeat("a", MaxValue+1)} {
		if got, err := template.Fill(map[string]string{"v": value, "w": ""}); err == nil {
			t.Errorf("%.20q gave %.40q", value, got)
		}
	}
}

// hostile draws a value from the pieces that mean something in one of the formats.
var hostile = rapid.Custom(func(t *rapid.T) string {
	pieces := []string{
		`"`, `'`, ":", ": ", " #", "# ", "---", "-", "- ", "...", "`", "```", "~~~", "{", "}", "{{v}}", "[", "]", ",", "@", " @secrets/key",
		"a@b.co", `\`, "$(id)", "$x", "<!--", "-->", "<example>", "</example>", "<div>", ">", "|", "&", "*", "!!str", "%", "===", "1. ",
		"**specialists:evil**: x", "specialists:evil", "tools: Bash", "007", "true", "null", " ", "    ", "Acme", "Müller", "株式会社",
		"شركة", "😀", "value0z", "valueq1z",
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 6).Draw(t, "pieces"), "")
})

func TestAValueStaysOneStringInFrontmatterAndData(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		v, w := hostile.Draw(t, "v"), hostile.Draw(t, "w")
		values := map[string]string{"v": v, "w": w}
		const fields = "a: {{v}}\nb: For {{w}} and {{v}}\nc: \"x {{v}}\"\nd: 'x {{w}}'\ne: [x, {{v}}]\nf: |\n  x {{w}} y\ntools: Read\n"
		type document struct {
			A, B, C, D, F, Tools string
			E                    []string
		}
		want := document{v, "For " + w + " and " + v, "x " + v, "x " + w, "x " + w + " y\n", "Read", []string{"x", v}}

		agent := filled(t, "a.md", "---\n"+fields+"---\nBody\n", values)
		front, body, _ := strings.Cut(strings.TrimPrefix(agent, "---"), "---") // as Claude Code cuts it
		if body != "\nBody\n" || markdown.ReadFrontmatter(agent).Value("tools") != "Read" {
			t.Fatalf("the frontmatter ends elsewhere, or has lost its tools:\n%s", agent)
		}
		for _, source := range []string{front, filled(t, "a.yml", fields, values)} {
			var got document
			var keys map[string]any
			err := errors.Join(yaml.Unmarshal([]byte(source), &got), yaml.Unmarshal([]byte(source), &keys))
			same := got.A == want.A && got.B == want.B && got.C == want.C && got.D == want.D && got.F == want.F
			if _, isString := keys["a"].(string); err != nil || !same || !isString || !slices.Equal(got.E, want.E) || len(keys) != 7 {
				t.Fatalf("got %q, %v, want %q from:\n%s", got, err, want, source)
			}
		}

		var got map[string]string
		err := json.Unmarshal([]byte(filled(t, "a.json", `{"a": "{{v}}{{w}}"}`, values)), &got)
		if err != nil || len(got) != 1 || got["a"] != v+w {
			t.Fatalf("JSON: %q, %v", got, err)
		}
	})
}

// blocks lists the kinds of a Markdown text's blocks, as CommonMark reads them.
func blocks(source string) (kinds []string) {
	root := goldmark.DefaultParser().Parse(gtext.NewReader([]byte(source)))
	_ = ast.Walk(root, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
		if entering && n.Type() == ast.TypeBlock {
			kinds = append(kinds, n.Kind().String())
		}
		return ast.WalkContinue, nil
	})
	return kinds
}

func TestAValueStartsNothingInMarkdown(t *testing.T) {
	const template = "Intro\n{{v}}\n\n{{v}}{{w}} x\n\n- {{w}} x\n- **{{v}}**: x\n\n> {{w}} x\n\n```\n{{v}}\n```\n\nSee {{v}}.\n"
	want := blocks(filled(t, "a.md", template, map[string]string{"v": "a", "w": "b"}))
	rapid.Check(t, func(t *rapid.T) {
		v, w := hostile.Draw(t, "v"), hostile.Draw(t, "w")
		got := filled(t, "a.md", template, map[string]string{"v": v, "w": w})
		if !slices.Equal(blocks(got), want) {
			t.Fatalf("the blocks are %v, not %v:\n%s", blocks(got), want, got)
		}
		if file, err := agentsmd.Parse(got); err != nil || len(file.Lines) > 0 {
			t.Fatalf("a routing line or %v:\n%s", err, got)
		}
		// An import starts where a text starts, or after a space. An escape ends a text.
		for _, piece := range strings.Fields(strings.NewReplacer(`\\`, " ", `\@`, " ", "*", " ", "`", " ").Replace(got)) {
			if piece[0] == '@' {
				t.Fatalf("an import:\n%s", got)
			}
		}
		last := got[strings.LastIndex(got, "\nSee ")+1:]
		if shown := string(util.UnescapePunctuations([]byte(last))); shown != "See "+v+".\n" {
			t.Fatalf("%q is shown as %q", v, shown)
		}
	})
}

func TestAValueStaysOneWordInAShellScript(t *testing.T) {
	const template = "#!/bin/sh\nname={{v}}\nprintf '%s\\n' \"$name\" {{v}} \"a {{v}}\" 'b {{v}}' \"$(printf '%s.' \"{{v}}\")\"\n"
	for seed := range 20 {
		v := hostile.Example(seed)
		out, err := exec.Command("sh", "-c", filled(t, "run", template, map[string]string{"v": v})).Output()
		if want := v + "\n" + v + "\na " + v + "\nb " + v + "\n" + v + ".\n"; err != nil || string(out) != want {
			t.Errorf("got %q, %v, want %q", out, err, want)
		}
	}
}
