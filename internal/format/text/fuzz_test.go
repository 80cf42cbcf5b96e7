package text

import (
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
