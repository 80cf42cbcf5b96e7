package status

import (
	"os"
	"path/filepath"
	"sync"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/privacy"
)

// machine is what this host can do for private accounts. It asks each question once.
type machine struct {
	landlock   func() error
	namespaces func() error
	owners     sync.Map // by root, a function that counts each user's accounts
}

func newMachine() *machine {
	return &machine{
		landlock:   sync.OnceValue(func() error { return sandbox.ProbeKernel().Err() }),
		namespaces: sync.OnceValue(boundary.Probe),
	}
}

// readPrivacy reports what keeps an account from being private, in it or on this host.
func (r *Report) readPrivacy(d *plan.Draft, m *machine) {
	if !d.IsAccount() {
		return
	}
	holds := privacy.Inspect(d)
	r.Private, r.Role = holds.Private, layout.RoleClient
	r.Suspended = holds.Suspended
	if holds.House {
		r.Role = layout.RoleHouse
	}
	if holds.NeedsSandbox() && !harness.SandboxOn(d) {
		message := "the sandbox should be on, and is not; run reconcile"
		if err := m.landlock(); err != nil {
			message = err.Error() + ", or do without it: hooks install --no-sandbox"
		}
		d.Report(plan.SandboxMissing, sandbox.SwitchFile, 0, message)
	}
	if holds.NeedsPromptCheck() && m.namespaces() != nil && !m.hasOwnUser(d.Dir()) {
		message := "run cannot isolate its agents: " + m.namespaces().Error() + "; " + boundary.Cures
		d.Report(plan.IsolationMissing, ".", 0, message)
	}
}

// hasOwnUser reports whether an account belongs to an ordinary user who has no other in its root.
func (m *machine) hasOwnUser(dir string) bool {
	root := access.Locate(dir).Root
	count, _ := m.owners.LoadOrStore(root, sync.OnceValue(func() map[uint32]int { return countOwners(root) }))
	var st unix.Stat_t
	return unix.Stat(dir, &st) == nil && st.Uid != 0 && count.(func() map[uint32]int)()[st.Uid] <= 1
}

func countOwners(root string) map[uint32]int {
	counts, seen := map[uint32]int{}, map[uint64]bool{}
	entries, _ := os.ReadDir(root) // A root that this user cannot list is not theirs.
	for _, e := range entries {
		dir := filepath.Join(root, e.Name())
		has := func(name string) bool { return unix.Access(filepath.Join(dir, name), unix.F_OK) == nil }
		var st unix.Stat_t
		if e.Name()[0] != '.' && unix.Stat(dir, &st) == nil && !seen[st.Ino] && layout.IsAccount(has) {
			counts[st.Uid]++
			seen[st.Ino] = true
		}
	}
	return counts
}
