package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

const (
	shellFile  = ".claude/sitedesk-bash"
	switchFile = ".claude/sitedesk-sandbox"
)

// hook gives the guard a call as Claude Code would in an account.
func (c *confined) hook(account string, envelope map[string]any, args ...string) outcome {
	c.t.Helper()
	envelope["cwd"] = c.path(account)
	data, err := json.Marshal(envelope)
	must(c.t, err)
	cmd := c.tool(account, append(append([]string{"guard"}, args...), "--account", c.path(account))...)
	cmd.Stdin = strings.NewReader(string(data))
	return capture(c.t, cmd)
}

func toolUse(tool string, input map[string]string) map[string]any {
	return map[string]any{"tool_name": tool, "tool_use_id": "call-1", "tool_input": input}
}

// told runs a command confined, and returns what the hook after it says.
func (c *confined) told(account, script string) string {
	c.t.Helper()
	ran, call := c.bash(account, script), toolUse("Bash", map[string]string{"command": script})
	call["error"] = ran.stdout + ran.stderr
	return c.hook(account, call, "bash-post").stderr
}

func TestDenialsAreExplained(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	c.write(acme+"/old-stray.txt", "")
	c.write("home/x", "")
	c.write(acme+"/output/plain.sh", "")
	if got := c.told(acme, "touch stray"); got != "" {
		t.Errorf("with the sandbox off, the hook said %q", got)
	}
	c.ok("hooks", "install", "--all", "root", "--sandbox")
	denial := regexp.MustCompile(`(?m)^\[fs-sandbox\] denied path=(.*) reason=(.*)$`)
	for script, want := range map[string]string{
		`python3 -S -c "open('account.json', 'w')"`:                   "account.json account-machinery",
		`python3 -S -c "import os; os.rename('SCHEMA.md', 'tmp/a')"`:  "SCHEMA.md account-machinery",
		`node -e "fs.writeFileSync('bindings.json', '')"`:             "bindings.json declared-file",
		`node -e "fs.copyFileSync('/etc/passwd', 'stray')"`:           "stray top-level",
		`echo x > "my notes.txt"`:                                     "my notes.txt top-level",
		`sh -c 'echo x > notes'`:                                      "notes top-level",
		`LC_ALL=C.UTF-8 mkdir build`:                                  "build top-level",
		`touch "Ann's"`:                                               "Ann's top-level",
		`cd output && touch ../stray`:                                 "stray top-level",
		`cp SCHEMA.md tmp/a; tar -cC tmp a > tmp/t; tar -xf tmp/t`:    "a top-level",
		`ln account.json tmp/hard`:                                    "account.json account-machinery",
		`ln -s ../SCHEMA.md tmp/soft; echo x >> tmp/soft`:             "SCHEMA.md account-machinery",
		`git config user.name x`:                                      ".git/config account-machinery",
		`sed -i s/o/n/ AGENTS.md`:                                     ". read-only",
		`rm AGENTS.md`:                                                "AGENTS.md read-only",
		`echo >> $SITEDESK_USER_HOME/x`:                               c.path("home/x") + " read-only",
		`cat $SITEDESK_USER_HOME/.keep`:                               c.path("home/.keep") + " hidden",
		`touch ../../note`:                                            c.path("note") + " hidden",
		`echo > secrets/k; rm secrets/k`:                              "secrets/k account-machinery",
		`cat ../other/secrets/key`:                                    "../other/secrets/key other-account",
		`touch ../.sitedesk/x`:                                        "../.sitedesk/x other-account",
		`output/plain.sh`:                                             "",
		`./SCHEMA.md`:                                                 "",
		`cd output; ./plain.sh 2>&1`:                                  "",
		`d=output; cd $d; ./plain.sh 2>&1`:                            "",
		`echo 'git@example.com: Permission denied (publickey).'`:      "",
		`echo 'connect: Permission denied' | rev | rev`:               "",
		`echo "touch: cannot touch 'output/x': Permission denied"`:    "",
		`echo "cat: /proc/1/environ: Permission denied"; cat missing`: "",
	} {
		var got []string
		for _, match := range denial.FindAllStringSubmatch(c.told(acme, script), -1) {
			got = append(got, match[1]+" "+match[2])
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("%s: want %q, got %q", script, want, got)
		}
	}
	for script, want := range map[string]string{
		"rm old-stray.txt":        "only an operator can remove",
		"git add SCHEMA.md -f":    "own repository is read-only",
		"sed -i s/o/n/ AGENTS.md": "can be written in place",
		"echo >> ./account.json":  "Write under one of projects,",
	} {
		if got := c.told(acme, script); !strings.Contains(got, want) {
			t.Errorf("%s: want %q, got %q", script, want, got)
		}
	}
	if got := c.told(house, "touch ../other/stray"); !strings.Contains(got, "path=../other/stray reason=top-level") {
		t.Errorf("the house was told %q", got)
	}
	if got := c.bash(house, "sitedesk-account disable ../other writer"); got.code != 1 || !strings.Contains(got.stderr, "ran in the sandbox") {
		t.Errorf("the house's disable gave %v", got)
	}
	if got := c.ok("audit", acme, "--kind", "denied", "--reason", "declared-file", "--json"); !strings.Contains(got.stdout, `"bindings.json"`) || !strings.Contains(got.stdout, "call-1") {
		t.Errorf("the trail has no denial: %v", got)
	}
}

func TestReadToolsStayOutOfAClientsSiblings(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	must(t, os.Symlink("../../other/secrets", c.path(acme, "specialists/link")))
	key := toolUse("Read", map[string]string{"file_path": "../other/secrets/key"})
	for _, tc := range []struct {
		call    map[string]any
		blocked bool
	}{
		{key, true},
		{toolUse("Read", map[string]string{"file_path": c.path(acme, "specialists/link/key")}), true},
		{toolUse("Read", map[string]string{"file_path": "specialists/link/../SCHEMA.md"}), true},
		{toolUse("Read", map[string]string{"file_path": "~/../root/other/SCHEMA.md"}), true},
		{toolUse("Grep", map[string]string{"pattern": "x", "path": ".."}), true},
		{toolUse("Grep", map[string]string{"pattern": "x", "path": "/"}), true},
		{toolUse("Glob", map[string]string{"pattern": "../*/secrets/*"}), true},
		{toolUse("Read", map[string]string{"file_path": "../acme/SCHEMA.md"}), false},
		{toolUse("Read", map[string]string{"file_path": "/etc/passwd"}), false},
		{toolUse("Grep", map[string]string{"pattern": "../other"}), false},
		{toolUse("Glob", map[string]string{"pattern": "**/*.md", "path": "specialists"}), false},
	} {
		if got := c.hook(acme, tc.call); (got.code == 2) != tc.blocked || strings.Contains(got.stderr, "reason=other-account") != tc.blocked {
			t.Errorf("%v: %v", tc.call, got)
		}
	}
	if got := c.hook(house, key); got.code != 0 {
		t.Errorf("the house: %v", got)
	}
}

func TestNoToolChangesWhatRunsOutsideTheSandbox(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	c.env = []string{"CLAUDE_CODE_SHELL=" + c.path(acme, shellFile)}
	c.write("home/.codex/hooks.json", "{}")
	must(t, os.Symlink(c.path("home/.codex"), c.path(acme, "specialists/link")))
	write := func(name string) map[string]any { return toolUse("Write", map[string]string{"file_path": name}) }
	run := func(command string) map[string]any { return toolUse("Bash", map[string]string{"command": command}) }
	c.ok("hooks", "install", acme, "--sandbox")
	for _, tc := range []struct {
		call    map[string]any
		blocked bool
	}{
		{write("~/.claude/settings.json"), true},
		{write("~/.claude/shell-snapshots/a.sh"), true},
		{write("~/.local/share/sitedesk-account/sitedesk-account"), true},
		{write("specialists/link/hooks.json"), true},
		{run("chmod 0 " + c.path("home/.codex/hooks.json")), true},
		{run("chmod -R a-r " + c.path("home")), true},
		{write("~/notes.txt"), true},
		{run("echo x >> ~/.bashrc"), false}, // the shell has a home of its own
		{run("cat ~/.codex/hooks.json > /var/tmp/x; chmod -R u+w output"), false},
	} {
		if got := c.hook(acme, tc.call); (got.code == 2) != tc.blocked || strings.Contains(got.stderr, "reason=read-only") != tc.blocked {
			t.Errorf("%v: %v", tc.call, got)
		}
	}
}

// Root, who asks, can read what the agents' user cannot.
func TestStatusSeesModesAsTheOwnerDoes(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("not root")
	}
	c := newConfined(t, "/var/tmp", tenantID)
	c.ok("hooks", "install", acme, "--sandbox", "--no-isolation")
	const settings = ".claude/settings.json"
	c.works(acme, "chmod 0 "+settings)
	if got := capture(t, c.tool(acme, "run", "--", "/no/such/claude")); got.code != 2 || !strings.Contains(got.stderr, settings+": cannot read it") {
		t.Errorf("run gave %v", got)
	}
	for _, name := range []string{settings, shellFile} {
		c.works(acme, "chmod 100 "+name)
		if got := c.sandboxState(acme, "claude"); strings.HasPrefix(got, "enforced") {
			t.Errorf("%s cannot be read, and the sandbox is %s", name, got)
		}
		c.ok("reconcile", acme)
		c.expectState(acme, "claude", "enforced")
		c.works(acme, "cat "+name)
	}
	for _, tc := range []struct {
		name  string
		owner int
		mode  os.FileMode
		state string
	}{
		{settings, tenantID, 0o600, "enforced"},
		{settings, 0, 0o640, "the account's owner cannot read it"},
		{".claude", tenantID, 0o600, "the account's owner cannot enter it"},
		{"SCHEMA.md", tenantID, 0o044, "no command runs"},
	} {
		name := c.path(acme, tc.name)
		must(t, errors.Join(os.Chown(name, tc.owner, tc.owner), os.Chmod(name, tc.mode)))
		c.expectState(acme, "claude", tc.state)
		if strings.Contains(tc.state, "owner") {
			c.expect(3, "reconcile", acme, "--fail-on", "guard-unregistered")
		}
		must(t, os.Chmod(name, 0o755))
	}
}

// sandboxState is the state that hooks status gives, and its detail.
func (c *confined) sandboxState(where, harness string) string {
	c.t.Helper()
	var report struct {
		Sandbox []struct{ State, Detail string }
	}
	must(c.t, json.Unmarshal([]byte(c.ok("hooks", "status", where, "--harness", harness, "--json").stdout), &report))
	return strings.TrimSuffix(report.Sandbox[0].State+": "+report.Sandbox[0].Detail, ": ")
}

func (c *confined) expectState(where, harness, want string) {
	c.t.Helper()
	if got := c.sandboxState(where, harness); !strings.Contains(got, want) || want == "enforced" && !strings.HasPrefix(got, want) {
		c.t.Errorf("%s under %s: want %q, got %q", where, harness, want, got)
	}
}

// shell runs a command through one of the scripts that harnesses take for bash.
func (c *confined) shell(script, dir, command string) outcome {
	c.t.Helper()
	cmd := exec.Command(c.path(script), "-c", command)
	cmd.Dir, cmd.Env = c.path(dir), c.tool(dir).Env
	return capture(c.t, cmd)
}

func TestSandboxSwitch(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	c.swap(acme+"/.claude/settings.json", "{", "{\r\n  \"env\": {\"TZ\": \"UTC\", \"CLAUDE_CODE_SHELL\": \"/bin/zsh\"},")
	c.ok("reconcile", "--all", "root")
	before := c.read(acme, ".claude/settings.json")
	c.expectState(acme, "claude", "off")
	if tables := c.ok("hooks", "status", acme).stdout + c.ok("status", "--all", "root").stdout; strings.Contains(strings.ToLower(tables), "sandbox") {
		t.Errorf("a table names a sandbox that is off:\n%s", tables)
	}
	if tables := c.ok("hooks", "status", acme, "--wide").stdout + c.ok("status", "--all", "root", "--wide").stdout; !strings.Contains(tables, "sandbox\toff") || !strings.Contains(tables, "SANDBOX") {
		t.Errorf("--wide gives\n%s", tables)
	}
	c.expect(2, "hooks", "install", acme, "--sandbox", "--no-sandbox")
	c.untouched("root", func() { c.ok("hooks", "install", acme, "--sandbox", "--diff") })

	c.ok("hooks", "install", acme, "--sandbox")
	c.expectState(acme, "claude", "enforced")
	c.expectState(other, "claude", "off")
	if got := c.shell(acme+"/"+shellFile, "home", "touch "+c.path(acme, "output/x")+"; touch x"); got.code != 1 || !strings.Contains(got.stderr, "'x': Permission denied") || strings.Contains(got.stderr, "output") {
		t.Errorf("the shell did not confine: %v", got)
	}
	c.untouched(acme, func() {
		for _, args := range [][]string{{"hooks", "install", acme, "--sandbox"}, {"hooks", "install", acme}, {"provision", acme}, {"upgrade", "root"}, {"reconcile", acme}} {
			c.ok(args...)
		}
	})
	c.ok("hooks", "install", acme, "--no-sandbox")
	if _, err := os.Stat(c.path(acme, shellFile)); err == nil || c.read(acme, ".claude/settings.json") != before {
		t.Errorf("switching off left the shell, or\n%s", c.read(acme, ".claude/settings.json"))
	}
	c.ok("undo", acme)
	c.expectState(acme, "claude", "enforced")

	plain := c.read(other, ".claude/settings.json")
	c.ok("upgrade", "root", "--sandbox")
	if got := c.ok("provision", "root/new", "--sandbox"); strings.Contains(got.stderr, "[finding]") {
		t.Errorf("got %v", got)
	}
	if got := c.ok("status", "--all", "root").stdout; strings.Count(got, "\tenforced\n") != 4 {
		t.Errorf("want the sandbox in each account:\n%s", got)
	}
	c.ok("upgrade", "root", "--no-sandbox")
	c.expectState(other, "claude", "off")
	if c.read(other, ".claude/settings.json") != plain {
		t.Errorf("switching off left\n%s", c.read(other, ".claude/settings.json"))
	}
}

func TestReconcileRepairsTheSandbox(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	c.ok("hooks", "install", acme, "--sandbox", "--no-isolation")
	const settings = acme + "/.claude/settings.json"
	remove := func(name string) func() { return func() { must(t, os.Remove(c.path(name))) } }
	for _, tc := range []struct {
		damage func()
		state  string
		blocks bool
	}{
		{remove(acme + "/" + shellFile), "sitedesk-bash is missing", true},
		{func() { c.write(acme+"/"+shellFile, "#!/bin/sh\nexec bash \"$@\"\n") }, "was changed", true},
		{func() { c.swap(acme+"/"+shellFile, `"$@"`, `"$@" -x`) }, "was changed", true},
		{func() { must(t, os.Chmod(c.path(acme, shellFile), 0o644)) }, "is not executable", true},
		{func() { c.swap(settings, c.path(acme, shellFile), "/bin/bash") }, `overrides the sandbox's shell with "/bin/bash"`, true},
		{func() { c.swap(settings, "CLAUDE_CODE_SHELL", "OTHER") }, "does not set the sandbox's shell", true},
		{func() { c.swap(settings, `"*"`, `"Write|Edit|MultiEdit|NotebookEdit|Bash|Monitor"`) }, "those tools can read other accounts", false},
		{remove("root/.sitedesk/sitedesk-account"), "sitedesk-account is missing", false},
		{remove(acme + "/" + switchFile), "off", false},
		{remove(settings), "its hooks are not enforced", true},
	} {
		before := func() outcome {
			var file struct{ Env map[string]string }
			data, _ := os.ReadFile(c.path(settings))
			_ = json.Unmarshal(data, &file)
			c.env = []string{"CLAUDE_CODE_SHELL=" + file.Env["CLAUDE_CODE_SHELL"]}
			return c.hook(acme, toolUse("Bash", map[string]string{"command": "ls"}))
		}
		tc.damage()
		c.expectState(acme, "claude", tc.state)
		if got := before(); strings.Contains(got.stderr, "reason=unconfined") != tc.blocks {
			t.Errorf("%s: the hook gave %v", tc.state, got)
		}
		c.expect(3, "reconcile", acme, "--check")
		c.ok("reconcile", acme)
		c.expectState(acme, "claude", "enforced")
		if got := before(); got.code != 0 {
			t.Errorf("%s, repaired: the hook gave %v", tc.state, got)
		}
	}

	// A copy must not run under the rules of its original.
	const copied = "root/copy"
	must(t, os.CopyFS(c.path(copied), os.DirFS(c.path(acme))))
	if got := c.hook(copied, toolUse("Bash", map[string]string{"command": "ls"})); !strings.Contains(got.stderr, "is another account's") {
		t.Errorf("the hook gave %v", got)
	}
	c.ok("reconcile", copied)
	if got := c.shell(copied+"/"+shellFile, copied, "touch output/x && ! touch ../acme/output/x"); got.code != 0 {
		t.Errorf("the copy's shell gave %v", got)
	}

	// What the user keeps for themselves is reported, and stays.
	c.swap(acme+"/.claude/settings.local.json", "{\n  \"hooks\"", `{"env": {"CLAUDE_CODE_SHELL": "/bin/bash"}, "hooks"`)
	c.untouched(acme, func() { c.expect(3, "reconcile", acme, "--fail-on", "sandbox-blocked") })
	if got := c.ok("status", "--all", "root", "--json"); !strings.Contains(got.stdout, "settings.local.json:1: it overrides") {
		t.Errorf("got %v", got)
	}
}

func TestTheUsersShellFollowsEachAccountsSwitch(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	const settings, shell = "home/.pi/agent/settings.json", "home/.pi/agent/sitedesk-bash"
	const before = "{\n\t\"theme\": \"dark\",\n\t\"shellPath\": \"/bin/zsh\"\n}\n"
	c.write(settings, before)
	confines := func(dir string) bool { return c.shell(shell, dir, "touch x && rm x").code != 0 }

	c.ok("hooks", "install", acme, "--harness", "pi", "--sandbox")
	c.expectState(acme, "pi", "enforced")
	c.expectState(acme, "claude", "enforced")
	c.expectState(acme, "opencode", "not installed: run hooks install --harness opencode")
	c.expectState(other, "pi", "off")
	if !confines(acme) || confines(other) || confines("home") {
		t.Error("want only the one account confined")
	}
	c.ok("hooks", "install", acme, "--harness", "opencode,codex", "--trust")
	c.expectState(acme, "opencode", "enforced")
	c.expectState(acme, "codex", `enforced: when started with "sitedesk-account run -- codex"`)

	c.write("home/bin/codex", "#!/bin/sh\necho started\n")
	must(t, os.Chmod(c.path("home/bin/codex"), 0o755))
	for flags, code := range map[string]int{"exec": 0, "exec -s workspace-write": 2, "--yolo": 2, "-c sandbox_mode=read-only": 2, "-c model=x -- -s": 0} {
		if got := capture(t, c.tool(acme, append([]string{"run", "--", c.path("home/bin/codex")}, strings.Fields(flags)...)...)); got.code != code || (got.stdout != "") != (code == 0) {
			t.Errorf("codex %s: %v", flags, got)
		}
	}

	for i := range 500 {
		c.write("root/"+strings.Repeat("x", 200)+strconv.Itoa(i)+"/account.json", "{}")
	}
	// Only an isolated Codex need not be told of each sibling.
	if got := capture(t, c.tool(acme, "run", "--", c.path("home/bin/codex"))); got.code != 0 {
		t.Errorf("codex in a large root: %v", got)
	}
	c.ok("hooks", "install", acme, "--no-isolation")
	if got := capture(t, c.tool(acme, "run", "--", c.path("home/bin/codex"))); got.code != 1 || !strings.Contains(got.stderr, "too many") {
		t.Errorf("codex in a large root: %v", got)
	}

	schema := c.read(acme, "SCHEMA.md")
	must(t, os.Remove(c.path(acme, "SCHEMA.md")))
	if got := c.shell(shell, acme, "echo ran"); got.stdout != "" || !strings.Contains(got.stderr, "SCHEMA.md: it is missing") {
		t.Errorf("an account without its schema: %v", got)
	}
	c.expectState(acme, "pi", "no command runs")
	c.write(acme+"/SCHEMA.md", schema)

	c.ok("hooks", "install", "--home", "--harness", "pi", "--sandbox")
	c.expectState("--home", "pi", "enforced")
	c.expectState(other, "pi", "enforced")
	c.untouched("home", func() { c.ok("hooks", "install", "--home", "--harness", "pi") })
	if !confines(other) || confines("home") {
		t.Error("want every account confined, and no other place")
	}
	c.ok("hooks", "install", "--home", "--harness", "pi", "--no-sandbox")
	if _, err := os.Stat(c.path(shell)); err == nil || c.read(settings) != before {
		t.Errorf("switching off left the shell, or\n%s", c.read(settings))
	}
	c.expectState(other, "pi", "off")
	c.expectState(acme, "pi", "so every command is blocked")
}

// A confined command can still change modes.
func TestHidingTheSwitchDoesNotEndTheSandbox(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", tenantID)
	if got := capture(t, c.tool(acme, "hooks", "install", ".", "--harness", "opencode", "--sandbox")); got.code != 0 {
		t.Fatal(got)
	}
	for _, dir := range []string{acme + "/.claude", acme} {
		must(t, os.Chmod(c.path(dir), 0))
		cmd := c.tool("home", "-c", "touch x")
		cmd.Path, cmd.Env = c.path("home/.config/opencode/sitedesk-bash"), append(cmd.Env, "SITEDESK_SESSION_DIR="+c.path(acme))
		if got := capture(t, cmd); !strings.Contains(got.stderr, "ermission") || got.code == 0 {
			t.Errorf("with %s closed: %v", dir, got)
		}
		must(t, os.Chmod(c.path(dir), 0o755))
	}
}
