package view

import (
	"strings"
	"testing"
)

func TestTableWrapsWithinItsColumns(t *testing.T) {
	var out strings.Builder
	ui := NewConsole(nil, Stream{Writer: &out, Terminal: true}, Stream{Writer: &out})
	ui.Table([]string{"KEY", "PATH", "WHY"}, [][]string{
		{"a", strings.Repeat("folder/", 9) + "x", strings.Repeat("word ", 6) + "end"},
		{"日本", "", "short"},
	})
	ui.Flush()
	want := `KEY   PATH                                              WHY
a     folder/folder/folder/folder/folder/folder/        word word word word word
      folder/folder/folder/x                            word end
日本                                                    short
`
	if out.String() != want {
		t.Errorf("got:\n%swant:\n%s", &out, want)
	}
}
