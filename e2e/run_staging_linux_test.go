package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/access"
)

// A harness's login lies in the real home until its account is upgraded, so that a canary can go first.
func TestAHarnessIsIsolatedOnceItsAccountIsUpgraded(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", tenantID, tenantID)
	must(t, os.CopyFS(s.path("platform"), os.DirFS("testdata/platform")))
	for _, name := range []string{"canary", "waiting"} {
		// An account from before the defaults has no claim, and its root no record.
		s.ok("provision", "older/"+name, "--platform", "platform", "--no-sandbox")
		must(t, os.Remove(s.path("older", name, access.ClaimFile)))
		must(t, os.RemoveAll(s.path("older", access.RecordDir)))
	}
	s.write("home/bin/claude", "#!/bin/sh\necho $HOME\n")
	must(t, os.Chmod(s.path("home/bin/claude"), 0o755))
	expect := func(name string, isolated bool, argv ...string) {
		t.Helper()
		s.handOver()
		got := capture(t, s.tool(append([]string{"run", "--account", "older/" + name, "--"}, argv...)...))
		want := s.path("home")
		if isolated {
			want = s.path("older", name, ".home/harness")
		}
		if got.stdout != want+"\n" || strings.Contains(got.stderr, "run upgrade") == isolated {
			t.Errorf("%s in %s: want the home %s, got %v", argv[0], name, want, got)
		}
	}
	claude := s.path("home/bin/claude")
	expect("canary", false, claude)
	expect("waiting", true, "sh", claude)
	s.ok("upgrade", "older", "--only", "canary", "--platform", "platform")
	expect("canary", true, claude)
	expect("waiting", false, claude)
	s.ok("rollback", "older")
	expect("canary", false, claude)
}
