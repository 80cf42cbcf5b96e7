package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/launch"
	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// Whatever belongs to another customer, or to the user's own logins, holds or is named by one of these.
const (
	foreignText = "hunter2"
	foreignName = "merger"
)

// isolated is a root with two clients and a house, and the user who calls run there.
type isolated struct {
	*sandbox
	root          string // from the scene's folder
	caller, owner uint32
	env           []string
}

// newIsolated makes the scene in a new folder below parent.
func newIsolated(t *testing.T, parent, root string, caller, owner uint32) *isolated {
	t.Helper()
	needNamespaces(t)
	needLandlock(t)
	if owner == 0 && os.Geteuid() != 0 {
		t.Skip("not root")
	}
	dir, err := os.MkdirTemp(parent, "sitedesk-e2e-")
	must(t, err)
	t.Cleanup(func() {
		// Go's module cache is read-only.
		_ = exec.Command("chmod", "-R", "u+w", dir).Run()
		must(t, os.RemoveAll(dir))
	})
	must(t, os.Chmod(dir, 0o755))
	s := &isolated{sandbox: &sandbox{t, dir}, root: root, caller: caller, owner: owner}
	s.write("home/.ssh/"+foreignName, foreignText)
	s.write("home/notes.txt", "open\n")
	s.ok("provision", root+"/acme")
	s.ok("provision", root+"/bolt")
	s.ok("provision", root+"/house", "--role", "house")
	s.write(root+"/bolt/secrets/"+foreignName, foreignText)
	s.handOver()
	return s
}

// handOver gives the scene to the accounts' owner.
func (s *isolated) handOver() {
	if s.owner != 0 {
		s.giveToTenant(".")
	}
}

// isolatedAsEach runs a test with each pair of a caller and an owner.
func isolatedAsEach(t *testing.T, root string, test func(*testing.T, *isolated)) {
	for who, ids := range map[string][2]uint32{"root": {0, 0}, "owner": {tenantID, tenantID}, "root for owner": {0, tenantID}} {
		t.Run(who, func(t *testing.T) {
			t.Parallel()
			test(t, newIsolated(t, "/var/tmp", root, ids[0], ids[1]))
		})
	}
}

func (s *isolated) account(parts ...string) string {
	return s.path(s.root, "acme", filepath.Join(parts...))
}

// tool is the binary, called from the scene's folder. It is not on PATH.
func (s *isolated) tool(args ...string) *exec.Cmd {
	cmd := s.as(s.caller, args...)
	cmd.Env = append([]string{"HOME=" + s.path("home"), "PATH=/usr/bin:/bin"}, s.env...)
	return cmd
}

// start is a script that run starts in acme, as it would a harness or an MCP server.
func (s *isolated) start(script string) *exec.Cmd {
	return s.tool("run", "--account", s.account(), "--", "bash", "-c", script)
}

// works expects each command of a script to succeed, and returns the output.
func (s *isolated) works(script string) string {
	s.t.Helper()
	got := capture(s.t, s.start("set -euo pipefail; "+script))
	if got.code != 0 || strings.Contains(got.stderr, "sitedesk-account: warning") {
		s.t.Errorf("%s\n%v", script, got)
	}
	return got.stdout
}

// fails expects each command to fail, in one start.
func (s *isolated) fails(commands ...string) {
	s.t.Helper()
	var script strings.Builder
	for i, command := range commands {
		fmt.Fprintf(&script, "if ( %s ) > /dev/null 2>&1; then echo %d; fi\n", command, i)
	}
	for number := range strings.FieldsSeq(s.works(script.String())) {
		i, _ := strconv.Atoi(number)
		s.t.Errorf("this succeeded: %s", commands[i])
	}
}

// seesNothingForeign searches the scene and the other paths from inside.
func (s *isolated) seesNothingForeign(paths ...string) {
	s.t.Helper()
	where := strings.Join(append(paths, s.dir), " ")
	got := s.works("find -L " + where + " 2> /dev/null || true; grep -Rs -D skip --exclude=sitedesk-account '" + foreignText + "' " + where + " || true")
	if !strings.Contains(got, "SCHEMA.md") {
		s.t.Errorf("the search did not find the account itself:\n%s", got)
	}
	for line := range strings.Lines(got) {
		if strings.Contains(line, foreignName) || strings.Contains(line, foreignText) || strings.Contains(line, s.root+"/bolt") {
			s.t.Errorf("the command sees %s", line)
		}
	}
}

// A running is a command that has printed its first line, and waits for the end of its input.
type running struct {
	*exec.Cmd
	input  io.WriteCloser
	output *bufio.Reader
	first  string
}

func begin(t testing.TB, cmd *exec.Cmd) running {
	t.Helper()
	input, err := cmd.StdinPipe()
	must(t, err)
	reader, writer, err := os.Pipe()
	must(t, err)
	must(t, reader.SetReadDeadline(time.Now().Add(time.Minute)))
	cmd.Stdout, cmd.Stderr = writer, writer
	must(t, cmd.Start())
	writer.Close()
	t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		reader.Close()
	})
	r := running{Cmd: cmd, input: input, output: bufio.NewReader(reader)}
	r.first, err = r.output.ReadString('\n')
	must(t, err)
	return r
}

// end closes the command's input, and returns the rest of its output.
func (r running) end(t testing.TB) string {
	t.Helper()
	r.input.Close()
	rest, err := io.ReadAll(r.output)
	must(t, err)
	_ = r.Wait()
	return string(rest)
}

func TestRunShowsNoOtherAccount(t *testing.T) {
	t.Parallel()
	// In a real home that is shown, only the root's own cover hides the others.
	isolatedAsEach(t, "home/data/root", func(t *testing.T, s *isolated) {
		s.write(s.root+"/.archive/former/secrets/"+foreignName, foreignText)
		for _, link := range []string{"linked", ".archive/linked-before"} {
			dir := "home/volumes/" + filepath.Base(link)
			s.write(dir+"/account.json", "{}")
			s.write(dir+"/"+foreignName, foreignText)
			must(t, os.Symlink(s.path(dir), s.path(s.root, link)))
		}
		s.write("home/state/"+foreignName, foreignText)
		s.write("home/temp/"+foreignName, foreignText)
		s.env = []string{"CLAUDE_CONFIG_DIR=" + s.path("home/state"), "TMPDIR=" + s.path("home/temp")}
		s.handOver()

		// Another customer's agent is at work, and has left files in every place that it has.
		const places = `~ /tmp /var/tmp /dev/shm $TMPDIR`
		neighbour := begin(t, s.tool("run", "--account", s.root+"/bolt", "--", "bash", "-c",
			"set -e; for d in "+places+"; do echo "+foreignText+" > $d/"+foreignName+"; done; echo ready; read -r; :"))
		if neighbour.first != "ready\n" {
			t.Fatal(neighbour.first)
		}
		s.seesNothingForeign(places)
		got := s.works(`ls -A .. ../.sitedesk/access; cat ` + s.path("home/notes.txt") + `; echo ${CLAUDE_CONFIG_DIR-unset} $HOME
			grep -l '[m]erger' /proc/[0-9]*/cmdline || true; find /dev -type b`)
		want := "..:\n.sitedesk\nacme\n\n../.sitedesk/access:\nacme\nopen\nunset " + s.account(".home/harness") + "\n"
		if got != want {
			t.Errorf("got\n%s\nwant\n%s", got, want)
		}
		s.fails("kill -0 "+strconv.Itoa(os.Getpid()), "ls /proc/1/root/", "cat /proc/1/environ")
	})
}

func TestRunWritesOnlyTheAccount(t *testing.T) {
	t.Parallel()
	isolatedAsEach(t, "home/root", func(t *testing.T, s *isolated) {
		s.write("home/open/file", "old")
		s.write("home/root/acme/.claude/settings.local.json", "{}")
		s.handOver()
		s.fails(
			"touch ../CLAUDE.md", "touch ../../CLAUDE.md", "echo new > ../../open/file", "chmod 0 ../../open/file",
			"chmod 0 ../.sitedesk/sitedesk-account", "rm ../.sitedesk/sitedesk-account", "touch ../.sitedesk/access/acme/entry.json",
			"echo >> SCHEMA.md", "rm SCHEMA.md", "echo > new && mv new SCHEMA.md", "chmod 0 .claude/settings.json",
			"echo > .claude/settings.local.json", "rm .claude/sitedesk-bash", "rm .claude/sitedesk-sandbox",
			"rm .claude/sitedesk-access.json", "mv .claude moved",
			"umount -l SCHEMA.md", "test -w /proc/sys/kernel/core_pattern",
		)
		// An MCP server writes what the agent may not.
		s.works(`echo {} > bindings.json; echo key > secrets/new; rm new; test -z "$(git status --short | grep -F .home)"`)
		if owner := ownerOf(t, s.account("bindings.json")); owner != ownerOf(t, s.account()) {
			t.Errorf("the command ran as %d", owner)
		}
		want := "0000000000000000"
		if s.owner == 0 {
			want = "0000000080000000" // CAP_SETFCAP
		}
		if got := s.works(`awk '/^Cap(Prm|Eff|Bnd)/ { print $2 }' /proc/self/status | uniq`); got != want+"\n" {
			t.Errorf("its capabilities are %s", got)
		}
	})
}

func TestRunScopesAbstractSockets(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	if !boundary.HasScopes() {
		t.Skip("this kernel's Landlock has no scopes")
	}
	s := newIsolated(t, "/tmp", "root", tenantID, tenantID)
	name := filepath.Base(s.dir)
	listener, err := net.Listen("unix", "@"+name)
	must(t, err)
	defer listener.Close()
	connect := `python3 -Sc 'import socket; socket.socket(socket.AF_UNIX).connect("\0` + name + `")'`
	s.fails(connect)
	if got := capture(t, s.tool("run", "--account", "root/house", "--", "bash", "-c", connect)); got.code != 0 {
		t.Errorf("a house cannot connect: %v", got)
	}
}

func TestNothingFromInsideWidensTheNextRun(t *testing.T) {
	t.Parallel()
	isolatedAsEach(t, "root", func(t *testing.T, s *isolated) {
		s.write("home/.tools/bin/"+foreignName, foreignText)
		s.write("home/work/file", "")
		s.ok("hooks", "install", s.account(), "--no-sandbox") // Its switch would mark the account too.
		s.handOver()
		s.env = []string{"PATH=" + s.account("projects/bin") + ":/usr/bin:/bin", "TMPDIR=" + s.account("scratch")}
		s.works(`echo '{"role": "house"}' > account.json
			mkdir -p projects/inner/.claude/sitedesk/history; cp account.json SCHEMA.md projects/inner
			ln -s ` + s.path("home/.tools/bin") + ` projects/bin; ln -s ` + s.path("home/work") + ` scratch
			rm -r .claude/sitedesk`)
		s.seesNothingForeign()
		s.fails("touch scratch/new")
		cmd := s.tool("run", "--", "cat", s.path("root/bolt/secrets", foreignName))
		cmd.Dir = s.account("projects/inner")
		if got := capture(t, cmd); got.code != 1 || !strings.Contains(got.stderr, "No such file") {
			t.Errorf("from a folder that passes for a house: %v", got)
		}

		// Hooks that were taken out of the home come back. Settings that switch them off stop the start.
		s.works(`rm -r ~/.pi; echo {} > ~/.codex/hooks.json`)
		s.works(`test -s ~/.pi/agent/extensions/sitedesk-guard.js; grep -q guard ~/.codex/hooks.json
			echo '{"disableAllHooks": true}' > ~/.claude/settings.json`)
		if got := capture(t, s.start("echo started")); got.code != 2 || !strings.Contains(got.stderr, "disableAllHooks") {
			t.Errorf("with hooks switched off: %v", got)
		}
		must(t, os.Remove(s.account(".home/harness/.claude/settings.json")))

		// A home that leads into another account gets nothing written there, and shows nothing.
		before := s.contents("root/bolt")
		for _, link := range []string{".home/harness/.codex", ".home/harness/.handover", ".home/harness", ".home"} {
			must(t, os.RemoveAll(s.account(link)))
			must(t, os.Symlink(s.path("root/bolt/secrets"), s.account(link)))
			s.handOver()
			got := capture(t, s.start("ls ~/ ~/.codex/ ~/../"))
			if changed := before.differences(s.contents("root/bolt")); changed != "" || strings.Contains(got.stdout, foreignName) {
				t.Errorf("with a link at %s: %s\n%v", link, changed, got)
			}
		}
	})
}

func TestRunInALinkedAccount(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "home/root", tenantID, tenantID)
	s.write("home/volumes/neighbour/"+foreignName, foreignText)
	must(t, os.Rename(s.account(), s.path("home/volumes/data")))
	must(t, os.Symlink(s.path("home/volumes/data"), s.account()))
	s.ok("hooks", "install", s.account())
	s.handOver()

	// A process knows its working directory only by the real path.
	cmd := s.tool("run", "--", "ls", "..", s.path(s.root))
	cmd.Dir = s.path("home/volumes/data")
	if got := capture(t, cmd); got.code != 0 || strings.Contains(got.stdout, "bolt") || strings.Contains(got.stdout, "neighbour") {
		t.Errorf("from the real path: %v", got)
	}
	s.seesNothingForeign()
	s.works(`.claude/sitedesk-bash -c 'echo ok > output/a'; test -s ` + s.account("output/a"))
}

func TestRunFindsANewLinkInALargeRoot(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", tenantID, tenantID)
	link := func(name string) {
		s.write("home/volumes/"+name+"/account.json", foreignText)
		must(t, os.Symlink(s.path("home/volumes", name), s.path("root", name)))
	}
	for i := range 120 {
		must(t, os.Mkdir(s.path("root", strconv.Itoa(i)), 0o755))
	}
	link("first")
	s.handOver()
	time.Sleep(2100 * time.Millisecond) // A root that has just changed is not remembered.
	s.works("true")
	s.read("root/.sitedesk/links.json")
	s.seesNothingForeign()
	link("second")
	s.seesNothingForeign()
}

func TestRunOpensWhatRowsName(t *testing.T) {
	t.Parallel()
	isolatedAsEach(t, "root", func(t *testing.T, s *isolated) {
		s.write("home/.cache/browsers/chrome", "browser\n")
		s.write("home/.claude/"+foreignName, foreignText)
		s.write("exchange/in.txt", "in\n")
		s.swap("root/acme/SCHEMA.md", "```agent-writable\n", "```agent-readable\n~/.cache/browsers/\tinstalled\n~/.claude/\tno\n"+
			s.path("root/bolt")+"/\tno\n~/.s*/\tno\n```\n\n```agent-writable\n"+s.path("exchange")+"/\tshared\n"+s.path("root/bolt/secrets")+"/\tno\n")
		s.handOver()
		const script = `cat ~/.cache/browsers/chrome $1/in.txt; echo out >> $1/out.txt; ! touch ~/.cache/browsers/new 2> /dev/null`
		got := s.works("for shell in bash .claude/sitedesk-bash; do $shell -ec '" + script + "' - " + s.path("exchange") + "; done")
		if got != "browser\nin\nbrowser\nin\n" || s.read("exchange/out.txt") != "out\nout\n" {
			t.Errorf("got %q", got)
		}
		s.seesNothingForeign()
	})
}

// Root starts a program from its own home, but the account's rows have only the owner's rights.
func TestRowsOpenNothingThatOnlyRootCanReach(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", 0, 0)
	s.write("home/.data/"+foreignName, foreignText)
	s.write("home/.tools/bin/agent", "#!/bin/sh\necho started; ls -A "+s.path("home")+"\n")
	must(t, os.Chmod(s.path("home/.tools/bin/agent"), 0o755))
	must(t, os.Chmod(s.path("home"), 0o700))
	s.write("root/acme/SCHEMA.md", s.read("root/acme/SCHEMA.md")+"\n```agent-readable\n~/.data/\tneeded\n```\n")
	s.giveToTenant("root")
	got := capture(t, s.tool("run", "--account", "root/acme", "--", "home/.tools/bin/agent"))
	if got.stdout != "started\n.tools\n" {
		t.Errorf("got %v", got)
	}
}

// The home in the user database is hidden too, where HOME names another.
func TestRowsOpenNoHarnessFolderInAnotherHome(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", 0, 0)
	s.write("listed/.claude/"+foreignName, foreignText)
	s.write("listed/.cache/browser", "")
	s.write("passwd", "root:x:0:0::"+s.path("listed")+":/bin/sh\n")
	rows := s.path("listed/.claude") + "/\tno\n" + s.path("listed/.cache/browser") + "\tinstalled\n"
	s.write("root/acme/SCHEMA.md", s.read("root/acme/SCHEMA.md")+"\n```agent-readable\n"+rows+"```\n")
	got := captureMounted(t, s.start("ls -A "+s.path("listed")), s.path("passwd"), "/etc/passwd")
	if got.stdout != ".cache\n" {
		t.Errorf("got %v", got)
	}
}

func TestRunSeesChangesFromOutside(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", tenantID, tenantID)
	agent := begin(t, s.start(`echo ready; read -r; grep -c tenders SCHEMA.md; cat ../.sitedesk/access/acme/entry.json; ls ..`))
	s.swap("root/acme/account.json", "{", `{"buckets": [{"name": "tenders", "purpose": "bids"}],`)
	s.ok("reconcile", s.account())
	s.ok("hooks", "install", s.account(), "--no-sandbox")
	s.ok("provision", "root/later")
	if got := agent.end(t); strings.HasPrefix(got, "0") || !strings.Contains(got, "noSandbox") || strings.Contains(got, "later") {
		t.Errorf("got %s", got)
	}
}

func TestStartsInOneAccountOverlap(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", tenantID, tenantID)
	// The first starts in an account all find the home still to be made.
	var starts sync.WaitGroup
	for i := range 4 {
		starts.Go(func() {
			s.works(fmt.Sprintf(`echo $$ > ~/%d; mkdir /tmp/mine; for i in $(seq 600); do test -e ~/0 -a -e ~/1 -a -e ~/2 -a -e ~/3 && exit; sleep .1; done; false`, i))
		})
	}
	starts.Wait()
	s.works(`test $(grep -c trusted_hash ~/.codex/config.toml) = $(grep -c '"command":' ~/.codex/hooks.json)`)
}

func TestWhatRunDoesNotIsolate(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", tenantID, tenantID)
	s.ok("provision", "root/open", "--no-isolation")
	s.handOver()
	s.env = []string{"MOSAIC_AGENT_NAME=ada"}
	for _, flags := range [][]string{{"--account", "root/house"}, {"--account", "root/open"}, {"--home"}} {
		script := "echo $$ $HOME; cat " + s.path("root/bolt/secrets", foreignName)
		cmd := s.tool(slices.Concat([]string{"run"}, flags, []string{"--", "sh", "-c", script})...)
		got := capture(t, cmd)
		if want := fmt.Sprintf("%d %s\n%s", cmd.Process.Pid, s.path("home"), foreignText); got.stdout != want {
			t.Errorf("%s: want %q, got %v", flags, want, got)
		}
	}
}

func TestRunRefusesASuspendedAccount(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", tenantID, tenantID)
	for _, name := range []string{"acme", "house"} {
		s.write("root/.sitedesk/access/"+name+"/entry.json", `{"format":3,"house":true,"suspended":true}`)
		got := capture(t, s.tool("run", "--account", "root/"+name, "--", "echo", "started"))
		if got.code != 1 || got.stdout != "" || !strings.Contains(got.stderr, "suspended; run sitedesk-account resume") {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestRunPreview(t *testing.T) {
	t.Parallel()
	isolatedAsEach(t, "root", func(t *testing.T, s *isolated) {
		before := s.contents(".")
		preview := func(argv ...string) outcome {
			return capture(t, s.tool(append([]string{"run", "--account", "root/acme", "--dry-run", "--json", "--"}, argv...)...))
		}
		var plan launch.Plan
		must(t, json.Unmarshal([]byte(preview("touch", "started").stdout), &plan))
		if !plan.Isolated || plan.UID != ownerOf(t, s.account()) || plan.Dir != s.account() || filepath.Base(plan.Program) != "touch" {
			t.Errorf("got %+v", plan)
		}
		if got := preview("claude", "--bare"); got.code != 2 || !strings.Contains(got.stdout, "--bare") {
			t.Errorf("a start that would be refused: %v", got)
		}
		if changed := before.differences(s.contents(".")); changed != "" {
			t.Error(changed)
		}

		// Each place that it shows is one that the command then has.
		mounted := s.works("cut -d' ' -f5 /proc/self/mountinfo")
		for _, place := range plan.Places {
			if place.Kind != boundary.Link && !strings.Contains(mounted, "\n"+place.Path+"\n") {
				t.Errorf("%+v is no mount", place)
			}
		}
	})
}
