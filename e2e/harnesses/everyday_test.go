//go:build harnesses && linux

package harnesses

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// builtIn replaces the scene's account by one from the built-in platform, in which the guard works without the sandbox.
func (s *scene) builtIn() {
	s.Helper()
	must(s.T, os.Remove(s.in("SCHEMA.md")))
	cmd := exec.Command(binary, "provision", s.account, "--no-sandbox")
	cmd.Env = s.environment
	if out, err := cmd.CombinedOutput(); err != nil {
		s.Fatalf("provision: %v\n%s", err, out)
	}
}

func TestAnOrdinaryDay(t *testing.T) {
	testenv.Program(t, "git")
	eachHarness(t, func(s *scene) {
		s.builtIn()
		s.install(s.account)
		s.put(s.in(".git/index.lock"), "")
		memory := s.in(".claude/agent-memory/writer/MEMORY.md")
		s.run(s.account, []step{
			allowed(s.write(memory), memory),
			allowed(s.shell("rm .git/index.lock"), s.in(".git/index.lock")),
			{s.shell("git clean -fd"), s.in("SCHEMA.md"), false, "Removing output/"},
			blocked(s.shell("git clean -fdx"), s.in("SCHEMA.md"), machinery),
			blocked(s.shell("echo {} > agents-disabled.json"), s.in("agents-disabled.json"), "declared-file"),
			blocked(s.shell("cd none; echo {} > account.json"), s.in("account.json"), machinery),
			{s.write(s.in(".claude/agent-settings.yml")), s.in(".claude/agent-settings.yml"), false, "settings set KEY VALUE"},
			// The agent gets both the report and what the command printed.
			{s.shell("touch stray; echo $((6 * 7))th"), s.in("stray"), true, "42th"},
			{s.shell("touch other; echo done"), s.in("other"), true, "stray path=other"},
		})
		events, err := os.ReadFile(s.in(".claude/sitedesk/audit-agent.jsonl"))
		must(s.T, err)
		for _, key := range []string{`"harness":"` + s.name + `"`, `"tool":"`, `"session":"`, `"call":"`} {
			if strings.Count(string(events), key) != 6 {
				s.Errorf("want %s in each of six events:\n%s", key, events)
			}
		}
	})
}

func TestClaudeKeepsItsAccountAfterACdOutOfIt(t *testing.T) {
	s := newScene(t, claude)
	s.args = append(slices.Clone(s.args), "--add-dir", s.home)
	s.install("--home")
	s.run(s.account, []step{
		{call: s.shell("cd " + s.home)},
		allowed(s.shell("touch here"), s.home+"/here"),
		blocked(s.write(s.in("secrets/x.env")), s.in("secrets/x.env"), machinery),
	})
}

// The check after one command can run while another is under way in the harness's own sandbox.
func TestSandboxPlaceholdersAreNoStrays(t *testing.T) {
	testenv.Program(t, "bwrap")
	testenv.Program(t, "socat")
	for _, d := range []driver{claude, codex} {
		t.Run(d.name, func(t *testing.T) {
			s := newScene(t, d)
			s.put(s.home+"/.claude/settings.json", `{"sandbox": {"enabled": true, "enableWeakerNestedSandbox": true}}`)
			if at := slices.Index(s.args, "danger-full-access"); at >= 0 {
				s.args = slices.Replace(slices.Clone(s.args), at, at+1, "workspace-write")
			}
			// The hooks are played by hand around one real command, as those of an overlapping one would run.
			s.put(s.home+"/overlap.sh", `call='{"tool_name": "Bash", "tool_use_id": "other", "tool_input": {"command": "true"}}'
echo "$call" | "`+binary+`" guard
(until [ -e output/running ]; do sleep 0.05; done; ls -A; echo "$call" | "`+binary+`" guard bash-post; touch output/checked) > "$HOME/seen" 2>&1 &
exec "$@"
`)
			s.run(s.account, []step{
				allowed(s.shell("touch stray output/running; until [ -e output/checked ]; do sleep 0.05; done"), s.in("output/checked")),
			}, "/bin/bash", s.home+"/overlap.sh")
			seen, err := os.ReadFile(s.home + "/seen")
			must(t, err)
			if placeholder := map[string]string{"claude": ".bashrc\n", "codex": ".codex\n"}[d.name]; !strings.Contains(string(seen), placeholder) {
				t.Errorf("the harness's sandbox made no placeholder:\n%s", seen)
			}
			if strings.Count(string(seen), "stray path=") != 1 || !strings.Contains(string(seen), "stray path=stray ") {
				t.Errorf("want only the real stray reported:\n%s", seen)
			}
		})
	}
}
