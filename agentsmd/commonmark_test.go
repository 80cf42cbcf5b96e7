package agentsmd

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	source "github.com/yuin/goldmark/text"
)

// drawFile makes up an AGENTS.md. Each piece with text has its own word, wN.
func drawFile(r *rand.Rand) string {
	pieces := []string{
		"- **specialists:W**: x", "- **specialists:W**: x", "- **specialists:W**: x", "*   **specialists:W**: x", "-\t**specialists:W**: x",
		"+     **specialists:W**: x", "", "", "", "W", "W", "Text W", "# W", "#W", "- W", "1. W", "7) W", "> W", ">", "> - W", "---", "===", "* * *",
		"```", "~~~", "````", "- ```", "<!-- W", "<!-- W -->", "W -->", "W <!--", "<pre> W", "W </pre>", "<div> W\n", "| W |", "<b>W</b> x",
	}
	var out strings.Builder
	for n := range 1 + r.IntN(12) {
		piece := pieces[r.IntN(len(pieces))]
		if !strings.Contains(piece, "specialists") {
			piece = []string{"", "", "", "", " ", "  ", "  ", "   ", "    ", "      "}[r.IntN(10)] + piece
		}
		out.WriteString(strings.ReplaceAll(piece, "W", fmt.Sprint("w", n, "w")) + "\n")
	}
	return out.String()
}

func wordsIn(s string) (words []string) {
	for n := range 13 {
		if word := fmt.Sprint("w", n, "w"); strings.Contains(s, word) {
			words = append(words, word)
		}
	}
	return words
}

// goldmarkItems lists the top-level list items that start with a routing line's
// text, each as the words in it.
func goldmarkItems(src string) (items []string) {
	for list := goldmark.DefaultParser().Parse(source.NewReader([]byte(src))).FirstChild(); list != nil; list = list.NextSibling() {
		for item := list.FirstChild(); item != nil && list.Kind() == ast.KindList; item = item.NextSibling() {
			var content strings.Builder
			_ = ast.Walk(item, func(n ast.Node, entering bool) (ast.WalkStatus, error) {
				if entering && n.Type() == ast.TypeBlock {
					content.Write(n.Lines().Value([]byte(src)))
				}
				if html, ok := n.(*ast.HTMLBlock); ok && html.HasClosure() {
					content.Write(html.ClosureLine.Value([]byte(src)))
				}
				return ast.WalkContinue, nil
			})
			if strings.HasPrefix(content.String(), "**specialists:") && item.FirstChild().Kind() != ast.KindCodeBlock {
				items = append(items, fmt.Sprint(wordsIn(content.String())))
			}
		}
	}
	return items
}

func TestRoutingLinesAgreeWithCommonMark(t *testing.T) {
	r, compared := rand.New(rand.NewPCG(13, 0)), 0
	for range 20000 {
		src := drawFile(r)
		f, err := Parse(src)
		if err != nil {
			if len(goldmarkItems(src+"\n- **specialists:w12w**: x\n")) != len(goldmarkItems(src)) {
				t.Fatalf("%q has no open code block, but: %v", src, err)
			}
			continue
		}
		want := goldmarkItems(src)
		var got []string
		for i := range f.Lines {
			got = append(got, fmt.Sprint(wordsIn(f.Entry(i).Text)))
			if rest := f.Edit([]int{i}, nil); i < len(want) && !slices.Equal(goldmarkItems(rest), slices.Delete(slices.Clone(want), i, i+1)) {
				t.Fatalf("taking item %d out of %q changes another: %q", i, src, rest)
			}
		}
		compared += len(want)
		if !slices.Equal(got, want) {
			t.Fatalf("%q: the items are %v, and to goldmark %v", src, got, want)
		}
		if added := f.Edit(nil, []Entry{NewEntry("w12w", "x")}); !slices.Equal(goldmarkItems(added), append(want, "[w12w]")) {
			t.Fatalf("the new line is no item of its own in %q", added)
		}
	}
	if compared < 5000 {
		t.Errorf("only %d items were compared", compared)
	}
}
