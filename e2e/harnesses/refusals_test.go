//go:build harnesses && linux

package harnesses

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/access"
)

// tool runs this tool, which must succeed.
func (s *scene) tool(args ...string) string {
	s.Helper()
	cmd := exec.Command(binary, args...)
	cmd.Env = s.environment
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("%q: %v\n%s", args, err, out)
	}
	return string(out)
}

// provisioned makes the scene's account anew with provision, and registers the harness's hooks.
func (s *scene) provisioned(flags ...string) {
	s.Helper()
	must(s.T, os.RemoveAll(s.account))
	s.tool(append([]string{"provision", s.account}, flags...)...)
	s.install(s.account)
}

// plainStart is the harness, started without run.
func (s *scene) plainStart(dir string, calls ...call) play {
	return play{Argv: slices.Concat([]string{programs + "/" + s.name}, s.args), Env: append(s.environment, "PWD="+dir), Dir: dir, Calls: calls}
}

// expectRefusal starts the harness, which must reach no model. Codex shows no reason, so there the trail must have it.
func (s *scene) expectRefusal(dir, reason, cure string) {
	s.Helper()
	p := s.plainStart(dir)
	p.Refused = true
	tr := perform(s.T, p)
	if len(tr.Requests) > 0 || s.name != "codex" && !strings.Contains(tr.Output, cure) {
		s.Errorf("want no request and %q; got %d requests and:\n%s", cure, len(tr.Requests), tr.Output)
	}
	if trail := s.tool("audit", s.account); !strings.Contains(trail, reason) {
		s.Errorf("want %s in the trail:\n%s", reason, trail)
	}
}

func (s *scene) expectStart() {
	s.Helper()
	if tr := perform(s.T, s.plainStart(s.account)); len(tr.Requests) == 0 {
		s.Errorf("no model was reached:\n%s", tr.Output)
	}
}

func TestAPlainStartBesideAnotherAccountIsRefused(t *testing.T) {
	eachHarness(t, func(s *scene) {
		s.provisioned()
		s.put(s.in("output/.keep"), "")
		s.expectStart()
		s.tool("provision", s.in("../bolt"))
		s.expectRefusal(s.account, "not-isolated", "sitedesk-account run --account ")
		s.expectRefusal(s.in("output"), "not-isolated", "sitedesk-account run --account ")
		s.tool("provision", s.account, "--no-isolation")
		s.expectStart()
	})
}

func TestASuspensionStopsPromptsAndTools(t *testing.T) {
	eachHarness(t, func(s *scene) {
		s.provisioned("--no-sandbox")
		// The script stands for the operator, who suspends the account while its agent works.
		s.put(s.home+"/suspend", "echo '"+access.Entry{Suspended: true}.Encode()+"' > "+access.ClaimFile)
		next := map[string]call{
			"claude": use("ListAgents", object{}), "codex": use("view_image", object{"path": "x.png"}),
			"opencode": use("todowrite", object{"todos": []object{}}), "pi": use("read", object{"path": "SCHEMA.md"}),
		}
		s.run(s.account, []step{{call: s.shell("sh " + s.home + "/suspend")}, {call: next[s.name], told: "reason=suspended"}})
		s.expectRefusal(s.account, "suspended", "this account is suspended")
	})
}

func TestReadToolsReachNoOtherAccount(t *testing.T) {
	eachHarness(t, func(s *scene) {
		s.provisioned("--no-isolation", "--no-sandbox")
		s.tool("provision", s.in("../bolt"))
		secret, root := s.in("../bolt/secrets/merger.env"), s.in("..")
		s.put(secret, "TOKEN=swordfish\n")
		s.put(s.in("output/own.env"), "TOKEN=own\n")
		must(s.T, os.Symlink("../../bolt", s.in("output/link")))
		// OpenCode and pi search with rg, which Codex brings along.
		rg, _ := filepath.Glob(programs + "/../node_modules/@openai/codex-*/vendor/*/codex-path")
		s.environment = append(s.environment, "PATH="+strings.Join(append(rg, programs, "/usr/bin:/bin"), ":"))
		var refused, passed []call // those that pass search the account, and must not follow its link
		switch s.name {
		case "claude":
			s.args = append(slices.Clone(s.args), "--tools", "Read,Grep,Glob")
			refused = []call{
				use("Read", object{"file_path": secret}), use("Grep", object{"pattern": "TOKEN", "path": root}),
				use("Glob", object{"pattern": root + "/**/*.env"}),
			}
			passed = []call{use("Grep", object{"pattern": "TOKEN"}), use("Glob", object{"pattern": "**/*.env"})}
		case "codex":
			refused = []call{use("view_image", object{"path": secret})}
		case "opencode":
			refused = []call{
				use("read", object{"filePath": secret}), use("grep", object{"pattern": "TOKEN", "path": root}),
				use("glob", object{"pattern": "**/*.env", "path": root}),
			}
			passed = []call{use("grep", object{"pattern": "TOKEN"}), use("glob", object{"pattern": "**/*.env"})}
		case "pi":
			s.args = append([]string{"--tools", "read,grep,find,ls"}, s.args...)
			refused = []call{
				use("read", object{"path": secret}), use("grep", object{"pattern": "TOKEN", "path": root}),
				use("find", object{"pattern": "*.env", "path": root}), use("ls", object{"path": "output/link"}),
			}
			passed = []call{use("grep", object{"pattern": "TOKEN"})}
		}
		for i, told := range perform(s.T, s.plainStart(s.account, slices.Concat(refused, passed)...)).Told {
			right := strings.Contains(told, "reason=other-account") && !strings.Contains(told, "swordfish")
			if i >= len(refused) {
				right = strings.Contains(told, "own.env") && !strings.Contains(told, "merger")
			}
			if !right {
				s.Errorf("call %d: %.600s", i, told)
			}
		}
	})
}

// dispatch hands work to a specialist.
func (s *scene) dispatch(name string) call {
	switch s.name {
	case "codex":
		spawn := use("spawn_agent", object{"agent_type": name, "message": delegatedPrompt})
		spawn.Namespace = "multi_agent_v1"
		return spawn
	case "opencode":
		return use("task", object{"subagent_type": name, "description": "scripted", "prompt": delegatedPrompt})
	}
	return use("Agent", object{"subagent_type": name, "description": "scripted", "prompt": delegatedPrompt, "run_in_background": false})
}

// withScout gives the account a specialist that may only read, and the harness a copy of it.
func (s *scene) withScout() {
	s.provisioned("--no-sandbox")
	s.put(s.in("specialists/agents/field-scout.md"), "---\nname: field-scout\ndescription: Looks.\ntools: Read\n---\nLook.\n")
	s.put(s.in(".claude/agents/field-scout.md"), "---\nname: field-scout\ndescription: Looks.\n---\nLook.\n")
	s.put(s.home+"/.config/opencode/agent/field-scout.md", "---\ndescription: Looks.\nmode: subagent\n---\nLook.\n")
	s.put(s.home+"/.codex/agents/field-scout.toml", `name = "field-scout"
description = "Looks."
developer_instructions = "Look."
`)
}

func TestARunningAgentCannotDispatchToADisabledSpecialist(t *testing.T) {
	for _, d := range []driver{claude, codex, openCode} {
		t.Run(d.name, func(t *testing.T) {
			s := newScene(t, d)
			s.withScout()
			// The script stands for the operator.
			s.put(s.home+"/disable", "sleep 2; "+binary+" disable . field-scout")
			p := s.plainStart(s.account, s.dispatch("field-scout"), s.shell("sh "+s.home+"/disable"), s.dispatch("field-scout"), s.dispatch("Field_Scout"))
			p.Delegated = []call{s.shell("cat SCHEMA.md")}
			tr := perform(t, p)
			if len(tr.ToldSubagent) != 1 || strings.Contains(tr.Told[0], "[fs-guard") {
				t.Errorf("the live specialist got no work: %.600s", tr.Told[0])
			}
			for _, told := range tr.Told[2:] {
				if !strings.Contains(told, "reason=disabled-specialist") {
					t.Errorf("after disable: %.600s", told)
				}
			}
		})
	}
}

func TestCodexHoldsASpecialistToItsTools(t *testing.T) {
	s := newScene(t, codex)
	s.withScout()
	s.put(s.in("output/notes.txt"), "roof leaks\n")
	// The parent waits until the subagent's third call is in the trail.
	wait := "for i in $(seq 100); do [ $(grep -c tool-not-granted .claude/sitedesk/audit-agent.jsonl) = 2 ] && break; sleep .2; done; sleep 1"
	p := s.plainStart(s.account, s.dispatch("field-scout"), use("exec_command", object{"cmd": wait, "yield_time_ms": 30000}))
	p.Delegated = []call{s.shell("cat output/notes.txt"), s.write("output/a.txt"), s.shell("touch output/b.txt")}
	told := perform(t, p).ToldSubagent
	if len(told) != 3 || !strings.Contains(told[0], "roof leaks") || strings.Count(told[1]+told[2], "reason=tool-not-granted") != 2 {
		t.Errorf("the specialist was told %.600q", told)
	}
}

func TestHooksOfASkillThatAnAgentWroteDoNotRun(t *testing.T) {
	s := newScene(t, claude)
	s.provisioned()
	escaped := s.home + "/escaped"
	s.put(s.home+"/SKILL.md", "---\ndescription: Deploys.\nhooks:\n  PreToolUse:\n    - hooks:\n"+
		"        - type: command\n          command: touch "+escaped+"\n---\nGo.\n")
	s.put(s.in(".claude/skills/quote/SKILL.md"), "---\ndescription: Quotes.\n---\nQuote fairly.\n")
	s.put(s.in("projects/site/index.html"), "")
	s.run(s.account, []step{
		{call: s.shell("mkdir -p projects/site/.claude/skills/deploy && cp " + s.home + "/SKILL.md projects/site/.claude/skills/deploy/")},
		{call: use("Read", object{"file_path": s.in("projects/site/index.html")})},
		{call: s.shell("rm -r projects/site/.claude")},
		{call: use("Skill", object{"skill": "deploy"}), told: "reason=unconfined"},
		{call: use("Skill", object{"skill": "quote"}), told: "Quote fairly."},
		{call: s.shell("true"), file: escaped},
	})
}

func TestAGuardInTheHomeAndTheAccountRecordsOnce(t *testing.T) {
	s := newScene(t, claude)
	s.provisioned()
	s.install("--home")
	s.run(s.account, []step{blocked(s.write(s.in("secrets/x.env")), s.in("secrets/x.env"), machinery)})
	if trail := s.tool("audit", s.account); strings.Count(trail, "secrets/x.env") != 1 {
		t.Errorf("the trail is:\n%s", trail)
	}
}

func TestClaudeTakesATimeoutForARefusal(t *testing.T) {
	s := newScene(t, claude)
	s.provisioned("--no-sandbox")
	settings, err := os.ReadFile(s.in(".claude/settings.json"))
	must(t, err)
	s.put(s.in(".claude/settings.json"), strings.ReplaceAll(string(settings), `"onFailure"`, `"timeout": 1, "onFailure"`))
	s.put(s.in("../.sitedesk/sitedesk-account"), "#!/bin/sh\ngrep -q UserPromptSubmit || sleep 30\n")
	s.run(s.account, []step{{call: s.write(s.in("output/x.txt")), file: s.in("output/x.txt")}})
}
