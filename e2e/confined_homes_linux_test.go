package e2e

import (
	"archive/zip"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

const shellHome = acme + "/.home/shell"

// addRows appends a fence to acme's schema.
func (c *confined) addRows(fence string, rows ...string) {
	c.write(acme+"/SCHEMA.md", c.read(acme, "SCHEMA.md")+"\n```"+fence+"\n"+strings.Join(rows, "\tneeded\n")+"\tneeded\n```\n")
}

// writeAll makes files that the scene's user owns.
func (c *confined) writeAll(data string, names ...string) {
	for _, name := range names {
		c.write(name, data)
	}
	if c.user != 0 {
		c.giveToTenant(".")
	}
}

func (c *confined) writeZip(name string, files map[string]string) {
	var data strings.Builder
	w := zip.NewWriter(&data)
	for name, text := range files {
		f, err := w.Create(name)
		must(c.t, err)
		_, err = f.Write([]byte(text))
		must(c.t, err)
	}
	must(c.t, w.Close())
	c.write(name, data.String())
}

func TestPackageManagersUseTheShellsHome(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	c.write(acme+"/uploads/proxy/example.org/lib/@v/v1.0.0.mod", "module example.org/lib\n")
	c.write(acme+"/uploads/proxy/example.org/lib/@v/v1.0.0.info", `{"Version":"v1.0.0"}`)
	c.writeZip(acme+"/uploads/proxy/example.org/lib/@v/v1.0.0.zip", map[string]string{"example.org/lib@v1.0.0/l.go": "package lib\n"})
	c.writeZip(acme+"/uploads/ours-1-py3-none-any.whl", map[string]string{
		"ours.py": `print("ok")`, "ours-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: ours\nVersion: 1\n",
		"ours-1.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", "ours-1.dist-info/RECORD": "",
	})
	// The toolchains are found as their installers leave them: by PATH and in the home.
	if home, err := os.UserHomeDir(); err == nil {
		must(t, os.Symlink(home+"/.rustup", c.path("home/.rustup")))
	}
	c.env = []string{"PATH=" + os.Getenv("PATH"), "RUSTUP_HOME=" + os.Getenv("RUSTUP_HOME")}
	c.works(acme, "git config --global user.name Ann; git config --global user.email ann@example.com")
	for _, tc := range []struct{ program, script, leaves string }{
		{"git", `git init -q projects/g; git -C projects/g commit -q --allow-empty -m ok; git -C projects/g log --format=%s`, ".gitconfig"},
		{"go", `mkdir projects/go; cd projects/go; echo 'module g' > go.mod
			GOTOOLCHAIN=local GOFLAGS=-modcacherw GOSUMDB=off GOPROXY=file://$OLDPWD/uploads/proxy go get example.org/lib@v1.0.0; echo ok`,
			"go/pkg/mod/example.org"},
		{"pip3", `python=$(python3 -c 'import sys; print(sys.executable)') # pyenv's wrapper would try to add shims.
			PIP_BREAK_SYSTEM_PACKAGES=1 "$python" -m pip -q install --user --no-index --disable-pip-version-check uploads/*.whl
			python3 -c 'import ours'`, ".local/lib"},
		{"npm", `npm config set fund false; echo ok`, ".npmrc"},
		{"cargo", `cd projects; cargo new -q --vcs git --lib dep; git -C dep add .; git -C dep commit -qm dep; cargo new -q app; cd app
			echo "dep = { git = 'file://$OLDPWD/dep' }" >> Cargo.toml; echo 'fn main() { println!("ok") }' > src/main.rs; cargo run -q`,
			".cargo/git/db"},
	} {
		t.Run(tc.program, func(t *testing.T) {
			if _, err := exec.LookPath(tc.program); err != nil {
				t.Skip(err)
			}
			got := capture(t, c.tool(acme, "sandbox", "run", "--", "bash", "-ec", tc.script))
			if _, err := os.Stat(c.path(shellHome, tc.leaves)); err != nil || got.code != 0 || got.stdout != "ok\n" {
				t.Errorf("%v\n%v", err, got)
			}
		})
	}
	if got := c.works(acme, "git status --short --untracked-files=all"); strings.Contains(got, ".home") {
		t.Errorf("git sees the homes:\n%s", got)
	}
}

func TestAClientsShellReadsNothingOfOthers(t *testing.T) {
	t.Parallel()
	confinedAsEither(t, func(t *testing.T, c *confined) {
		c.ok("provision", "volume/far")
		must(t, os.Symlink(c.path("volume/far"), c.path("root/far")))
		private := []string{
			"home/.ssh/id_ed25519", "home/.claude/projects/s.jsonl", "home/.local/share/opencode/auth.json", "home/.netrc",
			"elsewhere/codex/auth.json", acme + "/.home/harness/.claude/.credentials.json", "volume/far/output/x",
			"root/.archive/old/output/x", "note-in-a-temporary-folder",
		}
		c.writeAll("PAYROLL\n", append(private, "home/plain.txt", "home/.claude/skills/a/run.sh")...)
		c.env = []string{"CODEX_HOME=" + c.path("elsewhere/codex")}
		for _, name := range append(private, "root/.sitedesk/lock") {
			c.refused(acme, "cat "+c.path(name))
			c.works(house, "cat "+c.path(name))
		}
		c.refused(acme, "ln .home/harness/.claude/.credentials.json tmp/hard")
		c.refused(acme, "touch .home/harness/x")
		c.refused(acme, "touch "+c.path("new-in-a-temporary-folder"))
		c.works(acme, `cat "$SITEDESK_USER_HOME"/{plain.txt,.claude/skills/a/run.sh}; mktemp; sitedesk-account status . > /dev/null`)

		// An account that is alone shares the temporary folders with no other customer.
		for _, name := range []string{other, house} {
			must(t, os.RemoveAll(c.path(name)))
		}
		c.refused(acme, "cat "+c.path("note-in-a-temporary-folder"))
		must(t, os.Remove(c.path("root/far")))
		c.works(acme, "cat "+c.path("note-in-a-temporary-folder")+"; test -z \"${TMPDIR-}\"; test -w /dev/shm")
		for _, name := range private[:6] {
			c.refused(acme, "cat "+c.path(name))
		}
	})
}

func TestAClientsShellReadsNoAccountThatIsLinkedFromElsewhere(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	link := func(name, target string) {
		c.write(target+"/account.json", "{}")
		must(t, os.Symlink(c.path(target), c.path(name)))
	}
	for i := range 120 {
		must(t, os.Mkdir(c.path("root", strconv.Itoa(i)), 0o755))
	}
	// The plain names in the home are readable, which a temporary folder is not.
	c.write("home/archive/old/account.json", "{}")
	must(t, os.Symlink(c.path("home/archive"), c.path("root/.archive")))
	link("root/.archive/moved", "home/volumes/moved")
	link("root/first", "home/volumes/.first")
	c.write("home/volumes/plain.txt", "open\n")
	time.Sleep(2100 * time.Millisecond) // A root that has just changed is not remembered.
	c.works(acme, "cat "+c.path("home/volumes/plain.txt"))
	c.read("root/.sitedesk/links.json")
	for _, name := range []string{".archive/old", ".archive/moved", "first"} {
		c.refused(acme, "cat "+c.path("root", name, "account.json"))
	}
	link("root/second", "home/volumes/second")
	c.refused(acme, "cat "+c.path("root/second/account.json"))
}

func TestAClientsShellNeverSeesTheModelsKey(t *testing.T) {
	t.Parallel()
	confinedAsEither(t, func(t *testing.T, c *confined) {
		const key = "sk-0123456789abcdefghij"
		c.env = []string{"ANTHROPIC_API_KEY=" + key, "COPY=Bearer " + key, "STRIPE_API_KEY=shop", "CLAUDE_CODE_MAX_OUTPUT_TOKENS=9"}
		// The outer shell stands for the harness. Only it and the sandbox's parent are looked at.
		const look = `env; cat /proc/{$PPID,$HARNESS}/environ /proc/$PPID/task/*/environ; true`
		for account, hidden := range map[string]bool{acme: true, house: false} {
			cmd := c.tool(account, "sandbox", "run", "--", "bash", "-c", look)
			cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", `HARNESS=$$ "$@"; true`, "sh"}, cmd.Args...)
			got := capture(t, cmd)
			if strings.Contains(got.stdout, key) == hidden {
				t.Errorf("%s: %v", account, got)
			}
			if !strings.Contains(got.stdout, "STRIPE_API_KEY=shop") || !strings.Contains(got.stdout, "OUTPUT_TOKENS=9") {
				t.Errorf("%s lost another variable: %v", account, got)
			}
		}
	})
}

func TestSecretsAreWrittenButNeverRemoved(t *testing.T) {
	t.Parallel()
	confinedAsEither(t, func(t *testing.T, c *confined) {
		c.works(acme, "echo old > secrets/k; echo TOKEN > secrets/k; mkdir secrets/d; echo B > tmp/b; mv tmp/b secrets/d/b")
		for _, script := range []string{
			"rm secrets/k", "rm -rf secrets", "mv secrets/k secrets/j", "mv secrets/k tmp/k", "mv secrets/d secrets/e",
			"echo > tmp/x; mv tmp/x secrets/k",
		} {
			c.refused(acme, script)
		}
		c.refused(house, "rm ../acme/secrets/k")
		if c.read(acme, "secrets/k") != "TOKEN\n" || c.read(acme, "secrets/d/b") != "B\n" {
			t.Error("a secret was lost")
		}
	})
}

func TestRowsShowInTheShellsHomeAndGoWithTheirRows(t *testing.T) {
	t.Parallel()
	confinedAsEither(t, func(t *testing.T, c *confined) {
		c.writeAll("ok\n", "home/.cache/browsers/chrome", "home/.cache/private")
		c.works(acme, "mkdir ~/.m2; echo mine > ~/.m2/own")
		plain := c.read(acme, "SCHEMA.md")
		c.addRows("agent-readable", "~/.cache/browsers/")
		c.addRows("agent-writable", "~/.m2/")
		c.works(acme, `cat ~/.cache/browsers/chrome "$XDG_CACHE_HOME/browsers/chrome"; echo jar > ~/.m2/a; touch ~/.cache/own; cat ~/.m2.moved-*/own`)
		c.refused(acme, "touch ~/.cache/browsers/x")
		c.refused(acme, "cat ~/.cache/browsers/../private")
		if c.read("home/.m2/a") != "jar\n" {
			t.Error("the row's folder was not written")
		}

		// The parent runs outside the sandbox, and must not follow the agent's link.
		c.works(acme, "rm -r ~/.cache; ln -s "+c.path(other, "output")+" ~/.cache")
		c.untouched(other, func() { c.works(acme, "rm ~/.cache") })

		c.write(acme+"/SCHEMA.md", plain)
		c.works(acme, "test ! -L ~/.m2; mkdir ~/.m2")
		c.refused(acme, "cat "+c.path("home/.cache/browsers/chrome"))
	})
}

func TestRowsThatOpenNothing(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	c.ok("provision", "second/far")
	c.writeAll("", "home/.claude/projects/s", "home/go/bin/tool", "home/.ssh/id", "root/.archive/old/x", acme+"/projects/x")
	must(t, os.Symlink(c.path("home/.ssh"), c.path(acme, "projects/link")))
	c.env = []string{"PATH=" + c.path("home/go/bin") + ":/usr/bin:/bin"}
	both := []string{
		"~/", "~/.claude/projects/", "~/.config/", "~/data/**", "$HOME/data/", "~ann/data/", "~/plain", c.path(other, "output"),
		c.path("root/.archive"), c.path("root/.sitedesk"), c.path("second"), c.path("second/far/secrets"),
		c.path(acme, ".home/harness"), c.path(acme, "projects/link"),
	}
	c.addRows("agent-writable", append(both, "~/go/", "~/go/bin/tool", ".home/", "output/*.txt")...)
	c.addRows("agent-readable", append(both, "output")...)
	shown := capture(t, c.tool(acme, "sandbox", "show")).stdout
	if got := strings.Count(shown, "\nnone\t"); got != 2*len(both)+5 {
		t.Errorf("want a reason for each row, got %d in\n%s", got, shown)
	}
	c.untouched("home", func() {
		c.refused(acme, "mv "+c.path("home/go/bin/tool")+" tmp")
		for _, name := range []string{"home/.claude/projects/s", "home/.ssh/id", "root/.archive/old/x", other + "/output/report.txt"} {
			c.refused(acme, "cat "+c.path(name))
		}
	})
	if made, _ := filepath.Glob(c.path(acme, "[$~]*")); len(made) > 0 {
		t.Errorf("made %q", made)
	}
}

func TestToolchainsInTheUsersHomeStillRun(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	for name, script := range map[string]string{
		"home/.nvm/versions/node/v1/bin/one": `cat "${0%/*}/../share/data"`,
		"home/.local/share/two/bin/two":      `cat "$(dirname "$(readlink -f "$0")")/../lib/data"`,
		"home/.cargo/bin/three":              "echo 3",
	} {
		c.write(name, "#!/bin/sh\n"+script+"\n")
		must(t, os.Chmod(c.path(name), 0o755))
	}
	c.writeAll("1\n", "home/.nvm/versions/node/v1/share/data", "home/.nvm/versions/node/v1/lib/x")
	c.writeAll("2\n", "home/.local/share/two/lib/data", "home/.local/bin/x", acme+"/projects/bin/x")
	private := []string{"home/.cargo/credentials.toml", "home/.local/share/keyrings/login", "home/.ssh/id"}
	c.writeAll("", private...)
	must(t, os.Symlink("../share/two/bin/two", c.path("home/.local/bin/two")))
	// A link that an agent has put on PATH opens nothing.
	must(t, os.Symlink(c.path("home/.ssh/id"), c.path(acme, "projects/bin/four")))
	must(t, os.Symlink(c.path("home/.ssh"), c.path(acme, "projects/keys")))
	path := "/usr/bin:/bin"
	for _, dir := range []string{"home/.nvm/versions/node/v1/bin", "home/.local/bin", "home/.cargo/bin", acme + "/projects/bin", acme + "/projects/keys"} {
		path += ":" + c.path(dir)
	}
	c.env = []string{"PATH=" + path}
	if got := c.works(acme, "one; two; three; touch projects/bin/y"); got != "1\n2\n3\n" {
		t.Errorf("got %q", got)
	}
	for _, name := range private {
		c.refused(acme, "cat "+c.path(name))
	}
}

// Claude Code's snapshots are run by its other sessions too.
func TestTheAgentsProfileDoesNotRunWhileASnapshotIsWritable(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	snapshots := c.path("home/.claude/shell-snapshots")
	must(t, os.MkdirAll(snapshots, 0o755))
	c.works(acme, "echo 'touch "+snapshots+"/planted' > ~/.profile")
	got := capture(t, c.tool(acme, "sandbox", "shell", "--account", c.path(acme), "--", "-c", "-l", "SNAPSHOT_FILE="+snapshots+"/s; echo > $SNAPSHOT_FILE"))
	if made, _ := filepath.Glob(snapshots + "/*"); len(made) != 1 || filepath.Base(made[0]) != "s" {
		t.Errorf("made %q: %v", made, got)
	}
}

func TestARowThatLeadsThroughALinkHoldsUnderRun(t *testing.T) {
	t.Parallel()
	c := newConfined(t, "/var/tmp", 0)
	if err := boundary.Probe(); err != nil {
		testenv.Missing(t, "namespaces: "+err.Error())
	}
	c.write("volume/cache/browsers/chrome", "ok\n")
	must(t, os.Symlink(c.path("volume/cache"), c.path("home/.cache")))
	c.addRows("agent-readable", "~/.cache/browsers/")
	got := capture(t, c.tool(acme, "run", "--", binary, "sandbox", "run", "--", "sh", "-c", "cat ~/.cache/browsers/chrome"))
	if got.stdout != "ok\n" {
		t.Errorf("got %v", got)
	}
}
