//go:build dist

package dist

import (
	"fmt"
	"path"
	"slices"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

const (
	newAccount   = "accounts/0a0b0c0d-new"
	olderAccount = "accounts/1a2b3c4d-no-fence"
	denyFence    = "```agent-denied-top-level\n"
)

// doTheJob provisions an account, reconciles a root and has a write blocked.
// The arguments are the words that start the program.
func (u user) doTheJob(start ...string) {
	u.Helper()
	call := func(args ...string) []string { return slices.Concat(start, args) }

	u.run(call("provision", newAccount, "--platform", "platform")...)
	contains(u, read(u, u.path(newAccount+"/agents/admin/AGENTS.md")), "- **specialists:bookkeeper**:")

	type summary struct{ Accounts, Changed, Failed int }
	report := u.run(call("reconcile", "--all", "accounts", "--platform", "platform", "--json")...)
	if got, want := decode[struct{ Summary summary }](u, report).Summary, (summary{4, 3, 0}); got != want {
		u.Errorf("reconcile: got %+v, want %+v", got, want)
	}
	u.guards(call("guard", "--account", olderAccount)...)
}

// startsIsolated has run start a stand-in for an agent in the account that doTheJob made.
func (u user) startsIsolated(start ...string) {
	u.Helper()
	needNamespaces(u.T)
	const agent = `ls ..
		grep -o 'Admin agent' ~/.claude/rules/*.md
		sitedesk-account guard check SCHEMA.md | grep -o 'SCHEMA.md: blocked'
		.claude/sitedesk-bash -c 'echo done > output/note.txt; echo x >> account.json || echo refused'
		exit 7`
	end := u.try("", slices.Concat(start, []string{"run", "--account", newAccount, "--", "sh", "-c", agent})...)
	if want := path.Base(newAccount) + "\nAdmin agent\nSCHEMA.md: blocked\nrefused\n"; end.code != 7 || end.stdout != want {
		u.Errorf("run: want exit 7 and %q, got %+v", want, end)
	}
	contains(u, read(u, u.path(newAccount+"/output/note.txt")), "done")
}

func needNamespaces(t *testing.T) {
	t.Helper()
	if err := boundary.Probe(); err != nil {
		testenv.Missing(t, "namespaces: "+err.Error())
	}
}

// guards checks that a command blocks one write and allows another.
func (u user) guards(argv ...string) {
	u.Helper()
	const envelope = `{"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {"file_path": %q}}`
	blocked := u.try(fmt.Sprintf(envelope, "secrets/x.env"), argv...)
	contains(u, blocked.stderr, "[fs-guard] blocked path=secrets/x.env reason=account-machinery\n")
	allowed := u.try(fmt.Sprintf(envelope, "output/x.txt"), argv...)
	if blocked.code != 2 || allowed.code != 0 {
		u.Errorf("%q: want exit 2 and 0, got %+v and %+v", argv, blocked, allowed)
	}
}

// hook is the shell command that Claude Code runs before a write in an account.
func (u user) hook(account string) string {
	u.Helper()
	type group struct{ Hooks []struct{ Command string } }
	settings := decode[struct{ Hooks struct{ PreToolUse []group } }](u, read(u, u.path(account+"/.claude/settings.json")))
	if groups := settings.Hooks.PreToolUse; len(groups) > 0 && len(groups[0].Hooks) > 0 {
		return groups[0].Hooks[0].Command
	}
	u.Fatalf("%s has no hook", account)
	return ""
}
