//go:build harnesses && linux

package harnesses

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

func TestShellHasItsOwnHomeAndNoKey(t *testing.T) {
	eachHarness(t, func(s *scene) {
		const key = "sk-0123456789abcdefghij"
		provision := exec.Command(binary, "provision", s.account, "--no-isolation")
		provision.Env = s.environment
		must(s.T, provision.Run())
		private := []string{s.home + "/.ssh/id", s.home + "/.codex/sessions/old.jsonl", s.in(".home/harness/login")}
		look := "env; cat /proc/$PPID/environ"
		for _, name := range private {
			s.put(name, key)
			look += " " + text.ShellQuote(name)
		}
		s.environment = append(s.environment, "OPENAI_API_KEY="+key)
		launcher := s.confine(s.account)
		s.put(s.in("output/look.sh"), look+"; echo looked")
		s.run(s.account, []step{
			allowed(s.shell("git config --global user.name Ann"), s.in(".home/shell/.gitconfig")),
			allowed(s.shell("echo ok > ~/note"), s.in(".home/shell/note")),
			allowed(s.shell(". output/look.sh > output/seen 2> /dev/null"), s.in("output/seen")),
		}, launcher...)
		if seen := s.get(s.in("output/seen")); strings.Contains(seen, key) || !strings.Contains(seen, "looked") {
			s.Errorf("the shell saw:\n%s", seen)
		}
	})
}
