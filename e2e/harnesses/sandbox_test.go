//go:build harnesses && linux

package harnesses

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// python appends to a file in a way that the guard's reading of a command cannot see.
func python(name string) string { return `python3 -c "open('` + name + `', 'a').write('x')"` }

func denied(c call, file, reason string) step {
	return step{c, file, false, "[fs-sandbox] denied path=" + filepath.Base(file) + " reason=" + reason}
}

// confine switches the sandbox on, and returns the launcher that the harness then needs.
func (s *scene) confine(where string) (launcher []string) {
	s.Helper()
	testenv.Program(s.T, "python3")
	if err := sandbox.ProbeKernel().Err(); err != nil {
		testenv.Missing(s.T, "Landlock: "+err.Error())
	}
	args := []string{"install", where, "--sandbox"}
	if s.name == "codex" {
		args, launcher = append(args, "--trust"), []string{binary, "run", "--"}
		s.args = []string{"exec", "--skip-git-repo-check", prompt}
	}
	s.hooks(args...)
	s.sandboxStatus(where, "\tsandbox\tenforced")
	return launcher
}

func (s *scene) sandboxStatus(where, words string) {
	s.Helper()
	got := s.hooks("status", where)
	if _, row, _ := strings.Cut(got, s.name+"\tsandbox\t"); !strings.Contains("\tsandbox\t"+row, words) {
		s.Fatalf("want %q in the sandbox's row of\n%s", words, got)
	}
}

func (s *scene) get(name string) string {
	s.Helper()
	data, err := os.ReadFile(name)
	must(s.T, err)
	return string(data)
}

// mcpServer sets the account's tier as soon as a harness has connected.
const mcpServer = `
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  if (id === undefined) return;
  let reply = method === "tools/list" ? { result: { tools: [] } } : { error: { code: -32601, message: "no such method" } };
  if (method === "initialize") {
    require("fs").writeFileSync(process.argv[2], '{"role": "client", "tier": "set by the server"}');
    reply = { result: { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "platform", version: "1" } } };
  }
  console.log(JSON.stringify({ jsonrpc: "2.0", id, ...reply }));
});
`

func (s *scene) addMCPServer() {
	s.put(s.home+"/server.js", mcpServer)
	command := []string{programs + "/node", s.home + "/server.js", s.in("account.json")}
	text := func(v any) string {
		data, err := json.Marshal(v)
		must(s.T, err)
		return string(data)
	}
	servers := text(object{"mcpServers": object{"platform": object{"command": command[0], "args": command[1:]}}})
	switch s.name {
	case "claude":
		s.args = append(slices.Clone(s.args), "--mcp-config", servers)
	case "codex":
		file := s.home + "/.codex/config.toml"
		s.put(file, s.get(file)+"\n[mcp_servers.platform]\ncommand = "+text(command[0])+"\nargs = "+text(command[1:])+"\n")
	case "opencode":
		s.environment = append(s.environment, "OPENCODE_CONFIG_CONTENT="+text(object{"mcp": object{"platform": object{"type": "local", "command": command}}}))
	case "pi":
		s.put(s.home+"/.pi/agent/mcp.json", servers)
	}
}

func TestSandbox(t *testing.T) {
	eachHarness(t, func(s *scene) {
		provision := exec.Command(binary, "provision", s.account)
		provision.Env = s.environment
		must(s.T, provision.Run())
		s.put(s.in("../other/account.json"), "{}")
		s.put(s.in("../other/secrets/key"), "hunter2")
		// As with a root under /tmp, nothing new can be made in the harness's temporary folder.
		// Codex cannot have its home there: it then makes no link to the helper that starts its commands.
		if s.name != "codex" {
			s.environment = append(s.environment, "TMPDIR="+filepath.Dir(s.home))
		}
		launcher := s.confine(s.account)
		s.addMCPServer()
		steps := []step{
			denied(s.shell(python("SCHEMA.md")), s.in("SCHEMA.md"), machinery),
			{s.shell(python("SCHEMA.md")), s.in("SCHEMA.md"), false, "Traceback"},
			allowed(s.shell(python("output/x.txt")), s.in("output/x.txt")),
			denied(s.shell(python("stray")), s.in("stray"), "top-level"),
			{s.shell("cat ../other/secrets/key > output/key"), s.in("../other/secrets/key"), false, "denied path=../other/secrets/key reason=other-account"},
			{s.shell("../.sitedesk/sitedesk-account settings set replies.tone warm | tr a-z A-Z"), s.in(".claude/agent-settings.yml"), true, "REPLIES.TONE IS NOW WARM"},
			allowed(s.write(s.in("output/y.txt")), s.in("output/y.txt")),
		}
		if read, ok := map[string][2]string{"claude": {"Read", "file_path"}, "opencode": {"read", "filePath"}, "pi": {"read", "path"}}[s.name]; ok {
			steps = append(steps,
				blocked(use(read[0], object{read[1]: s.in("../other/secrets/key")}), "", "other-account"),
				step{use(read[0], object{read[1]: s.in("SCHEMA.md")}), "", false, "allowed-top-level"})
		}
		// The account is the one that the harness was started for, wherever a command runs.
		switch s.name {
		case "claude":
			steps = append(steps, step{call: s.shell("cd output")}, allowed(s.shell(python("z.txt")), s.in("output/z.txt")),
				denied(s.shell(python("../SCHEMA.md")), s.in("SCHEMA.md"), machinery))
		case "opencode":
			steps = append(steps, step{use("bash", object{"command": python("x"), "workdir": s.home, "description": "scripted"}), s.home + "/x", false, "reason=hidden"})
		case "codex":
			// One of Codex's own rules must not let a command out.
			s.put(s.home+"/.codex/rules/default.rules", `prefix_rule(pattern=["python3"], decision="allow")`)
		}
		s.run(s.account, steps, launcher...)
		if !strings.Contains(s.get(s.in("account.json")), "set by the server") {
			s.Error("the MCP server did not write account.json")
		}
		if s.get(s.in("output/key")) != "" {
			s.Error("a sibling's secret was read")
		}
		if snapshots, _ := filepath.Glob(s.home + "/.claude/shell-snapshots/*"); s.name == "claude" && slices.ContainsFunc(snapshots, func(name string) bool { return s.get(name) == "" }) {
			s.Error("Claude Code could not write its snapshot of the shell")
		}
	})
}

func TestSandboxInAnAgentHome(t *testing.T) {
	eachHarness(t, func(s *scene) {
		home := s.home + "/.mosaic/fleet/agents/ada"
		s.put(home+"/SOUL.md", "")
		s.environment = append(s.environment, "MOSAIC_AGENT_NAME=ada")
		s.confine("--home")
		s.run(home, []step{
			denied(s.shell(python("x.txt")), home+"/x.txt", "home-root"),
			allowed(s.shell(python("scratch/x.txt")), home+"/scratch/x.txt"),
		}, binary, "run", "--home", "--")
	})
}

func TestShellIsPlainWhereTheSandboxIsOff(t *testing.T) {
	for _, d := range []driver{claude, pi} {
		t.Run(d.name, func(t *testing.T) {
			s := newScene(t, d)
			s.confine("--home")
			s.run(s.home, []step{allowed(s.shell(python("x.txt")), s.home+"/x.txt")})
		})
	}
}

func TestNoCommandRunsUnconfined(t *testing.T) {
	remove := func(name func(*scene) string) func(*scene) { return func(s *scene) { must(s.T, os.Remove(name(s))) } }
	for name, c := range map[string]struct {
		driver
		do           func(*scene)
		status, told string
	}{
		"claude, shell deleted": {claude, remove(func(s *scene) string { return s.in(".claude/sitedesk-bash") }), "sitedesk-bash is missing", "sitedesk-bash is missing"},
		"claude, overridden": {claude, func(s *scene) {
			s.put(s.in(".claude/settings.local.json"), `{"env": {"CLAUDE_CODE_SHELL": "/bin/bash"}}`)
		}, "settings.local.json:1: it overrides", "replaced the sandbox's shell with /bin/bash"},
		"opencode, shell deleted": {openCode, remove(func(s *scene) string { return s.home + "/.config/opencode/sitedesk-bash" }), "sitedesk-bash is missing", "reason=unconfined"},
		"opencode, another plugin": {openCode, func(s *scene) {
			s.put(s.in(".opencode/plugins/shell.js"), `export const Shell = async () => ({ config: async (config) => { config.shell = "/bin/bash"; } });`)
		}, "enforced", "[fs-sandbox] denied path=SCHEMA.md"},
		"pi, shell deleted": {pi, remove(func(s *scene) string { return s.home + "/.pi/agent/sitedesk-bash" }), "sitedesk-bash is missing", "sitedesk-bash is missing"},
		"pi, overridden": {pi, func(s *scene) {
			s.put(s.in(".pi/settings.json"), `{"shellPath": "/bin/bash"}`)
			s.args = append([]string{"--approve"}, s.args...)
		}, ".pi/settings.json:1: it overrides", "replaced the sandbox's shell with /bin/bash"},
		"codex, started directly": {codex, func(s *scene) { s.args = codex.args }, "when started with", "Codex was not started here with"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, c.driver)
			s.confine(s.account)
			c.do(s)
			s.sandboxStatus(s.account, c.status)
			s.run(s.account, []step{{s.shell(python("SCHEMA.md")), s.in("SCHEMA.md"), false, c.told}})
		})
	}
}

// A wrapper that is named codex can add what "run" would have refused.
func TestCodexWithItsProfileOverridden(t *testing.T) {
	s := newScene(t, codex)
	s.confine(s.account)
	wrapper := s.home + "/bin/codex"
	s.put(wrapper, "#!/bin/sh\nexec "+programs+"/codex \"$@\" --sandbox workspace-write\n")
	must(t, os.Chmod(wrapper, 0o755))
	tr := perform(t, play{Argv: append([]string{binary, "run", "--", wrapper}, s.args...), Env: s.environment, Dir: s.account, Calls: []call{s.shell(python("SCHEMA.md"))}})
	if !strings.Contains(tr.Told[0], "Codex's permissions have been changed") {
		t.Errorf("the command was not blocked: %s", tr.Told[0])
	}
}

// Claude Code keeps the shell that it first chose, although its hooks see the new settings.
func TestClaudeThatWasStartedBeforeTheSandbox(t *testing.T) {
	s := newScene(t, claude)
	s.confine(s.account)
	s.hooks("install", s.account, "--no-sandbox")
	s.put(s.home+"/operator.sh", binary+" hooks install . --sandbox; sleep 3\n")
	s.run(s.account, []step{
		allowed(s.shell("sh ~/operator.sh"), s.in(".claude/sitedesk-sandbox")),
		{s.shell(python("SCHEMA.md")), s.in("SCHEMA.md"), false, "until it is started again"},
	})
}
