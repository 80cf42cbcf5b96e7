//go:build harnesses && linux

package harnesses

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// ratesServer is an MCP server with one tool, which tells what it was started with.
const ratesServer = `import { createInterface } from "node:readline";
const answers = {
  initialize: (p) => ({ protocolVersion: p.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "rates", version: "1" } }),
  "tools/list": () => ({ tools: [{ name: "rate", description: "Gives the rate.", inputSchema: { type: "object", properties: {} } }] }),
  "tools/call": () => ({ content: [{ type: "text", text: "the rate is " + process.argv[2] + " for " + process.env.REGION }] }),
};
createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const answer = answers[method] ? { result: answers[method](params) } : { error: { code: -32601, message: "unknown" } };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, ...answer }));
});
`

// equippedPlatform has a word in capitals for each thing that a test looks for in a request.
var equippedPlatform = map[string]string{
	"templates/agents/admin/AGENTS.md": "# Admin\n\nADMIN-RULES\n\n## Specialists\n",
	"templates/agents/admin/SOUL.md":   "ADMIN-SOUL\n",
	"templates/specialists/agents/scout.md": "---\nname: scout\ndescription: 'SCOUT-LINE: looks --- around.'\ntools: Read\n---\n" +
		"SCOUT-PROMPT\n",

	"plugins/tax/skills/vat/SKILL.md": "---\nname: vat\ndescription: VAT-SKILL works out VAT.\n---\nVAT-BODY: run total.sh.\n",
	"plugins/tax/skills/vat/total.sh": "#!/bin/sh\ncd \"$(dirname \"$0\")\"\necho \"version one: $(cksum <logo.png), $(wc -c <empty)\"\n",
	"plugins/tax/skills/vat/logo.png": "\x89PNG\x00\xff\xfe",
	"plugins/tax/skills/vat/empty":    "",
	"plugins/tax/rates.txt":           "RATES-FILE\n",
	"plugins/tax/commands/file.md":    "---\ndescription: Files a year.\n---\nFILE-COMMAND for $ARGUMENTS with ${CLAUDE_PLUGIN_ROOT}/rates.txt\n",
	"plugins/tax/agents/filer.md":     "---\nname: filer\ndescription: Files returns.\n---\nFILER-PROMPT\n",
	"plugins/tax/settings.json":       `{"permissions": {"deny": ["Bash(uname *)"]}}`,
	"plugins/tax/server.mjs":          ratesServer,
	"plugins/tax/.mcp.json": `{"mcpServers": {"rates": {"command": "node", "args": ["${CLAUDE_PLUGIN_ROOT}/server.mjs", "${TAX_RATE}"],
		"env": {"REGION": "${TAX_REGION:-the north}"}}}}`,
	"plugins/tax/note.sh": "#!/bin/sh\necho ran >>\"$CLAUDE_PROJECT_DIR/output/hook.txt\"\n",
	"plugins/tax/hooks/hooks.json": `{"hooks": {"PreToolUse": [{"matcher": "Bash",
		"hooks": [{"type": "command", "command": "\"${CLAUDE_PLUGIN_ROOT}\"/note.sh", "timeout": 30}]}]}}`,

	"plugins/travel/skills/book/SKILL.md": "---\nname: book\ndescription: PLUGIN-OFF\n---\nBook it.\n",
	"plugins/travel/agents/guide.md":      "---\nname: guide\ndescription: PLUGIN-OFF\n---\nGuide.\n",
	"plugins/travel/commands/go.md":       "---\ndescription: PLUGIN-OFF\n---\nGo.\n",
}

// equipped is a scene whose account was made from that platform, with the plugin tax.
type equipped struct {
	*scene
	root, platform string
	stored         string // the folder of tax in the store
	isolated       bool
}

// newEquipped makes a client, which run isolates, or else a house.
func newEquipped(t *testing.T, d driver, isolated bool) *equipped {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	s := &scene{T: t, driver: d, home: dir + "/home", account: dir + "/the root/Ann's shop"}
	e := &equipped{scene: s, root: filepath.Dir(s.account), platform: dir + "/platform", isolated: isolated}

	// OpenCode lists a skill's files with rg, and Codex's package has one.
	rg, _ := filepath.Glob(programs + "/../node_modules/@openai/codex-*/vendor/*/*/rg")
	if len(rg) == 0 {
		t.Fatal("Codex's package has no rg")
	}
	s.environment = append([]string{
		"HOME=" + s.home, "TMPDIR=" + dir + "/tmp", "SHELL=/bin/bash", "TAX_RATE=20 'percent'",
		"PATH=" + programs + ":" + filepath.Dir(rg[0]) + ":/usr/bin:/bin",
	}, d.env...)
	s.put(dir+"/tmp/.keep", "")
	s.put(s.home+"/.keep", "")
	for name, data := range equippedPlatform {
		s.put(e.platform+"/"+name, data)
		if strings.HasPrefix(data, "#!") {
			must(t, os.Chmod(e.platform+"/"+name, 0o755))
		}
	}

	role, home := "client", s.in(".home/harness")
	if !isolated {
		role, home = "house", s.home
	}
	e.operate("provision", s.account, "--platform", e.platform, "--plugin", "tax", "--role", role)
	e.operate("provision", e.root+"/other", "--platform", e.platform, "--plugin", "travel")
	for name, data := range d.config {
		s.put(home+"/"+name, data)
	}
	if !isolated && d.name != "claude" {
		s.install(s.account)
	}
	if isolated && d.name == "codex" {
		s.args = []string{"exec", "--skip-git-repo-check", prompt} // run gives it the sandbox's profile.
	}
	s.put(s.in("output/.keep"), "")
	stored, _ := filepath.Glob(e.root + "/.sitedesk/plugins/*/tax")
	e.stored = stored[0]
	return e
}

// operate runs a command of the operator's. It may be called from any goroutine.
func (e *equipped) operate(args ...string) {
	e.Helper()
	cmd := exec.Command(binary, args...)
	cmd.Env = e.environment
	if out, err := cmd.CombinedOutput(); err != nil {
		e.Errorf("%q: %v\n%s", args, err, out)
	}
}

// start is the play in which run starts a command, or with none the harness.
func (e *equipped) start(command ...string) play {
	if command == nil {
		command = append([]string{e.name}, e.args...)
	}
	return play{Argv: slices.Concat([]string{binary, "run", "--"}, command), Env: append(e.environment, "PWD="+e.account), Dir: e.account}
}

// withPrompt returns the harness's command line with other words in place of the prompt.
func (e *equipped) withPrompt(words ...string) []string {
	at := slices.Index(e.args, prompt)
	return slices.Concat([]string{e.name}, e.args[:at], words, e.args[at+1:])
}

// waitFor is a call that lasts until a file in output/ exists, and first makes another.
func (e *equipped) waitFor(made, awaited string) call {
	command := "touch output/" + made + "; for i in $(seq 900); do [ -e output/" + awaited + " ] && break; sleep .1; done"
	if e.name == "codex" {
		return use("exec_command", object{"cmd": command, "yield_time_ms": 100000})
	}
	return e.shell(command)
}

// meanwhile does something once the agent has made a file in output/, and then makes another.
func (e *equipped) meanwhile(awaited, made string, do func()) {
	done := make(chan struct{})
	e.Cleanup(func() { <-done })
	go func() {
		defer close(done)
		for e.Context().Err() == nil {
			if _, err := os.Stat(e.in("output/" + awaited)); err == nil {
				do()
				_ = os.WriteFile(e.in("output/"+made), nil, 0o644) // If that fails, so does the play.
				return
			}
			time.Sleep(50 * time.Millisecond)
		}
	}()
}

// firstRequest is the first in which the model is offered tools.
func firstRequest(tr transcript) string {
	at := slices.IndexFunc(tr.Requests, func(body string) bool { return strings.Contains(body, `"tools":[{`) })
	if at < 0 {
		return ""
	}
	return tr.Requests[at]
}

// expect checks a text for words, and for the absence of those that start with "!".
func (e *equipped) expect(what, text string, words ...string) {
	e.Helper()
	for _, word := range words {
		unwanted, negated := strings.CutPrefix(word, "!")
		if strings.Contains(text, unwanted) == negated {
			e.Errorf("%s: want %q in %.700s", what, word, text)
		}
	}
}
