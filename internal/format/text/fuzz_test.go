package text

import (
	"strings"
	"testing"
)

func FuzzDecode(f *testing.F) {
	for _, seed := range []string{"a\r\nb\n", "\xef\xbb\xbfa", "\xff\xfea\x00\x00\xd8\n\x00", "\xfe\xff\xd8=\xde\x00", "a\rb\r", "caf\xe9"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		s, enc, err := Decode(raw)
		if back := enc.Encode(s); err == nil && back != raw {
			t.Fatalf("%q came back as %q", raw, back)
		}
		if shown := Printable(raw); HasControl(shown) {
			t.Fatalf("%q is shown as %q", raw, shown)
		}
	})
}

func FuzzScan(f *testing.F) {
	for _, seed := range []string{"a\n```x\nb\n```\n", "- ```\n  a\nb", "~~~~\n```\r\n~~~~", "\t```\n1. ~~~"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, s string) {
		end, previous := 0, Prose
		for sc := Scan(s); sc.Next(); end, previous = sc.End, sc.Kind {
			if sc.Start != end || !strings.HasPrefix(s[sc.Start:sc.End], sc.Text) || strings.Contains(sc.Text, "\n") || sc.No != LineAt(s, sc.Start) {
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
