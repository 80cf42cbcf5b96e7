package text

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
)

func TestDecode(t *testing.T) {
	for raw, want := range map[string]string{
		"a\r\nb\n": "a\r\nb\n", "\xef\xbb\xbfé": "é", "caf\xe9": "caf\xe9", "a\rb\r": "a\nb\n",
		"\xff\xfe\xe9\x00\n\x00": "é\n", "\xfe\xff\xd8\x3d\xde\x00": "😀",
	} {
		if got, _, err := Decode(raw); got != want || err != nil {
			t.Errorf("%q reads as %q, %v; want %q", raw, got, err, want)
		}
	}
	for _, raw := range []string{"a\x00b\x00", "\x00a", "\xff\xfea", "\xff\xfea\x00\x00\xd8\n\x00", "\xff\xfe\x00\x00a\x00\x00\x00"} {
		if _, _, err := Decode(raw); err == nil {
			t.Errorf("%q was not refused", raw)
		}
	}
}

func TestInsertionsFollowTheLineEndsAroundThem(t *testing.T) {
	for marked, want := range map[string]string{
		"^":             "new\n",
		"a^":            "a\n\nnew\n",
		"a\r\n^b\r\n":   "a\r\n\r\nnew\r\n\r\nb\r\n",
		"a\r\n\n^\nb\n": "a\r\n\nnew\n\nb\n",
		"^a\r\n":        "new\r\n\r\na\r\n",
	} {
		s := strings.Replace(marked, "^", "", 1)
		if got := Splice(s, InsertBlock(s, strings.Index(marked, "^"), "new\n")); got != want {
			t.Errorf("%q gives %q, want %q", marked, got, want)
		}
	}
}

func TestSpliceKeepsTheOrderOfInsertions(t *testing.T) {
	if got := Splice("abc", Edit{1, 2, "B"}, Edit{1, 1, "1"}, Edit{1, 1, "2"}, Edit{0, 1, ""}); got != "12Bc" {
		t.Error(got)
	}
}

func TestErrorIsOneLineWithItsPlace(t *testing.T) {
	err := InDir("/srv", InFile("a\nb\x1b.md", &Error{Line: 3, Cause: "cause", Cure: "cure", Err: fs.ErrExist}))
	if want := `/srv/a\nb\x1b.md:3: cause; cure`; InFile("other", err).Error() != want || !errors.Is(err, fs.ErrExist) {
		t.Errorf("%q, want %q", err, want)
	}
}
