//go:build harnesses && linux

package harnesses

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// The README's first commands, after the one that installs, lead to an agent that has its account.
func TestTheReadmesFirstScreen(t *testing.T) {
	readme, err := os.ReadFile("../../README.md")
	must(t, err)
	_, block, _ := strings.Cut(string(readme), "```sh\n")
	block, _, _ = strings.Cut(block, "```")
	_, commands, _ := strings.Cut(block, "\n")
	commands = strings.Replace(commands, "-- claude", `-- claude "$@"`, 1)

	s := newScene(t, claude)
	account := s.home + "/accounts/acme"
	tr := perform(t, play{
		Argv:  append([]string{"/bin/bash", "-euc", commands, "bash"}, s.args...),
		Env:   append(s.environment, "PATH="+filepath.Dir(binary)+":"+programs+":/usr/bin:/bin"),
		Dir:   s.home,
		Calls: []call{s.write(account + "/documents/note.md"), s.shell("echo x >> SCHEMA.md")},
	})
	for _, word := range []string{"agent-denied-top-level", "specialists:researcher", "admin:tidy-account"} {
		if !strings.Contains(firstRequest(tr), word) {
			t.Errorf("the first request lacks %s", word)
		}
	}
	if _, err := os.Stat(account + "/documents/note.md"); err != nil || !strings.Contains(tr.Told[1], "[fs-guard") {
		t.Errorf("%v; the agent was told %.600q", err, tr.Told)
	}
}
