package gitignore

import "testing"

func TestSetBlock(t *testing.T) {
	const a, b = blockStart + "/a\n" + blockEnd, blockStart + "/b\n" + blockEnd
	for _, c := range []struct {
		file     string
		patterns []string
		want     string
	}{
		{"mine\n", []string{"/a"}, "mine\n" + a},
		{"mine\n" + a + "more\n", []string{"/b"}, "mine\n" + b + "more\n"},
		{"mine\n" + a + "more\n", nil, "mine\nmore\n"},
		{blockStart + "mine\n" + a, []string{"/b"}, blockStart + "mine\n" + b},
		{"mine\r\n", []string{"/a"}, "mine\r\n# sitedesk:closed:start\r\n/a\r\n# sitedesk:closed:end\r\n"},
	} {
		got := SetBlock(c.file, c.patterns)
		if again := SetBlock(got, c.patterns); got != c.want || again != got {
			t.Errorf("%q with %q: got %q and then %q, want %q", c.file, c.patterns, got, again, c.want)
		}
	}
}

func TestPatternIsLiteral(t *testing.T) {
	if got, want := Pattern(`a[1]*?\ `), `/a\[1]\*\?\\\ `; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
