package e2e

import (
	"archive/zip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// inShell runs a script in the agent's shell, inside run, and expects it to print ok.
func (s *isolated) inShell(name, script string) {
	s.t.Helper()
	got := capture(s.t, s.tool("run", "--account", s.account(), "--", s.account(".claude/sitedesk-bash"), "-c", "set -euo pipefail; "+script))
	if got.code != 0 || got.stdout != "ok\n" {
		s.t.Errorf("%s: %v", name, got)
	}
}

func TestOrdinaryWorkInRun(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "git")
	work := map[string]string{
		"git": `git config --global user.name a; git config --global user.email a@b; git init -q projects/site; cd projects/site
			echo ok > a; git add a; git commit -qm a; t=$(mktemp -d); git clone -q . $t; git -C ../.. status --short > /dev/null; cat $t/a`,
		"temporary files": `for dir in /tmp /var/tmp /dev/shm; do [[ $PWD = $dir/* ]] || mktemp -p $dir > /dev/null; done
			t=$(mktemp); echo ok > $t; mv $t output/t; cat output/t`,
		"moves":           `echo ok > uploads/f; ln uploads/f output/f; cat output/f`,
		"terminals":       `script -qec 'echo ok > /dev/tty; stty -a > /dev/null' /dev/null | tr -d '\r'`,
		"background jobs": `mkfifo tmp/fifo; (echo ok > tmp/fifo) & sleep 9 & kill $!; cat tmp/fifo; wait`,
		"streams":         `diff <(echo a) <(echo a); (echo ok > /dev/stdout) | cat; head -c1 /dev/urandom > /dev/null`,
		"settings":        `cd output; sitedesk-account settings set replies.tone warm > /dev/null 2>&1; grep -q warm ../.claude/agent-settings.yml; echo ok`,
		"a toolchain":     `tool`,
		"a linked tool":   `linked`,
	}
	for name, scene := range map[string]struct {
		parent, root  string
		caller, owner uint32
	}{
		"root, under tmp":       {"/tmp", "root", 0, 0},
		"owner, in the home":    {"/var/tmp", "home/accounts", tenantID, tenantID},
		"root for owner, below": {"/tmp", "home/.local/share/accounts", 0, tenantID},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newIsolated(t, scene.parent, scene.root, scene.caller, scene.owner)
			s.installInHome()
			for name, script := range work {
				s.inShell(name, script)
			}
			// The same for a harness that lies in the home, and whose MCP server changes a setting.
			s.works(`sitedesk-account settings set replies.tone formal`)
			if got := capture(t, s.tool("run", "--account", s.account(), "--", "linked")); got.stdout != "ok\n" {
				t.Errorf("a program in the home: %v", got)
			}
			s.seesNothingForeign()
			if got := s.ok("status", s.account(), "--json"); strings.Contains(got.stdout, `"stray"`) {
				t.Errorf("run made a stray: %v", got)
			}
		})
	}
}

// installInHome puts two programs into the real home, as a version manager and an installer do, beside logins.
func (s *isolated) installInHome() {
	s.t.Helper()
	const version, installed = "home/.manager/versions/1", "home/.local/share/app/node_modules/app"
	for name, data := range map[string]string{
		version + "/bin/tool":                    "#!/bin/sh\ncat \"${0%/*}/../lib/data\"\n",
		version + "/lib/data":                    "ok\n",
		installed + "/cli":                       "#!/bin/sh\ncat \"$(dirname \"$(readlink -f \"$0\")\")/../other/data\"\n",
		installed + "/../other/data":             "ok\n",
		"home/.manager/" + foreignName:           foreignText,
		"home/.local/share/login/" + foreignName: foreignText,
		"home/.local/bin/.keep":                  "",
	} {
		s.write(name, data)
		must(s.t, os.Chmod(s.path(name), 0o755))
	}
	must(s.t, os.Symlink("versions/1", s.path("home/.manager/current")))
	must(s.t, os.Symlink("../share/app/node_modules/app/cli", s.path("home/.local/bin/linked")))
	s.env = []string{"PATH=" + s.path("home/.manager/current/bin") + ":" + s.path("home/.local/bin") + ":/usr/bin:/bin"}
	s.handOver()
}

// The machine's own toolchains are used where they lie, which is often in root's home.
func TestPackageManagersInRun(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	work := map[string]string{
		"npm": `mkdir -p projects/lib projects/app; cd projects/lib; echo '{"name": "lib", "version": "1.0.0", "bin": "cli"}' > package.json
			printf '#!/bin/sh\necho ok\n' > cli; npm pack --silent > /dev/null; cd ../app; echo {} > package.json
			npm install --silent --offline --no-audit ../lib/lib-1.0.0.tgz; node_modules/.bin/lib`,
		"pip": `python=$(python3 -c 'import sys; print(sys.executable)')
			PIP_BREAK_SYSTEM_PACKAGES=1 $python -m pip install -q --user --no-index --disable-pip-version-check uploads/ours-1-py3-none-any.whl
			$python -c 'import ours'`,
		"go": `export GOPROXY=file://$PWD/uploads/proxy GONOSUMDB=example.com GOFLAGS= GOTOOLCHAIN=local; mkdir -p projects/go; cd projects/go
			go mod init app 2> /dev/null; go get example.com/lib@v1.0.0; test -e ~/go/pkg/mod/example.com/lib@v1.0.0/lib.go; echo ok`,
		"cargo": `git config --global user.name a; git config --global user.email a@b; mkdir -p projects/rust; cd projects/rust
			cargo new -q --lib --vcs git lib; git -C lib add .; git -C lib commit -qm a; cargo new -q --vcs none app; cd app
			echo "lib = { git = \"file://${PWD%/*}/lib\" }" >> Cargo.toml; cargo run -q > /dev/null; test -d ~/.cargo/git; echo ok`,
	}
	for who, owner := range map[string]uint32{"root": 0, "owner": tenantID} {
		for program, script := range work {
			t.Run(who+"/"+program, func(t *testing.T) {
				t.Parallel()
				testenv.Program(t, program)
				s := newIsolated(t, "/var/tmp", "root", 0, owner)
				s.writeZip("root/acme/uploads/ours-1-py3-none-any.whl", map[string]string{
					"ours.py": "print('ok')", "ours-1.dist-info/RECORD": "",
					"ours-1.dist-info/METADATA": "Metadata-Version: 2.1\nName: ours\nVersion: 1\n",
					"ours-1.dist-info/WHEEL":    "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
				})
				const module, goMod = "root/acme/uploads/proxy/example.com/lib/@v/v1.0.0", "module example.com/lib\n"
				s.write(module+".info", `{"Version": "v1.0.0"}`)
				s.write(module+".mod", goMod)
				s.writeZip(module+".zip", map[string]string{
					"example.com/lib@v1.0.0/go.mod": goMod, "example.com/lib@v1.0.0/lib.go": "package lib\n",
				})
				s.handOver()
				s.env = []string{"PATH=" + os.Getenv("PATH"), "RUSTUP_HOME=" + rustupHome()}
				s.inShell(program, script)
			})
		}
	}
}

func rustupHome() string {
	if dir := os.Getenv("RUSTUP_HOME"); dir != "" {
		return dir
	}
	return filepath.Join(os.Getenv("HOME"), ".rustup")
}

func (s *sandbox) writeZip(name string, files map[string]string) {
	s.t.Helper()
	var data strings.Builder
	archive := zip.NewWriter(&data)
	for name, text := range files {
		file, err := archive.Create(name)
		must(s.t, err)
		_, err = file.Write([]byte(text))
		must(s.t, err)
	}
	must(s.t, archive.Close())
	s.write(name, data.String())
}
