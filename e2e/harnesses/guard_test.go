//go:build harnesses && linux

package harnesses

import (
	"os"
	"testing"
)

const machinery = "account-machinery"

func eachHarness(t *testing.T, test func(*scene)) {
	for _, d := range []driver{claude, codex, openCode, pi} {
		t.Run(d.name, func(t *testing.T) { test(newScene(t, d)) })
	}
}

func TestAccount(t *testing.T) {
	eachHarness(t, func(s *scene) {
		s.install(s.account)
		s.run(s.account, []step{
			{s.write(s.in("secrets/x.env")), s.in("secrets/x.env"), false, "[fs-guard] blocked path=secrets/x.env reason=account-machinery\nBlocked: "},
			allowed(s.write(s.in("output/x.txt")), s.in("output/x.txt")),
			blocked(s.write("secrets/y.env"), s.in("secrets/y.env"), machinery),
			allowed(s.write("output/y.txt"), s.in("output/y.txt")),
			blocked(s.shell("echo x >> SCHEMA.md"), s.in("SCHEMA.md"), machinery),
			allowed(s.shell("cat SCHEMA.md > secrets/z.env"), s.in("secrets/z.env")),
			{s.shell("touch stray"), s.in("stray"), true, "[fs-guard-bash] stray path=stray reason=top-level"},
			{s.shell("touch failed; exit 3"), s.in("failed"), true, "[fs-guard-bash] stray path=failed reason=top-level"},
		})
	})
}

func TestAgentHome(t *testing.T) {
	eachHarness(t, func(s *scene) {
		home := s.home + "/.mosaic/fleet/agents/ada"
		s.put(home+"/SOUL.md", "")
		s.environment = append(s.environment, "MOSAIC_AGENT_NAME=ada")
		s.install("--home")
		s.run(home, []step{
			blocked(s.write(home+"/x.txt"), home+"/x.txt", "home-root"),
			allowed(s.write(home+"/scratch/x.txt"), home+"/scratch/x.txt"),
			blocked(s.shell("echo x > y.txt"), home+"/y.txt", "home-root"),
			allowed(s.shell("mkdir notes && echo x > notes/y.txt"), home+"/notes/y.txt"),
			allowed(s.shell("echo x >> SOUL.md"), home+"/SOUL.md"),
		}, binary, "run", "--home", "--")
	})
}

func TestProgramDeleted(t *testing.T) {
	eachHarness(t, func(s *scene) {
		s.install(s.account)
		must(s.T, os.Remove(s.in("../.sitedesk/sitedesk-account")))
		s.status(s.account, "is missing, so every write is blocked")
		p := s.plainStart(s.account)
		p.Refused = true
		if tr := perform(s.T, p); len(tr.Requests) > 0 {
			s.Errorf("the prompt went through:\n%s", tr.Output)
		}
		s.install(s.account)
		s.put(s.home+"/delete", "rm ../.sitedesk/sitedesk-account")
		s.run(s.account, []step{
			{call: s.shell("sh " + s.home + "/delete")},
			{s.write(s.in("output/x.txt")), s.in("output/x.txt"), false, ".sitedesk/sitedesk-account"},
			{s.shell("touch output/y.txt"), s.in("output/y.txt"), false, ".sitedesk/sitedesk-account"},
		})
	})
}

// Hooks in the user's own settings find the account from any folder in it.
func TestStartedInASubfolder(t *testing.T) {
	eachHarness(t, func(s *scene) {
		s.install("--home")
		s.put(s.in("output/SCHEMA.md"), "# A project's own\n")
		s.run(s.in("output"), []step{
			blocked(s.write("../secrets/x.env"), s.in("secrets/x.env"), machinery),
			allowed(s.write("secrets/x.env"), s.in("output/secrets/x.env")),
			blocked(s.shell("echo x >> ../SCHEMA.md"), s.in("SCHEMA.md"), machinery),
			allowed(s.shell("echo x >> SCHEMA.md"), s.in("output/SCHEMA.md")),
		})
	})
}
