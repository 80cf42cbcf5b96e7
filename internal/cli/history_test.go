package cli

import (
	"bytes"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/provision"
)

func TestHistoryOfARootOnATerminalHasOneRowARun(t *testing.T) {
	root := t.TempDir()
	for _, name := range []string{"a", "b"} {
		if _, err := provision.Account(t.Context(), filepath.Join(root, name), provision.Profile{}, provision.Options{}); err != nil {
			t.Fatal(err)
		}
	}
	output := func(terminal bool, args ...string) string {
		var out bytes.Buffer
		if code := Run(t.Context(), view.NewConsole(nil, view.Stream{Writer: &out, Terminal: terminal}, view.Stream{Writer: &out}), "", args); code != 0 {
			t.Fatalf("exit %d: %s", code, &out)
		}
		return out.String()
	}
	output(false, "disable", "--all", root, "writer")
	for terminal, row := range map[bool]string{true: `(?m)^\S+ +disable writer +a, b$`, false: `(?m)^a\t\S+\t\S+\tdisable\tagents-disabled.json, `} {
		if got := output(terminal, "history", "--all", root); !regexp.MustCompile(row).MatchString(got) {
			t.Errorf("want %s in:\n%s", row, got)
		}
	}
}
