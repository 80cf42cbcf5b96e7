package view

import (
	"slices"
	"strings"
	"testing"
)

// onTerminal prints a table on a terminal of unknown width, which counts as 80 columns.
func onTerminal(header []string, rows ...[]string) string {
	var out strings.Builder
	ui := NewConsole(nil, Stream{Writer: &out, Terminal: true}, Stream{Writer: &out})
	ui.Table(header, rows)
	ui.Flush()
	return out.String()
}

func TestTableWrapsWithinItsColumns(t *testing.T) {
	got := onTerminal([]string{"ACCOUNT", "PATH", "WHY"},
		[]string{"1a2b3c4d-hill-roofing-ltd", strings.Repeat("folder/", 5) + "x", strings.Repeat("word ", 6) + "end"},
		[]string{"日本", "", "short"},
	)
	want := `ACCOUNT                    PATH                          WHY
1a2b3c4d-hill-roofing-ltd  folder/folder/folder/folder/  word word word word
                           folder/x                      word word end
日本                                                     short
`
	if got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestTableOfManyColumnsIsSplit(t *testing.T) {
	got := onTerminal(strings.Fields("KEY A B C D E F G"), append([]string{"k"}, slices.Repeat([]string{"0123456789"}, 7)...))
	want := `KEY  A           B           C           D
k    0123456789  0123456789  0123456789  0123456789

KEY  E           F           G
k    0123456789  0123456789  0123456789
`
	if got != want {
		t.Errorf("got:\n%swant:\n%s", got, want)
	}
}

func TestCellsBreakWhereAReaderWould(t *testing.T) {
	for cell, want := range map[string]string{
		"1 stray, 1 guard-unregistered": "1 stray,|1 guard-unregistered",
		"/srv/accounts/acme-and-sons/x": "/srv/accounts/|acme-and-sons/x",
	} {
		if got := strings.Join(wrapCell(cell, 21), "|"); got != want {
			t.Errorf("want %q, got %q", want, got)
		}
	}
}
