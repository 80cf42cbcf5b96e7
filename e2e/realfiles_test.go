package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

func TestRealSpecialistsGetOneSensibleLineEach(t *testing.T) {
	s := newSandbox(t)
	files := corpus(t, "specialists")
	for i, file := range files {
		data, err := os.ReadFile(file)
		must(t, err)
		s.write("real/specialists/agents/"+strconv.Itoa(i)+"-"+filepath.Base(file), string(data))
	}
	s.write("real/agents/admin/AGENTS.md", "")
	s.ok("agents-md", "real")
	lines := strings.Split(strings.TrimSuffix(s.read("real/agents/admin/AGENTS.md"), "\n"), "\n")
	if len(lines) != len(files) {
		t.Fatalf("%d lines for %d specialists", len(lines), len(files))
	}
	for _, line := range lines {
		_, description, _ := strings.Cut(line, "**: ")
		if len(description) < 15 || strings.ContainsAny(description[:1], `|>'"#`) || strings.HasSuffix(description, ":") ||
			strings.Contains(description, `\n`) || strings.Contains(description, "<example") || strings.Contains(description, "tools:") {
			t.Errorf("not sensible: %s", line)
		}
	}
	s.untouched("real", func() { s.ok("agents-md", "real") })
}

func TestRealAdminFilesKeepEveryByte(t *testing.T) {
	const admin = noFence + "/agents/admin/AGENTS.md"
	for _, file := range corpus(t, "agentsmd") {
		s := newSandbox(t)
		data, err := os.ReadFile(file)
		must(t, err)
		s.write(admin, string(data))
		s.ok("agents-md", noFence)
		written := s.read(admin)
		if added, kept := strings.CutPrefix(written, string(data)); !kept || strings.Count(added, "\n- **specialists:")+strings.Count(added[:1], "-") != 3 {
			t.Errorf("%s: its bytes did not stay with three lines after them", file)
		}
		s.ok("disable", noFence, "copywriter")
		s.ok("enable", noFence, "copywriter")
		if s.read(admin) != written {
			t.Errorf("%s: disable and enable changed it", file)
		}
	}
}

// The platform's older readers take a fence by its exact opening line and split rows on TAB.
func TestOlderReadersReadWhatIsWritten(t *testing.T) {
	testenv.Program(t, "awk")
	s := newSandbox(t)
	s.ok("provision", "accounts/new")
	s.ok("reconcile", noFence, "--platform", "platform")
	const reader = "BEGIN { FS = \"\\t\" } $0 == \"```\" { on = 0 } on { printf \"%s/%d \", $1, NF } $0 == \"```\" fence { on = 1 }"
	const denied = "account.json/2 SCHEMA.md/2 secrets/2 .claude/2 .git/2 "
	for _, c := range []struct{ account, fence, wantEnd string }{
		{noFence, "agent-denied-top-level", denied},
		{noFence, "declared-files", "agents-disabled.json/2 billing-profile.json/2 "},
		{noFence, "allowed-top-level", ".git/1 drawings/1 invoices/1 quotes/1 tenders/1 agents-disabled.json/1 billing-profile.json/1 "},
		{"accounts/new", "agent-denied-top-level", denied},
		{"accounts/new", "declared-files", "agents-disabled.json/2 "},
		{"accounts/new", "max-depth", "projects/2 contacts/2 documents/2 "},
	} {
		got := capture(t, exec.Command("awk", "-v", "fence="+c.fence, reader, s.path(c.account, "SCHEMA.md")))
		if !strings.HasSuffix(got.stdout, c.wantEnd) {
			t.Errorf("%s of %s: %v", c.fence, c.account, got)
		}
	}
}
