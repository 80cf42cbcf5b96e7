package diff

import (
	"slices"
	"testing"
)

func TestBlocks(t *testing.T) {
	file := func(path, data string) File { return File{Path: "an account/" + path, Data: data, Mode: 0o644} }
	unified := Git(file("a", "1\r\n2\r\n3\r\n"), file("a", "diff --git x\r\n2\r\n-- 3\r\n")) +
		Git(File{}, file("new\n\"one\"", "x\n")) +
		Git(file("from", "same\n"), file("to", "same\n"))
	want := []Block{
		{"a", "-1\n+diff --git x\n"}, {"a", "-3\n+-- 3\n"},
		{"new\n\"one\"", "new file mode 100644\n+x\n"},
		{"from", "rename to to\n"},
	}
	if got := Blocks(unified); !slices.Equal(got, want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}
