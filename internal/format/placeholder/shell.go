package placeholder

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

func hasShellLine(script string) bool {
	first, _, _ := strings.Cut(script, "\n")
	program, ok := strings.CutPrefix(first, "#!")
	if !ok {
		return false
	}
	for _, word := range strings.FieldsFunc(program, func(r rune) bool { return r == '/' || r == ' ' || r == '\r' }) {
		if word == "sh" || word == "bash" || word == "dash" {
			return true
		}
	}
	return false
}

// quoting is a span of a script, and how a value is written there.
type quoting struct {
	node   syntax.Node
	escape func(string) string
}

// parseShell takes values only in a command's arguments and in assignments, where quoting keeps them text.
func (t *Template) parseShell() error {
	script, err := syntax.NewParser().Parse(strings.NewReader(t.text), "")
	if err != nil {
		return &text.Error{Cause: "it is not a shell script: " + err.Error(), Cure: "mend it"}
	}
	var spans []quoting
	syntax.Walk(script, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.CmdSubst:
			return !n.Backquotes // They undo one level of escapes.
		case *syntax.Assign:
			spans = append(spans, quotingsOf(n.Value)...)
		case *syntax.CallExpr:
			for _, word := range n.Args[min(1, len(n.Args)):] {
				spans = append(spans, quotingsOf(word)...)
			}
		}
		return true
	})
	for i, use := range t.Uses {
		escape := escapeAt(spans, use.at)
		if escape == nil || strings.HasSuffix(t.text[:use.at], `\`) {
			return use.Refuse("this part of a shell script", `assign it first, as name="{{`+use.Name+`}}", and use "$name"`)
		}
		t.escapeUse(i, escape)
	}
	return nil
}

func escapeAt(spans []quoting, offset int) func(string) string {
	for _, span := range spans {
		if int(span.node.Pos().Offset()) <= offset && offset < int(span.node.End().Offset()) {
			return span.escape
		}
	}
	return nil
}

func quotingsOf(word *syntax.Word) (spans []quoting) {
	if word == nil {
		return nil
	}
	inSingleQuotes := func(value string) string { return strings.ReplaceAll(value, `'`, `'\''`) }
	bare := func(value string) string { return "'" + inSingleQuotes(value) + "'" }
	inDoubleQuotes := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "$", `\$`, "`", "\\`").Replace
	for _, part := range word.Parts {
		switch p := part.(type) {
		case *syntax.Lit:
			spans = append(spans, quoting{p, bare})
		case *syntax.SglQuoted:
			if !p.Dollar {
				spans = append(spans, quoting{p, inSingleQuotes})
			}
		case *syntax.DblQuoted:
			for _, inner := range p.Parts {
				if _, isText := inner.(*syntax.Lit); isText {
					spans = append(spans, quoting{inner, inDoubleQuotes})
				}
			}
		}
	}
	return spans
}
