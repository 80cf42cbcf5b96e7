package e2e

import (
	"testing"

	"golang.org/x/sys/unix"
)

func TestAccountsAreMadeOnAHostThatLacksSomething(t *testing.T) {
	t.Parallel()
	needLandlock(t)
	for kind, host := range map[string]struct {
		bans  []ban
		cures []string
	}{
		"isolation-missing": {noNamespaces, []string{"namespaces", "AppArmor", "--owner", "--no-isolation"}},
		"sandbox-missing":   {noLandlock, []string{"Landlock", "Linux 6.2", "--no-sandbox"}},
	} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			s := newSandbox(t)
			banned := func(args ...string) outcome {
				t.Helper()
				got := captureBanned(t, s.command(args...), host.bans)
				if got.code != 0 {
					t.Fatalf("%q: %v", args, got)
				}
				return got
			}
			s.olderAccounts("r/older")
			banned(withTemplates("provision", "r/new")...)
			banned(withTemplates("upgrade", "r")...)
			wantSaid(t, banned("reconcile", "--all", "r").stdout, "2 unchanged")
			for _, dir := range []string{"r/older", "r/new"} {
				got := parsePrivacy(t, banned("status", dir, "--json"))
				if !got.Private || len(got.Findings) != 1 || got.Findings[0].Kind != kind {
					t.Fatalf("%s: got %+v", dir, got)
				}
				wantSaid(t, got.Findings[0].Message, host.cures...)
			}
			banned("hooks", "install", "r/older", host.cures[len(host.cures)-1])
			wantSaid(t, banned("status", "--all", "r").stdout, "1 in need of attention")

			// Once the host has it, the job is all that it takes.
			s.ok("reconcile", "--all", "r")
			s.wantDefaults("r/new", true)
		})
	}
}

func TestUpgradeKeepsAnAccessList(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.olderAccounts("r/acme")
	// In the kernel's encoding: user::rwx, user:33:r-x, group::r-x, mask::r-x, and then the others.
	const attribute, anybody = "system.posix_acl_access", "\xff\xff\xff\xff"
	const list = "\x02\x00\x00\x00" + "\x01\x00\x07\x00" + anybody + "\x02\x00\x05\x00\x21\x00\x00\x00" +
		"\x04\x00\x05\x00" + anybody + "\x10\x00\x05\x00" + anybody
	if err := unix.Setxattr(s.path("r/acme"), attribute, []byte(list+"\x20\x00\x05\x00"+anybody), 0); err != nil {
		t.Skip("this file system has no access lists: ", err)
	}
	s.ok(withTemplates("upgrade", "r")...)
	got := make([]byte, 256)
	size, err := unix.Getxattr(s.path("r/acme"), attribute, got)
	must(t, err)
	if want := list + "\x20\x00\x00\x00" + anybody; string(got[:size]) != want {
		t.Errorf("got %q, want %q", got[:size], want)
	}
}
