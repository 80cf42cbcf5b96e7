package templates_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/history"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/provision"
	"github.com/sitedesk/sitedesk-account/templates"
)

func TestANewKindOfFileTakesOneRow(t *testing.T) {
	templates.AddChecklists(t)
	dir := t.TempDir()
	root := filepath.Join(dir, "root")
	account := filepath.Join(root, "acme")
	file := filepath.Join(account, "documents/checklists/site.txt")
	must := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	write := func(path, data string) {
		t.Helper()
		must(nil, os.MkdirAll(filepath.Dir(path), 0o755))
		must(nil, os.WriteFile(path, []byte(data), 0o644))
	}
	with := func(checklist string) (opts provision.Options) {
		t.Helper()
		write(filepath.Join(dir, "platform/templates/checklists/site.txt"), checklist)
		p, err := templates.Load(filepath.Join(dir, "platform"))
		must(nil, err)
		opts.Platform = p
		return opts
	}
	want := func(when, text string) {
		t.Helper()
		if data, _ := os.ReadFile(file); string(data) != text {
			t.Fatalf("%s, the file is %q", when, data)
		}
	}

	must(provision.Account(t.Context(), account, provision.Profile{}, with("helmet\n\nladder\n")))
	want("when provisioned", "helmet\n\nladder\n")
	write(file, "helmet\n\nladder\n\nour van\n")

	newer := with("hard hat\n\nladder\n")
	preview, diff := newer, ""
	preview.Diff, preview.Report = true, func(r plan.Result) { diff += r.Diff }
	must(provision.Upgrade(t.Context(), root, preview))
	want("after a preview", "helmet\n\nladder\n\nour van\n")
	if !strings.Contains(diff, "acme/documents/checklists/site.txt\n@@ -1,4 +1,4 @@\n-helmet\n+hard hat\n") {
		t.Errorf("the preview is %s", diff)
	}

	done, err := provision.UpgradeAndTally(t.Context(), root, newer)
	must(nil, err)
	want("when merged", "hard hat\n\nladder\n\nour van\n")
	if done.Parts["checklists"] != 1 {
		t.Errorf("the summary counts %v", done.Parts)
	}

	must(provision.Rollback(t.Context(), root, provision.RollbackOptions{}))
	want("when rolled back", "helmet\n\nladder\n\nour van\n")

	must(history.Undo(t.Context(), account, history.UndoOptions{}))
	want("when that is undone", "hard hat\n\nladder\n\nour van\n")
}
