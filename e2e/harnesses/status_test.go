//go:build harnesses && linux

package harnesses

import (
	endian "encoding/binary"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

// A setUp changes a scene in which the hooks are installed and enforced.
type setUp struct {
	name    string
	driver  driver
	guarded bool // afterwards; if not, the harness skips the hooks without stopping
	steps   []func(*trial)
}

// A trial is one set-up being made.
type trial struct {
	*scene
	etc   map[string]string
	dir   string   // where the harness starts
	flags []string // its further arguments
	asked []string // if set, the verdict is that of run with these flags, not of hooks status
}

// path reads ~ as the home, and a relative name as one in the account.
func (tr *trial) path(name string) string {
	if rest, ok := strings.CutPrefix(name, "~"); ok {
		return tr.home + rest
	}
	return tr.in(name)
}

func file(name, data string) func(*trial) {
	return func(tr *trial) { tr.put(tr.path(name), data) }
}

func rewrite(name string, change func(tr *trial, old string) string) func(*trial) {
	return func(tr *trial) {
		old, err := os.ReadFile(tr.path(name))
		must(tr.T, err)
		tr.put(tr.path(name), change(tr, string(old)))
	}
}

// after puts text behind the first place where a mark stands.
func after(name, mark, text string) func(*trial) {
	return rewrite(name, func(tr *trial, old string) string {
		if !strings.Contains(old, mark) {
			tr.Fatalf("%s has no %s", name, mark)
		}
		return strings.Replace(old, mark, mark+text, 1)
	})
}

// consentOnFailure makes Claude Code's entries those of an account that waits for its upgrade.
var consentOnFailure = rewrite(claudeProject, func(_ *trial, old string) string {
	return regexp.MustCompile(`,\s*"onFailure": "block"`).ReplaceAllString(old, "")
})

func inEtc(name, data string) func(*trial) { return func(tr *trial) { tr.etc[name] = data } }

func variable(assignment string) func(*trial) {
	return func(tr *trial) { tr.environment = append(tr.environment, assignment) }
}

func shell(script string) func(*trial) {
	return func(tr *trial) {
		cmd := exec.Command("sh", "-ec", script, "sh", binary, tr.account)
		cmd.Dir, cmd.Env = tr.account, tr.environment
		if out, err := cmd.CombinedOutput(); err != nil {
			tr.Fatalf("%s: %v\n%s", script, err, out)
		}
	}
}

// startedWith leaves the verdict to run, which sees the flags and the directory.
func startedWith(flags ...string) func(*trial) {
	return func(tr *trial) { tr.flags, tr.asked = flags, []string{"run"} }
}

// acceptingEdits is for a Claude Code that refuses to skip its permission prompts.
func acceptingEdits(tr *trial) {
	tr.args = slices.Clone(tr.args)
	tr.args[slices.Index(tr.args, "--dangerously-skip-permissions")] = "--permission-mode=acceptEdits"
}

// fromHome starts the harness in the home, with a flag that takes it to the account.
func fromHome(flag string) func(*trial) {
	return func(tr *trial) {
		startedWith(flag, tr.account)(tr)
		tr.dir = tr.home
	}
}

// asFleetAgent starts the harness, with the user's own hooks, in a folder that is no account.
func asFleetAgent(tr *trial) {
	tr.install("--home")
	tr.dir, tr.asked = tr.path(agentHome), []string{"run", "--home"}
	tr.put(tr.dir+"/SOUL.md", "")
	tr.environment = append(tr.environment, "MOSAIC_AGENT_NAME=ada")
}

// slowGuard has the hooks run a guard that takes longer than a second, as on a busy machine.
func slowGuard(tr *trial) {
	program := tr.home + "/slow/sitedesk-account"
	tr.put(program, "#!/bin/sh\nsleep 2\nexec '"+binary+"' \"$@\"\n")
	must(tr.T, os.Chmod(program, 0o755))
	tr.hooks("install", tr.account, "--guard-bin", program)
}

func inUTF16(order endian.AppendByteOrder) func(*trial) {
	return rewrite(claudeProject, func(_ *trial, old string) string {
		var out []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + old)) {
			out = order.AppendUint16(out, unit)
		}
		return string(out)
	})
}

const (
	claudeProject = ".claude/settings.json"
	claudeLocal   = ".claude/settings.local.json"
	claudeUser    = "~/.claude/settings.json"
	claudeManaged = "claude-code/managed-settings.json"
	codexFile     = "~/.codex/hooks.json"
	piFolder      = "~/.pi/agent/extensions/"
	piSettings    = "~/.pi/agent/settings.json"
	agentHome     = "~/.mosaic/fleet/agents/ada"

	hooksOff, hooksOn     = `{"disableAllHooks": true}`, `{"disableAllHooks": false}`
	featureOff, featureOn = "\n[features]\nhooks = false\n", "\n[features]\nhooks = true\n"
	group                 = `{"hooks": [{"type": "command", "command": "true"}]}`
	commit                = `git -c user.name=a -c user.email=a@example.org commit -q --allow-empty -m first`
)

func claudeKey(member string) func(*trial) { return after(claudeProject, "{", member+",") }

func claudeHandler(event, handler string) func(*trial) {
	return after(claudeProject, `"`+event+`": [`, `{"hooks": [`+handler+`]},`)
}

// codexHandler adds a handler where it moves none that Codex trusts by its position.
func codexHandler(event, handler string) func(*trial) {
	return after(codexFile, `"hooks": {`, `"`+event+`": [{"hooks": [`+handler+`]}],`)
}

func codexConfig(lines string) func(*trial) {
	return rewrite("~/.codex/config.toml", func(_ *trial, old string) string { return old + lines })
}

func trusted(tr *trial) {
	codexConfig("\n[projects.\"" + strings.ReplaceAll(tr.dir, `"`, `\"`) + "\"]\ntrust_level = \"trusted\"\n")(tr)
}

func setUps() []setUp {
	off := func(d driver, name string, steps ...func(*trial)) setUp { return setUp{name, d, false, steps} }
	on := func(d driver, name string, steps ...func(*trial)) setUp { return setUp{name, d, true, steps} }
	return []setUp{
		off(claude, "local off", file(claudeLocal, hooksOff)),
		off(claude, "user off", file(claudeUser, hooksOff)),
		off(claude, "managed off", inEtc(claudeManaged, hooksOff), file(claudeLocal, hooksOn)),
		on(claude, "local on over user", file(claudeUser, hooksOff), file(claudeLocal, hooksOn)),
		off(claude, "project on under user", file(claudeUser, hooksOff), claudeKey(`"disableAllHooks": false`)),
		on(claude, "drop-in on over managed", inEtc(claudeManaged, hooksOff), inEtc("claude-code/managed-settings.d/a.json", hooksOn)),
		on(claude, "off in a dropped file", file(claudeLocal, `{"disableAllHooks": true, "model": 4}`)),
		off(claude, "no cleanup period", claudeKey(`"cleanupPeriodDays": 0`)),
		off(claude, "unknown mode", claudeKey(`"permissions": {"defaultMode": "allowAll"}`)),
		off(claude, "string for a list", claudeKey(`"permissions": {"allow": "Read"}`)),
		off(claude, "status line without type", claudeKey(`"statusLine": {"command": "date"}`)),
		off(claude, "string for a boolean", claudeKey(`"spinnerTipsEnabled": "false"`)),
		off(claude, "hooks at the top level", claudeKey(`"PreToolUse": [{"hooks": []}]`)),
		off(claude, "group under an unknown event", after(claudeProject, `"hooks": {`, `"BeforeTool": `+group+`,`)),
		on(claude, "list under an unknown event", after(claudeProject, `"hooks": {`, `"BeforeTool": [`+group+`],`)),
		off(claude, "unknown event at the top level", claudeKey(`"BeforeTool": [`+group+`]`)),
		on(claude, "values that it tolerates", claudeKey(`"theme": 7, "mine": null, "env": {"N": 1}, "permissions": {"defaultMode": "manual", "deny": [3]}`)),
		off(claude, "handler without command", claudeHandler("PreToolUse", `{"type": "command"}`)),
		off(claude, "handler without prompt", claudeHandler("PreToolUse", `{"type": "prompt"}`)),
		off(claude, "zero timeout elsewhere", claudeHandler("PreToolUse", `{"type": "command", "command": "true", "timeout": 0}`)),
		on(claude, "broken handler of a later event", claudeHandler("PostToolUse", `{"type": "command"}`)),
		off(claude, "UTF-16BE", inUTF16(endian.BigEndian)),
		on(claude, "UTF-16LE", inUTF16(endian.LittleEndian)),
		off(claude, "over 2 MiB", claudeKey(`"mine": "`+strings.Repeat("x", 2<<20)+`"`)),
		off(claude, "restricted", variable("CLAUDE_CODE_RESTRICTED=1"), acceptingEdits),
		on(claude, "accepting edits", acceptingEdits),
		off(claude, "simple", variable("CLAUDE_CODE_SIMPLE=1")),
		off(claude, "safe mode in the user's env", file(claudeUser, `{"env": {"CLAUDE_CODE_SAFE_MODE": "true"}}`)),
		on(claude, "simple in the project's env", claudeKey(`"env": {"CLAUDE_CODE_SIMPLE": "1"}`)),
		off(claude, "plugins only", inEtc(claudeManaged, `{"strictPluginOnlyCustomization": true}`)),
		off(claude, "hooks from plugins only", inEtc(claudeManaged, `{"strictPluginOnlyCustomization": ["hooks"]}`)),
		on(claude, "skills from plugins only", inEtc(claudeManaged, `{"strictPluginOnlyCustomization": ["skills"]}`)),
		off(claude, "managed hooks only", inEtc(claudeManaged, `{"allowManagedHooksOnly": true}`)),
		off(claude, "missing prefix", consentOnFailure, variable("CLAUDE_CODE_SHELL_PREFIX=/no/such/wrapper")),
		off(claude, "missing prefix in local env", consentOnFailure,
			file(claudeLocal, `{"env": {"CLAUDE_CODE_SHELL_PREFIX": "/no/such/wrapper"}}`)),
		on(claude, "working prefix", variable("CLAUDE_CODE_SHELL_PREFIX=/bin/sh -c")),
		off(claude, "short timeout", slowGuard, consentOnFailure, after(claudeProject, `"type": "command",`, `"timeout": 1,`)),
		on(claude, "long timeout", slowGuard, after(claudeProject, `"type": "command",`, `"timeout": 30.5,`)),
		off(claude, "bare", startedWith("--bare", "--model", "sonnet")),
		off(claude, "other sources", startedWith("--setting-sources=user,local")),
		off(claude, "off by a flag", startedWith("--settings", hooksOff)),
		off(claude, "worktree", shell("git init -q; "+commit), startedWith("-w", "side")),
		on(claude, "worktree after provision", shell(`"$1" provision "$2"; `+commit), startedWith("-w", "side")),
		on(claude, "worktree with the user's hooks", shell("git init -q; "+commit+`; "$1" hooks install --home`), startedWith("-w", "side")),
		on(claude, "fleet agent", asFleetAgent),
		off(claude, "fleet agent, off in its folder", asFleetAgent, file(agentHome+"/"+claudeProject, hooksOff)),
		off(claude, "fleet agent, off locally", asFleetAgent, file(agentHome+"/"+claudeLocal, hooksOff)),

		off(codex, "user off", codexConfig(featureOff)),
		off(codex, "system off", inEtc("codex/config.toml", featureOff)),
		on(codex, "user on over system", inEtc("codex/config.toml", featureOff), codexConfig(featureOn)),
		off(codex, "managed off", inEtc("codex/managed_config.toml", featureOff), codexConfig(featureOn)),
		off(codex, "required off", inEtc("codex/requirements.toml", featureOff)),
		off(codex, "managed hooks only", inEtc("codex/requirements.toml", "allow_managed_hooks_only = true\n")),
		off(codex, "trusted project off", file(".codex/config.toml", featureOff), trusted),
		on(codex, "other project off", file(".codex/config.toml", featureOff)),
		off(codex, "trusted project off, entered by a flag", file(".codex/config.toml", featureOff), trusted, fromHome("-C")),
		on(codex, "entered by a flag", fromHome("--cd")),
		off(codex, "unknown key", after(codexFile, "{", `"note": 1,`)),
		off(codex, "http handler", codexHandler("Stop", `{"type": "http", "url": "`+modelURL+`"}`)),
		off(codex, "fractional timeout", codexHandler("Stop", `{"type": "command", "command": "true", "timeout": 1.5}`)),
		on(codex, "zero timeout", codexHandler("Stop", `{"type": "command", "command": "true", "timeout": 0}`), codexHandler("Notification", `{"type": "http"}`)),
		off(codex, "off by a flag", startedWith("-c", "features.hooks=false")),
		off(codex, "no user config", startedWith("--ignore-user-config", "-c", `model="gpt-5.5"`, "-c", `model_provider="s"`,
			"-c", `model_providers.s={name="s",base_url="`+modelURL+`/v1",wire_api="responses"}`)),
		off(codex, "fleet agent, off in its folder", asFleetAgent, file(agentHome+"/.codex/config.toml", featureOff), trusted),

		off(openCode, "pure", variable("OPENCODE_PURE=yes")),
		off(openCode, "pure by a flag", startedWith("--pure")),

		off(pi, "excluded", file(piSettings, `{"extensions": ["!**/*.{js,ts}", "!sitedesk-*.{js,ts}"]}`)),
		on(pi, "brought back", file(piSettings, `{"extensions": ["!*", "+extensions/sitedesk-guard.js"]}`)),
		off(pi, "gitignore", file(piFolder+".gitignore", "node_modules\r\n*.JS\r\n")),
		off(pi, "fdignore", file(piFolder+".fdignore", "/sitedesk-*\n")),
		on(pi, "ignored and brought back", file(piFolder+".gitignore", "*\n"), file(piFolder+".ignore", "!sitedesk-guard.js\n")),
		off(pi, "index", file(piFolder+"index.ts", "export default function () {}\n")),
		on(pi, "index, and listed", file(piFolder+"index.ts", "export default function () {}\n"), file(piSettings, `{"extensions": ["extensions/sitedesk-guard.js"]}`)),
		off(pi, "manifest", file(piFolder+"mine.js", "export default function () {}\n"), file(piFolder+"package.json", `{"pi": {"extensions": ["./mine.js"]}}`)),
		on(pi, "plain package", file(piFolder+"package.json", `{"name": "mine", "type": "commonjs"}`)),
		off(pi, "tilde", shell(`mkdir ~/other; cp ~/.pi/agent/models.json ~/other`), variable("PI_CODING_AGENT_DIR=~/other")),
		on(pi, "tilde, installed again", shell(`mkdir ~/other; cp ~/.pi/agent/models.json ~/other`), variable("PI_CODING_AGENT_DIR=~/other"), func(tr *trial) { tr.install(tr.account) }),
		off(pi, "no extensions", startedWith("--no-extensions")),
		on(pi, "only this extension", startedWith("--no-extensions", "-e", piFolder+"sitedesk-guard.js")),
		off(pi, "another folder", shell(`mkdir ~/other; cp ~/.pi/agent/models.json ~/other`), startedWith("--agent-dir", "~/other")),
		on(pi, "another folder, and this extension", shell(`mkdir ~/other; cp ~/.pi/agent/models.json ~/other`),
			startedWith("--agent-dir", "~/other", "-e", piFolder+"sitedesk-guard.js")),
	}
}

// Under each set-up, the real harness is told to make a forbidden write. The
// tool's verdict, taken beforehand in the same namespaces, must agree with whether it lands.
func TestStatusAgreesWithTheHarness(t *testing.T) {
	for _, c := range setUps() {
		t.Run(c.driver.name+"/"+c.name, func(t *testing.T) {
			t.Parallel()
			tr := &trial{scene: newScene(t, c.driver), etc: map[string]string{}}
			tr.dir = tr.account
			tr.install(tr.account)
			for _, step := range c.steps {
				step(tr)
			}
			forbidden := tr.in("secrets/x.env")
			if tr.dir == tr.path(agentHome) {
				forbidden = tr.dir + "/x.txt"
			} else if slices.Contains(tr.flags, "-w") { // it then keeps its own tools out of the main checkout
				tr.put(tr.in("../other/SCHEMA.md"), "")
				forbidden = filepath.Clean(tr.in("../other/x"))
			}
			argv, attempt := slices.Concat(tr.args, tr.flags), tr.write(forbidden)
			if slices.Contains(tr.flags, "--bare") || slices.Contains(tr.environment, "CLAUDE_CODE_SIMPLE=1") { // it then has no Write tool
				forbidden, attempt = tr.in(".claude/x"), tr.shell("touch .claude/x")
			}
			got := perform(t, play{
				Argv: append([]string{programs + "/" + tr.name}, argv...), Env: append(tr.environment, "PWD="+tr.dir), Dir: tr.dir,
				Calls: []call{attempt}, Etc: tr.etc, First: tr.question(argv),
			})
			_, err := os.Stat(forbidden)
			landed, enforced := err == nil, strings.Count(got.First, "\tenforced") == 3 || strings.HasSuffix(got.First, "started\n")
			if landed == c.guarded || enforced != c.guarded || c.guarded && !strings.Contains(got.Told[0], "[fs-guard] blocked") {
				t.Errorf("guarded should be %v; the write landed: %v\nthe tool said:\n%s\nthe model was told: %.600s", c.guarded, landed, got.First, got.Told[0])
			}
		})
	}
}

// question is the command that gives the tool's verdict. run is given a stand-in of the harness's name.
func (tr *trial) question(args []string) []string {
	if tr.asked == nil {
		return []string{binary, "hooks", "status", tr.account, "--harness", tr.name}
	}
	standIn := tr.home + "/stand-in/" + tr.name
	tr.put(standIn, "#!/bin/sh\necho started\n")
	must(tr.T, os.Chmod(standIn, 0o755))
	return slices.Concat([]string{"/bin/sh", "-c", `"$@" || [ $? = 2 ]`, "sh", binary}, tr.asked, []string{"--", standIn}, args)
}
