package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

// relink moves a file or folder, and leaves a link to it.
func (s *sandbox) relink(name, to string, absolute bool) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(s.path(to)), 0o755))
	must(s.t, os.Rename(s.path(name), s.path(to)))
	target, err := filepath.Rel(filepath.Dir(s.path(name)), s.path(to))
	must(s.t, err)
	if absolute {
		target = s.path(to)
	}
	must(s.t, os.Symlink(target, s.path(name)))
}

// as is the binary run by a user, if we are root and so can be another.
func (s *sandbox) as(id uint32, args ...string) *exec.Cmd {
	cmd := s.command(args...)
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: id, Gid: id}}
	}
	return cmd
}

// asEither runs a test as root and as the user that the accounts are given to.
func asEither(t *testing.T, test func(t *testing.T, s *sandbox, run func(args ...string) outcome)) {
	for who, id := range map[string]uint32{"root": 0, "owner": tenantID} {
		t.Run(who, func(t *testing.T) {
			if id == 0 && os.Geteuid() != 0 {
				t.Skip("not root")
			}
			s := memorySandbox(t)
			test(t, s, func(args ...string) outcome { return capture(t, s.as(id, args...)) })
		})
	}
}

// everyWriter is calls that between them write each managed file of the account with the stale line.
var everyWriter = [][]string{
	reconcileAll(),
	{"disable", staleLine, "bookkeeper"},
	{"enable", staleLine, "copywriter"},
	{"provision", staleLine, "--tier", "pro", "--overwrite", "--platform", "platform", "--guard-bin", "/bin/sh"},
	{"undo", staleLine},
}

var linkable = []string{"SCHEMA.md", "account.json", storePath, routingPath, "agents", "specialists", "specialists/agents-disabled", ".claude"}

func TestLinkInsideTheAccountStaysALink(t *testing.T) {
	t.Parallel()
	for i, name := range linkable {
		t.Run(name, func(t *testing.T) {
			asEither(t, func(t *testing.T, s *sandbox, run func(...string) outcome) {
				must(t, os.Mkdir(s.path(staleLine, ".claude"), 0o755))
				s.relink(staleLine+"/"+name, staleLine+"/documents/kept", i%2 == 0)
				s.giveToTenant(".")
				link := s.image(staleLine)[name]
				for _, args := range everyWriter {
					if got := run(args...); got.code != 0 || strings.Contains(got.stderr, "outcome=failed") {
						t.Fatalf("%q: %v", args, got)
					}
					if now := s.image(staleLine)[name]; now != link {
						t.Fatalf("after %q the link is %+v", args, now)
					}
				}
				if routing := s.read(staleLine, routingPath); strings.Contains(routing, "bookkeeper") || !strings.Contains(s.read(staleLine, "SCHEMA.md"), denyFence) {
					t.Errorf("the work was not done:\n%s", routing)
				}
			})
		})
	}
}

func TestNothingIsWrittenThroughALinkThatLeaves(t *testing.T) {
	t.Parallel()
	for _, place := range []struct {
		folder string
		names  []string
	}{
		{"outside", linkable},
		{noFence + "/documents", linkable[2:4]},
		{staleLine + "/secrets", linkable[3:7]},
	} {
		for i, name := range place.names {
			t.Run(filepath.Base(place.folder)+"/"+name, func(t *testing.T) {
				asEither(t, func(t *testing.T, s *sandbox, run func(...string) outcome) {
					must(t, os.Mkdir(s.path(staleLine, ".claude"), 0o755))
					s.relink(staleLine+"/"+name, place.folder+"/kept", i%2 == 0)
					must(t, os.Chmod(s.path(place.folder), 0o700)) // or the job would close secrets/
					s.giveToTenant(".")
					var log strings.Builder
					s.untouched(place.folder, func() {
						for _, args := range everyWriter {
							log.WriteString(run(args...).stderr)
						}
					})
					if !strings.Contains(log.String(), staleLine+"/"+name) || !strings.Contains(log.String(), "replace the link") {
						t.Errorf("no refusal names it:\n%s", &log)
					}
				})
			})
		}
	}
}

func TestDanglingLinkCreatesNothingOutside(t *testing.T) {
	t.Parallel()
	s := memorySandbox(t)
	s.relink(staleLine+"/"+routingPath, "outside/kept", true)
	s.discard("outside/kept")
	s.untouched("outside", func() { s.expect(1, reconcileAll()...) })
}

func TestLinkedSpecialistIsLiveButReadOnlyNearby(t *testing.T) {
	t.Parallel()
	s := memorySandbox(t)
	s.write("outside/private.md", "---\ndescription: a password\n---\n")
	s.write(staleLine+"/secrets/key.md", "---\ndescription: a password\n---\n")
	for name, to := range map[string]string{"far": "outside/private.md", "key": staleLine + "/secrets/key.md", "planner": templateSpecialists + "planner.md"} {
		must(t, os.Symlink(s.path(to), s.path(staleLine, "specialists/agents", name+".md")))
	}
	s.ok(reconcileAll()...)
	want := "- **specialists:far**: (no description)\n- **specialists:key**: (no description)\n- **specialists:planner**: Orders the steps"
	if got := s.read(staleLine, routingPath); !strings.Contains(got, want) {
		t.Error(got)
	}
	s.untouched("platform", func() { s.ok("disable", staleLine, "planner"); s.ok("enable", staleLine, "planner") })
	if s.image(staleLine)["specialists/agents/planner.md"].mode.Type() != fs.ModeSymlink {
		t.Error("the link became a file")
	}
}

func TestSpecialFileIsAnErrorAndNoHang(t *testing.T) {
	t.Parallel()
	names := []string{
		"SCHEMA.md", "account.json", storePath, routingPath, "specialists/agents/planner.md", ".claude/settings.json",
		stateFolder + "/state.json", stateFolder + "/templates.json", stateFolder + "/withheld/copywriter.json", historyFolder + "/000001_r_reconcile.json",
	}
	for what, create := range map[string]func(path string) error{
		"FIFO":      func(path string) error { return syscall.Mkfifo(path, 0o644) },
		"directory": func(path string) error { return os.Mkdir(path, 0o755) },
	} {
		for _, name := range names {
			s := memorySandbox(t)
			s.write(staleLine+"/"+name, "")
			s.discard(staleLine + "/" + name)
			must(t, create(s.path(staleLine, name)))
			var log strings.Builder
			for _, args := range append([][]string{{"status", staleLine}, {"history", staleLine}}, everyWriter...) {
				cmd := s.command(args...)
				hang := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
				got := capture(t, cmd)
				hang.Stop()
				if got.code != 0 && got.code != 1 {
					t.Fatalf("%q with a %s as %s: %v", args, what, name, got)
				}
				log.WriteString(got.stderr)
			}
			if info, err := os.Lstat(s.path(staleLine, name)); err != nil || info.Mode().IsRegular() || !strings.Contains(log.String(), name+": it is a "+what) {
				t.Errorf("the %s as %s is gone, or no error names it:\n%s", what, name, &log)
			}
		}
	}
}

func TestOwnersAndModesStay(t *testing.T) {
	t.Parallel()
	asEither(t, func(t *testing.T, s *sandbox, _ func(...string) outcome) {
		id := uint32(tenantID)
		s.write(staleLine+"/specialists/agents/copywriter.md", "Live though disabled, so it is moved and then rewritten.\n")
		s.giveToTenant(".")
		modes := map[string]fs.FileMode{"SCHEMA.md": 0o444, routingPath: 0o660 | fs.ModeSetgid, "account.json": 0o600, "specialists/agents/copywriter.md": 0o640}
		for name, mode := range modes {
			if strings.HasSuffix(t.Name(), "root") {
				id = 0
				must(t, os.Chown(s.path(staleLine, name), strangerID, strangerID+1))
			}
			must(t, os.Chmod(s.path(staleLine, name), mode))
		}
		before := s.image(staleLine)
		if got := capture(t, afterShell("umask 077", s.as(id, everyWriter[3]...))); got.code != 0 {
			t.Fatal(got)
		}
		const parked = "specialists/agents-disabled/copywriter.md"
		before[parked+".1"], before[parked] = before[parked], before["specialists/agents/copywriter.md"]
		for name, now := range s.image(staleLine) {
			want, existed := before[name]
			if !existed {
				want = imageEntry{mode: 0o755 | fs.ModeDir, uid: before["."].uid, gid: before["."].gid}
				if name == "secrets" || strings.HasPrefix(name, stateFolder) {
					want.mode &^= 0o077
				}
				if !now.mode.IsDir() {
					want.mode &= 0o666
				}
			} else if _, rewritten := modes[name]; (rewritten || name == parked) && now.data == want.data {
				t.Errorf("%s was not rewritten", name)
			}
			if now.mode != want.mode || now.uid != want.uid || now.gid != want.gid {
				t.Errorf("%s is %v %d:%d, want %v %d:%d", name, now.mode, now.uid, now.gid, want.mode, want.uid, want.gid)
			}
		}
	})
}

func TestUserWhoCannotKeepTheOwnerIsRefused(t *testing.T) {
	t.Parallel()
	if os.Geteuid() != 0 {
		t.Skip("not root")
	}
	s := memorySandbox(t)
	s.giveToTenant(".")
	must(t, os.Chown(s.path(staleLine, "SCHEMA.md"), 0, 0))
	must(t, os.Chmod(s.path(noFence), 0o555))
	before := s.image("accounts")
	got := capture(t, s.as(tenantID, reconcileAll("--json")...))
	accounts := readRunReport(t, got).Accounts
	if got.code != 1 || !strings.Contains(accounts[0].Error, "permission denied; run as root") ||
		!strings.Contains(accounts[1].Error, "SCHEMA.md: it must belong to user 0") || accounts[2].Outcome != "changed" {
		t.Fatal(got)
	}
	const schema = "5e6f7a8b-stale-line/SCHEMA.md"
	if s.image("accounts")[schema] != before[schema] || strings.Contains(s.read(staleLine, routingPath), "copywriter") {
		t.Error("the refused file was written, or the account's other file was not")
	}
}

func TestPlantedRecordKeepsUndoInside(t *testing.T) {
	t.Parallel()
	s := memorySandbox(t)
	s.write("outside/file", "new")
	must(t, os.Mkdir(s.path("outside/empty"), 0o755))
	must(t, os.Symlink(s.path("outside"), s.path(staleLine, "door")))
	must(t, os.Symlink(s.path("outside/file"), s.path(staleLine, "hatch")))
	const sides = `"before":{"mode":"0777","data":"planted"},"after":{"mode":"0644","data":"new"}`
	steps := []string{
		`{"path":"setuid","op":"remove","before":{"mode":"4755","data":"planted"}}`,
		`{"path":"hatch","op":"update",` + sides + `}`,
		`{"path":"hatch","op":"create","after":{"mode":"0644","data":"new"}}`,
		`{"path":"` + historyFolder + `/000002_x_undo.json","op":"remove","before":{"mode":"0600","data":"{}"}}`,
		`{"path":"SCHEMA.md","op":"update"}`, `{"path":"SCHEMA.md","op":"burn",` + sides + `}`, `null`, `{"path":`,
	}
	for _, outside := range []string{"../../outside", s.path("outside"), "door", "agents/../../../outside"} {
		for _, step := range []string{
			`{"path":"%s/file","op":"update",` + sides + `}`,
			`{"path":"%s/file","op":"create","after":{"mode":"0644","data":"new"}}`,
			`{"path":"%s/other","op":"remove","before":{"mode":"0644","data":"planted"}}`,
			`{"path":"%s/folder","op":"rmdir","before":{"mode":"0755","data":""}}`,
			`{"path":"%s/empty","op":"mkdir","after":{"mode":"0755","data":""}}`,
			`{"path":"SCHEMA.md","op":"move","from":"%s/other"}`,
			`{"path":"%s/file","op":"move","from":"taken"}`,
		} {
			steps = append(steps, fmt.Sprintf(step, outside))
		}
	}
	for _, step := range steps {
		s.write(staleLine+"/"+historyFolder+"/000001_r_reconcile.json", `{"format":1,"run":"r","steps":[`+step+`]}`)
		s.untouched(".", func() {
			if got := capture(t, s.command("undo", staleLine, "--force")); got.code != 1 {
				t.Errorf("%s: %v", step, got)
			}
		})
	}
}

func TestNewerStateIsRefusedForWriting(t *testing.T) {
	t.Parallel()
	s := memorySandbox(t)
	s.ok(reconcileAll()...)
	s.write(staleLine+"/"+stateFolder+"/state.json", `{"format": 4}`)
	s.write(staleLine+"/specialists/agents/welder.md", "Joins metal.\n")
	s.untouched(staleLine, func() {
		for _, args := range everyWriter {
			if got := s.expect(1, append(args, "--dry-run")...); !strings.Contains(got.stderr, "format 4, newer") {
				t.Error(got)
			}
			s.expect(1, args...)
		}
		s.ok("status", staleLine)
	})
}

func TestHardLinkIsNotWrittenThrough(t *testing.T) {
	t.Parallel()
	s := memorySandbox(t)
	must(t, os.Link(s.path(formRouting), s.path("other name")))
	s.untouched("other name", func() { s.ok(reconcileAll()...) })
	if s.read(formRouting) == s.read("other name") {
		t.Error("the file was not written")
	}
}
