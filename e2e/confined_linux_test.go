package e2e

import (
	"bufio"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	landlock "github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// The accounts of a confined scene.
const (
	acme  = "root/acme"  // a client
	other = "root/other" // another
	house = "root/house"
)

// confined is a root of provisioned accounts, and the user who runs commands in the kernel's sandbox there.
type confined struct {
	*sandbox
	user uint32
	env  []string
}

// newConfined makes the scene in a new folder below parent.
func newConfined(t *testing.T, parent string, user uint32) *confined {
	t.Helper()
	needLandlock(t)
	dir, err := os.MkdirTemp(parent, "sitedesk-e2e-")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(dir)) })
	must(t, os.Chmod(dir, 0o755))
	c := &confined{sandbox: &sandbox{t, dir}, user: user}
	c.write("home/.keep", "")
	c.ok("provision", acme, "--no-sandbox")
	c.ok("provision", other, "--no-sandbox")
	c.ok("provision", house, "--role", "house")
	c.swap(acme+"/SCHEMA.md", "```max-depth", "```declared-files\nbindings.json\twhatsapp\n```\n\n```max-depth")
	for _, name := range []string{acme + "/bindings.json", acme + "/AGENTS.md", other + "/secrets/key", other + "/output/report.txt"} {
		c.write(name, "old\n")
	}
	if user != 0 {
		c.giveToTenant(".")
	}
	return c
}

// confinedAsEither runs a test as root and as an ordinary user.
func confinedAsEither(t *testing.T, test func(*testing.T, *confined)) {
	for who, id := range map[string]uint32{"root": 0, "owner": tenantID} {
		t.Run(who, func(t *testing.T) {
			t.Parallel()
			if id == 0 && os.Geteuid() != 0 {
				t.Skip("not root")
			}
			test(t, newConfined(t, "/var/tmp", id))
		})
	}
}

// tool is the binary, run by the scene's user in an account. The system's own
// programs come first, since an ordinary user may not reach those in root's home.
func (c *confined) tool(account string, args ...string) *exec.Cmd {
	cmd := c.as(c.user, args...)
	cmd.Dir = c.path(account)
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(binary)+":/usr/bin:/bin:"+os.Getenv("PATH"))
	cmd.Env = append(cmd.Env, c.env...)
	return cmd
}

func (c *confined) bash(account, script string) outcome {
	c.t.Helper()
	return capture(c.t, c.tool(account, "sandbox", "run", "--", "bash", "-c", script))
}

// works expects each command of a script to succeed, and returns the output.
func (c *confined) works(account, script string) string {
	c.t.Helper()
	got := c.bash(account, "set -euo pipefail; "+script)
	if got.code != 0 {
		c.t.Errorf("%s\n%v", script, got)
	}
	return got.stdout
}

// refused expects the kernel to stop a script.
func (c *confined) refused(account, script string) {
	c.t.Helper()
	got := c.bash(account, script)
	if said := strings.ToLower(got.stderr); got.code == 0 || !strings.Contains(said, "permission denied") && !strings.Contains(said, "cross-device") {
		c.t.Errorf("want a denial of %s\n%v", script, got)
	}
}

// writers are ways to write the file $T. Each leaves its own files in $W.
var writers = map[string]string{
	"python":  `python3 -S -c 'import os; open(os.environ["T"], "w").write("new")'`,
	"node":    `node -e 'fs.writeFileSync(process.env.T, "new")'`,
	"git":     `git init -q "$W" && echo new > "$W/${T##*/}" && git -C "$W" add . && git -C "$W" checkout-index -f -a --prefix="${T%/*}/"`,
	"tar":     `echo new > "$W/${T##*/}" && tar -cC "$W" "${T##*/}" | tar -x --overwrite -C "${T%/*}"`,
	"rsync":   `echo new > "$W/new" && rsync -I "$W/new" "$T"`,
	"find":    `if [ -e "$T" ]; then find "$T" -delete; else find "$W" -fprint "$T"; fi`,
	"script":  `echo 'echo new > "$T"' > "$W/run.sh" && sh "$W/run.sh"`,
	"link":    `if [ -e "$T" ]; then ln "$T" "$W/name" && echo new > "$W/name"; else echo new > "$W/name" && ln "$W/name" "$T"; fi`,
	"symlink": `ln -s "$T" "$W/name" && echo new > "$W/name"`,
	"rename":  `echo new > "$W/new" && mv "$W/new" "$T"`,
	"shorten": `python3 -S -c 'import os; t = os.environ["T"]; os.truncate(t, 1) if os.path.exists(t) else os.mkdir(t)'`,
}

func TestConfinedWritersChangeNothingThatIsClosed(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"python3", "node", "git", "tar", "rsync"} {
		testenv.Program(t, program)
	}
	confinedAsEither(t, func(t *testing.T, c *confined) {
		c.works(acme, "true") // it makes the folders
		closed := func() tree {
			found := c.contents("root")
			for name := range found {
				if strings.HasPrefix(name, "acme/tmp/") || strings.HasPrefix(name, "acme/output/") {
					delete(found, name)
				}
			}
			return found
		}
		before := closed()
		for name, script := range writers {
			to := func(target string) string {
				return `export T="$PWD/` + target + `" W=$(mktemp -d -p "$PWD/tmp"); ` + script
			}
			// The same command works where the schema allows it.
			c.write(acme+"/output/open", "old\n")
			must(t, os.Chown(c.path(acme, "output/open"), ownerOf(t, c.path(acme)), -1))
			c.works(acme, to("output/open"))
			if now, _ := os.ReadFile(c.path(acme, "output/open")); string(now) == "old\n" {
				t.Errorf("%s does not write", name)
			}
			for _, target := range []string{"account.json", "bindings.json", "../other/output/report.txt", "../.sitedesk/sitedesk-account", "stray"} {
				c.refused(acme, to(target))
			}
		}
		c.refused(acme, "rm -r .claude")
		c.refused(acme, "git -c user.name=a -c user.email=a@b commit --allow-empty -m x")
		c.refused(acme, "mv output renamed")
		c.refused(acme, "cat ../other/secrets/key")
		c.refused(acme, `touch "$SITEDESK_USER_HOME/x"`)
		if changed := before.differences(closed()); changed != "" {
			t.Error(changed)
		}
	})
}

func ownerOf(t *testing.T, name string) int {
	t.Helper()
	info, err := os.Stat(name)
	must(t, err)
	return int(info.Sys().(*syscall.Stat_t).Uid)
}

func TestConfinementOutlastsAReplacedSchema(t *testing.T) {
	t.Parallel()
	confinedAsEither(t, func(t *testing.T, c *confined) {
		c.swap(acme+"/account.json", "{", `{"buckets": [{"name": "tenders", "purpose": "bids"}],`)
		cmd := c.tool(acme, "sandbox", "run", "--", "bash", "-c", "echo started; read -r; echo x >> SCHEMA.md; rm SCHEMA.md; mkdir stray; echo ok > output/x")
		stdin, err := cmd.StdinPipe()
		must(t, err)
		stdout, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		_, err = bufio.NewReader(stdout).ReadString('\n')
		must(t, err)

		old, err := os.Stat(c.path(acme, "SCHEMA.md"))
		must(t, err)
		c.ok("reconcile", acme)
		replaced := c.read(acme, "SCHEMA.md")
		if now, _ := os.Stat(c.path(acme, "SCHEMA.md")); os.SameFile(old, now) {
			t.Fatal("reconcile did not replace the file")
		}
		must(t, stdin.Close())
		must(t, cmd.Wait())
		if _, err := os.Stat(c.path(acme, "stray")); err == nil || c.read(acme, "SCHEMA.md") != replaced || c.read(acme, "output/x") != "ok\n" {
			t.Error("the running command's rules changed with the file")
		}
		c.works(acme, "touch tenders/x")
	})
}

func TestOrdinaryWorkInTheSandbox(t *testing.T) {
	t.Parallel()
	for _, program := range []string{"git", "npm", "python3", "cc", "script"} {
		testenv.Program(t, program)
	}
	work := map[string]string{
		"git": `export GIT_AUTHOR_NAME=a GIT_AUTHOR_EMAIL=a@b GIT_COMMITTER_NAME=a GIT_COMMITTER_EMAIL=a@b
			git init -q projects/site; cd projects/site; echo a > a; git add a; git commit -qm a; git gc -q; git worktree add -q ../../tmp/tree
			git clone -q . ../../output/clone; git -C ../.. status --short > /dev/null; cat ../../output/clone/a > /dev/null; echo ok`,
		"npm": `mkdir -p projects/lib projects/app; cd projects/lib
			echo '{"name": "lib", "version": "1.0.0", "scripts": {"postinstall": "echo ok > built"}}' > package.json; npm pack --silent > /dev/null
			cd ../app; echo {} > package.json; npm install --silent --offline --no-audit --ignore-scripts=false ../lib/lib-1.0.0.tgz
			test -d ../../cache/npm/_cacache; cat node_modules/lib/built`,
		"venv": `python3 -m venv --without-pip projects/env; echo 'print("ok")' > "$(echo projects/env/lib/*/site-packages)/ours.py"
			projects/env/bin/python -c 'import ours, tempfile; tempfile.TemporaryFile()'`,
		"compiler":             `echo 'int puts(const char *); int main() { puts("ok"); }' > generated/a.c; cc -o generated/a generated/a.c; generated/a`,
		"here-documents":       "wc -c > /dev/null <<EOF\n$(seq 100000)\nEOF\ncat <<< ok",
		"process substitution": `diff <(echo a) <(echo a); echo ok > >(cat > tmp/p); wait $!; cat tmp/p`,
		"terminals":            `script -qec 'echo ok > /dev/tty; stty -a > /dev/null' /dev/null | tr -d '\r'`,
		"background jobs":      `mkfifo tmp/fifo; (echo ok > tmp/fifo) & sleep 9 & kill $!; cat tmp/fifo; wait`,
		"moves": `mkdir -p uploads/d/e; echo ok > uploads/d/e/f; python3 -S -c 'import os; os.rename("uploads/d", "documents/d")'
			ln documents/d/e/f output/f; t=$(mktemp); mv output/f "$t"; mv "$t" secrets/f; rm -r documents/d; cat secrets/f`,
		"files in place": `echo more >> AGENTS.md; echo ok > AGENTS.md; cat AGENTS.md`,
		"streams":        `(echo ok > /dev/stdout; : > /dev/stderr) 2>&1 | cat; head -c1 /dev/urandom > /dev/null`,
		"reading":        `cat SCHEMA.md .claude/settings.json /etc/passwd /proc/self/status > /dev/null; ../.sitedesk/sitedesk-account settings list > /dev/null; echo ok`,
	}
	// Under /tmp, the root has to be granted around.
	for parent, user := range map[string]uint32{"/var/tmp": 0, "/tmp": tenantID} {
		t.Run(strings.ReplaceAll(parent[1:], "/", "-"), func(t *testing.T) {
			t.Parallel()
			c := newConfined(t, parent, user)
			for name, script := range work {
				if got := c.works(acme, script); got != "ok\n" {
					t.Errorf("%s printed %q", name, got)
				}
			}
			if tmp := c.works(acme, `echo "${TMPDIR-}"`); tmp != c.path(acme, "tmp")+"\n" {
				t.Errorf("TMPDIR is %q", tmp)
			}
			if got := c.ok("status", acme, "--json"); strings.Contains(got.stdout, `"stray"`) {
				t.Errorf("the sandbox made a stray: %v", got)
			}
		})
	}
}

func TestSandboxRunPassesThrough(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	cmd := c.tool(acme, "sandbox", "run", "sh", "-c", `cat; echo "$1" >&2; exit 7`, "sh", "--json")
	cmd.Stdin = strings.NewReader("in")
	if got := capture(t, cmd); got != (outcome{7, "in", "--json\n"}) {
		t.Errorf("got %v", got)
	}
	for program, code := range map[string]int{"no-such-program": 127, "./SCHEMA.md": 126} {
		if got := capture(t, c.tool(acme, "sandbox", "run", "--", program)); got.code != code || !strings.Contains(got.stderr, "cannot start "+program) {
			t.Errorf("%s: %v", program, got)
		}
	}

	// A stream can be opened again by name, although its file is in a closed place.
	log, err := os.Create(c.path("home/log"))
	must(t, err)
	defer log.Close()
	cmd = c.tool(acme, "sandbox", "run", "--", "bash", "-c", "echo a > /dev/stdout && echo b >> /dev/fd/3")
	cmd.Stdout, cmd.ExtraFiles = log, []*os.File{log}
	must(t, cmd.Run())
	if c.read("home/log") != "a\nb\n" {
		t.Errorf("the stream holds %q", c.read("home/log"))
	}

	// Not read: dash puts off a trap whose signal comes just before it blocks there.
	const idle = `echo; for i in $(seq 300); do sleep 0.1; done`
	for _, tc := range []struct {
		script string
		signal syscall.Signal
		want   string
	}{
		{`trap 'exit 9' TERM; ` + idle, syscall.SIGTERM, "exit status 9"},
		{`trap 'exit 8' USR1; ` + idle, syscall.SIGUSR1, "exit status 8"},
		{`echo; exec sleep 30`, syscall.SIGINT, "signal: interrupt"},
		{`echo; exec sleep 30`, syscall.SIGHUP, "signal: hangup"},
		{`echo; exec sleep 30`, syscall.SIGKILL, "signal: killed"},
	} {
		cmd := c.tool(acme, "sandbox", "run", "--", "sh", "-c", tc.script)
		output, stdout, err := os.Pipe()
		must(t, err)
		cmd.Stdout = stdout
		must(t, cmd.Start())
		stdout.Close()
		lines := bufio.NewScanner(output)
		lines.Scan()
		must(t, cmd.Process.Signal(tc.signal))
		must(t, output.SetReadDeadline(time.Now().Add(20*time.Second)))
		lines.Scan()
		if lines.Err() != nil { // the pipe ends when the command has gone too
			t.Errorf("%v: the command is still running: %v", tc.signal, lines.Err())
		}
		if err := cmd.Wait(); err == nil || err.Error() != tc.want {
			t.Errorf("%v: want %s, got %v", tc.signal, tc.want, err)
		}
		output.Close()
	}
}

func TestSandboxMakesFoldersForTheOwner(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", tenantID)
	must(t, os.Remove(c.path(acme, "secrets")))
	c.swap(acme+"/SCHEMA.md", "\nlogs\n", "\nlogs\nNOTES\nv1.2/\nreadme.txt\n")
	c.untouched(acme, func() { c.ok("sandbox", "show", "--account", acme) })
	c.user = 0
	c.works(acme, "true")
	for name, mode := range map[string]os.FileMode{"output": 0o755, ".quarantine": 0o755, "v1.2": 0o755, "secrets": 0o700, "NOTES": 0, "readme.txt": 0} {
		info, err := os.Stat(c.path(acme, name))
		if mode == 0 && err == nil || mode != 0 && (err != nil || info.Mode() != os.ModeDir|mode || ownerOf(t, c.path(acme, name)) != ownerOf(t, c.path(acme))) {
			t.Errorf("%s: want mode %o and the account's owner, got %v, %v", name, mode, info, err)
		}
	}
}

func TestSettingsFromInsideTheSandbox(t *testing.T) {
	t.Parallel()
	confinedAsEither(t, func(t *testing.T, c *confined) {
		const set = "sitedesk-account settings set "
		c.write(acme+"/specialists/set.py", `import subprocess; subprocess.run("`+set+`replies.brief true".split(), check=True, cwd="/")`)
		if got := c.works(acme, set+"replies.tone warm --json | grep -c changed; python3 specialists/set.py; sitedesk-account settings get replies.tone"); got != "1\nreplies.brief is now true\nwarm\n" {
			t.Errorf("got %q", got)
		}
		c.untouched(other, func() {
			before := c.read(acme, ".claude/agent-settings.yml")
			for script, want := range map[string]outcome{
				set + "memory.personal_details true":                                                {code: 5, stderr: "--consent"},
				set + "spend.daily_cap 5":                                                           {code: 4, stderr: "a ceiling on money"},
				"sitedesk-account settings unset spend.daily_cap":                                   {code: 4, stderr: "a ceiling on money"},
				set + "replies.tone warm --account ../other":                                        {code: 4, stderr: "not this agent's account"},
				set + "replies.tone warm --file ../other/.claude/agent-settings.yml":                {code: 4, stderr: "not this agent's account"},
				"cd ../other; " + set + "replies.tone warm":                                         {code: 4, stderr: "not this agent's account"},
				"SITEDESK_SANDBOX_PARENT=${SITEDESK_SANDBOX_PARENT}x " + set + "a.b c":              {code: 1, stderr: "does not answer"},
				"echo 'spend: {daily_cap: 5}' > tmp/s.yml; cp tmp/s.yml .claude/agent-settings.yml": {code: 1, stderr: "ermission denied"},
			} {
				if got := c.bash(acme, script); got.code != want.code || !strings.Contains(got.stderr, want.stderr) {
					t.Errorf("%s: want exit %d and %q, got %v", script, want.code, want.stderr, got)
				}
			}
			if got := c.bash(house, set+"replies.tone warm --account ../other"); got.code != 4 {
				t.Errorf("the house changed a client's settings: %v", got)
			}
			if c.read(acme, ".claude/agent-settings.yml") != before {
				t.Error("a refused call wrote")
			}
		})
		got := c.works(acme, set+"memory.personal_details true --consent yes; sitedesk-account sandbox run -- sitedesk-account settings unset replies.tone > /dev/null; sitedesk-account settings get replies.tone")
		if got != "memory.personal_details is now true\nplain\n" {
			t.Errorf("got %q", got)
		}
	})
}

func TestSandboxRunsNothingWithoutItsRules(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	schema := c.read(acme, "SCHEMA.md")
	nothingRuns := func(cmd *exec.Cmd, code int, why string) {
		t.Helper()
		if got := capture(t, cmd); got.code != code || got.stdout != "" || !strings.Contains(got.stderr, why) {
			t.Errorf("want exit %d and %q, got %v", code, why, got)
		}
	}
	run := func() *exec.Cmd { return c.tool(".", "sandbox", "run", "--account", acme, "--", "echo", "ran") }
	c.write(acme+"/SCHEMA.md", "# Rules\n```allowed-top-level\noutput\n")
	nothingRuns(run(), 1, "acme/SCHEMA.md:2: ")
	must(t, os.Remove(c.path(acme, "SCHEMA.md")))
	nothingRuns(run(), 1, "acme/SCHEMA.md: it is missing")
	must(t, os.Symlink("gone", c.path(acme, "SCHEMA.md")))
	nothingRuns(run(), 1, "link to nothing")
	must(t, os.Remove(c.path(acme, "SCHEMA.md")))
	c.write(acme+"/SCHEMA.md", schema)
	nothingRuns(c.tool("home", "sandbox", "run", "--", "echo", "ran"), 2, "no account holds the working directory")

	// strace stands in for kernels that this machine does not have.
	strace := testenv.Program(t, "strace")
	under := func(answer string, args ...string) *exec.Cmd {
		cmd := c.tool(".", args...)
		cmd.Path, cmd.Args = strace, append([]string{strace, "-f", "-o", "/dev/null", "-e", "trace=/landlock", "-e", "inject=" + answer}, cmd.Args...)
		return cmd
	}
	nothingRuns(under("landlock_restrict_self:error=EPERM", run().Args[1:]...), 1, "the sandbox cannot be set up")
	c.untouched("root", func() {
		for answer, why := range map[string]string{"error=ENOSYS": "has no Landlock", "retval=2": "version 2, which cannot enforce truncation"} {
			for _, args := range [][]string{run().Args[1:], {"hooks", "install", acme, "--sandbox"}, {"provision", "root/new", "--sandbox"}, {"upgrade", "root", "--sandbox"}} {
				nothingRuns(under("landlock_create_ruleset:"+answer, args...), 1, why)
			}
		}
	})
	c.write("root/.sitedesk/access/acme/entry.json", "{")
	nothingRuns(run(), 1, "acme/entry.json: it is damaged")
}

func TestTheHouseWritesSiblingsByTheirSchemas(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	must(t, os.Mkdir(c.path("home/www"), 0o755))
	must(t, os.Symlink(c.path("home/www"), c.path(other, "public")))
	c.works(house, "cat ../other/secrets/key > ../other/output/copy")
	for _, name := range []string{"../other/SCHEMA.md", "../other/stray", "../acme/bindings.json", "../other/public/x", "../new", "../.sitedesk/x"} {
		c.refused(house, "echo x >> "+name)
	}

	for i := range landlock.MaxSiblings {
		c.write("root/more-"+strings.Repeat("x", i)+"/account.json", "{}")
	}
	c.refused(house, "touch ../other/output/x")
	if got := c.ok("sandbox", "show", "--account", house); !strings.Contains(got.stdout, "Siblings: read only, because there are more than") {
		t.Errorf("got %v", got)
	}
	c.write(house+"/SCHEMA.md", c.read(house, "SCHEMA.md")+"\n```agent-writable\n"+c.path(other)+"\tweekly reports\n```\n")
	c.works(house, "touch ../other/output/x")
	c.refused(house, "echo x >> ../other/SCHEMA.md")
}

func TestAgentWritableOpensOnlyWhatIsSafe(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	for _, name := range []string{"home/.claude/settings.json", "home/.pi/agent/extensions/x.js", "home/elsewhere/x", "home/.bashrc", "home/.local/x", "far/SCHEMA.md", acme + "/projects/x"} {
		c.write(name, "")
	}
	for name, target := range map[string]string{
		"home/to-sibling": c.path(other, "output"), "home/to-hooks": c.path(acme, ".claude"), acme + "/sites": c.path("home/www"),
		acme + "/public": ".git", acme + "/projects/chosen": c.path("home/elsewhere"),
	} {
		must(t, os.Symlink(target, c.path(name)))
	}
	must(t, os.Link(c.path(acme, "account.json"), c.path("home/hard.json")))
	rows := []string{
		".claude/agent-memory", "~/go/", c.path("home/data") + "/",
		"~", "/", c.dir, "..", ".claude", ".git/hooks", "~/.claude", "~/.pi/agent/extensions", "~/.bashrc", "~/.local", c.path("root/.sitedesk"),
		c.path(other), c.path(acme, "SCHEMA.md"), "~/to-sibling", "~/to-hooks", "~/hard.json", "projects/chosen", "~/.npm", c.path("far/output"),
	}
	c.write(acme+"/SCHEMA.md", c.read(acme, "SCHEMA.md")+"\n```agent-writable\n"+strings.Join(rows, "\tneeded\n")+"\tneeded\n```\n")

	c.works(acme, "touch .claude/agent-memory/x ~/go/x $SITEDESK_USER_HOME/data/x sites/x")
	for _, name := range []string{
		"~/x", "~/.claude/settings.json", "~/.pi/agent/extensions/x.js", "~/.bashrc", "~/elsewhere/x", "../x", "../.sitedesk/x", "../other/output/x",
		".claude/settings.json", ".git/config", "SCHEMA.md", "account.json",
	} {
		c.refused(acme, "HOME=$SITEDESK_USER_HOME; echo x >> "+name)
	}
	shown := capture(t, c.tool(acme, "sandbox", "show")).stdout
	if withheld := strings.Count(shown, "\nnone\t"); withheld != len(rows)-3+1 || !strings.Contains(shown, "go\tagent-writable: needed (SCHEMA.md:") {
		t.Errorf("want a reason for each row and for public, got %d in\n%s", withheld, shown)
	}
}

// The operator may keep a closed file elsewhere, behind a link.
func TestSandboxClosesWhatAClosedNameLeadsTo(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	c.relink(acme+"/SCHEMA.md", acme+"/documents/rules.md", false)
	c.relink(acme+"/.claude/settings.json", "shared/settings.json", true)
	c.refused(acme, "echo x >> SCHEMA.md")
	c.refused(acme, "echo x >> .claude/settings.json")
	c.works(acme, "touch output/x")
}

func TestSandboxOfAnAgentHome(t *testing.T) {
	t.Parallel()
	confinedAsEither(t, func(_ *testing.T, c *confined) {
		const home = "home/.mosaic/fleet/agents/ada"
		for _, name := range []string{home + "/SOUL.md", home + "/.ssh/config", home + "/drafts/a", home + "/../bob/work/a"} {
			c.write(name, "")
		}
		if c.user != 0 {
			c.giveToTenant("home")
		}
		// A launcher may also make it $HOME.
		for _, userHome := range []string{"home", home} {
			c.env = []string{"MOSAIC_AGENT_NAME=ada", "HOME=" + c.path(userHome)}
			c.works(home, `touch scratch/a work/a notes/a drafts/b; mkdir -p "$XDG_CACHE_HOME/tool"`)
			for _, name := range []string{"new", "SOUL.md", ".ssh/config", "../bob/work/a"} {
				c.refused(home, "echo x >> "+name)
			}
		}
		c.works(acme, "touch output/x ~/work/x")
	})
}

// One of the parent's threads is in the sandbox, and shares its memory with those that are not.
func TestADebuggerInTheSandboxReachesOnlyItsOwnCommands(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "strace")
	confinedAsEither(t, func(t *testing.T, c *confined) {
		c.works(acme, "strace -o /dev/null true")
		got := c.bash(acme, `for thread in /proc/$PPID/task/*; do timeout 2 strace -o /dev/null -p "${thread##*/}"; done; true`)
		if !strings.Contains(got.stderr, "Operation not permitted") || strings.Contains(got.stderr, "attached") {
			t.Errorf("got %v", got)
		}
	})
}
