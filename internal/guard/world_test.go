package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

func fence(name string, rows ...string) string {
	return "```" + name + "\n" + strings.Join(rows, "\n") + "\n```\n"
}

var (
	allowedFence = fence("allowed-top-level", "projects", "output", "secrets", "SCHEMA.md", "account.json", ".claude", ".git", "both.json")
	deniedFence  = fence("agent-denied-top-level", "account.json\tit says who this is", "SCHEMA.md\tan agent widens its own fence",
		"secrets\tcredentials", ".claude\thooks", ".git\tonly git", "both.json\tdenied first", "unlisted\tnot allowed either")
	fullSchema = allowedFence + deniedFence + fence("declared-files", "board.json\ttasks", "both.json\ttasks") + fence("max-depth", "projects\t3")
)

// world is a root with the accounts client, other and house, and a user's home.
type world struct {
	*testing.T
	root string
}

func newWorld(t *testing.T) world {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMPDIR", t.TempDir())
	w := world{t, root}
	for name, role := range map[string]string{"client": "client", "other": "client", "house": "house"} {
		w.write(name+"/SCHEMA.md", fullSchema)
		w.write(name+"/account.json", `{"role": "`+role+`"}`)
		w.write(name+"/output/old.txt", "")
		w.write(name+"/secrets/old.env", "")
	}
	return w
}

func (w world) path(name string) string { return w.root + "/" + name }

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) write(name, content string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.must(os.WriteFile(w.path(name), []byte(content), 0o644))
}

func (w world) link(name, target string) {
	w.Helper()
	w.must(os.Symlink(target, w.path(name)))
}

func (w world) in(account string) Place { return Place{Account: w.path(account)} }

func (w world) guard(p Place) *Guard {
	w.Helper()
	g, err := New(p)
	w.must(err)
	return g
}

func (w world) file(p Place, name string) Decision {
	w.Helper()
	return w.guard(p).Files([]effect.Write{{Path: name}})
}

const allowed Reason = ""

type cases map[string]Reason

func (w world) files(p Place, all cases) {
	w.Helper()
	for name, want := range all {
		if v := w.file(p, name); v.Reason != want {
			w.Errorf("%q: got %q (%s), want %q", name, v.Reason, v.Why(), want)
		}
	}
}

func (w world) commands(p Place, all cases) {
	w.Helper()
	for command, want := range all {
		if v := w.guard(p).Command(command); v.Reason != want {
			w.Errorf("%s: got %q (%s), want %q", command, v.Reason, v.Why(), want)
		}
	}
}
