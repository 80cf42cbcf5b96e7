package markdown

import (
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

func TestScannerTracksCodeBlocks(t *testing.T) {
	for src, want := range map[string]string{
		"a|'''x|b|'''|c":       ".(c).",
		"''''|'''|''''":        "(c)",
		"~~~|'''|~~~~ ":        "(c)",
		"'''|    '''|'''":      "(c)",
		"'''a'b'''|c":          "..",
		"- '''|  a||  '''|b":   "(cc).",
		"1. '''|   a|b":        "(c.",
		"a|'''|''' not an end": ".(c never closed",
	} {
		got, sc := "", Scan(strings.NewReplacer("'", "`", "|", "\r\n").Replace(src))
		for sc.Next() {
			got += string(".(c)"[sc.Kind])
		}
		if sc.Err() != nil {
			got += " never closed"
		}
		if got != want {
			t.Errorf("%q is %q, want %q", src, got, want)
		}
	}
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{"a\n```x\nb\n```\n", "- ```\n  a\nb", "~~~~\n```\r\n~~~~", "\t```\n1. ~~~"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		end, previous := 0, Prose
		for sc := Scan(s); sc.Next(); end, previous = sc.End, sc.Kind {
			if sc.Start != end || !strings.HasPrefix(s[sc.Start:sc.End], sc.Text) || strings.Contains(sc.Text, "\n") || sc.No != text.LineAt(s, sc.Start) {
				t.Fatalf("after offset %d comes %+v", end, sc.Line)
			}
			if (sc.Kind == Code || sc.Kind == Close) && previous != Open && previous != Code {
				t.Fatalf("line %d is in a block that never opened", sc.No)
			}
		}
		if end != len(s) {
			t.Fatalf("the lines end at %d of %d", end, len(s))
		}
	})
}
