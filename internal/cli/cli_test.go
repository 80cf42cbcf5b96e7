package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
)

// call runs a command line in this process, with buffers for its streams.
func call(t *testing.T, terminal bool, args ...string) (code int, stdout, stderr string) {
	t.Helper()
	var out, log strings.Builder
	ui := view.NewConsole(strings.NewReader(""), view.Stream{Writer: &out, Terminal: terminal}, view.Stream{Writer: &log, Terminal: terminal})
	return Run(t.Context(), ui, "1.2.3", args), out.String(), log.String()
}

// sampleRoot is a copy of the three sample accounts.
func sampleRoot(t *testing.T) string {
	t.Helper()
	t.Setenv(platformVariable, "")
	root := t.TempDir()
	if err := os.CopyFS(root, os.DirFS("../../e2e/testdata/accounts")); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestExitCodesAndStreams(t *testing.T) {
	root := sampleRoot(t)
	for _, c := range []struct {
		args           []string
		code           int
		stdout, stderr string
	}{
		{[]string{"--version"}, 0, "1.2.3", ""},
		{[]string{"reconcile", "--all", root, "--check"}, exitFound, "3 would change", "dry-run=true"},
		{[]string{"reconcile", "--all", root + "/none"}, exitFailed, "", "there is no such directory"},
		{[]string{"reconcile", "--json", "--nonsense"}, exitUsage, `{"error":"unknown flag: --nonsense"`, "reconcile --help"},
		{[]string{"reconcile", "--all", root, "--json", "--json=false"}, 0, "3 accounts: 3 changed", "op=update"},
		{[]string{"history", "--all", root, "--json"}, 0, `"summary":{"accounts":3,"records":3,"failed":0}`, ""},
		{[]string{"history", root}, exitFailed, "", "use --all"},
	} {
		code, stdout, stderr := call(t, false, c.args...)
		if code != c.code || !strings.Contains(stdout, c.stdout) || !strings.Contains(stderr, c.stderr) {
			t.Errorf("%q: exit %d\nstdout: %s\nstderr: %s", c.args, code, stdout, stderr)
		}
	}
}

func TestATerminalGetsNoLinesForAnUnchangedAccount(t *testing.T) {
	root := sampleRoot(t)
	const routine = "[admin-bootstrap]"
	if _, _, log := call(t, true, "reconcile", "--all", root); strings.Count(log, routine) != 3 {
		t.Errorf("want the lines of each changed account, got:\n%s", log)
	}
	if _, _, log := call(t, true, "reconcile", "--all", root); strings.Contains(log, routine) || !strings.Contains(log, "op=stray") {
		t.Errorf("want only the findings, got:\n%s", log)
	}
	if _, _, log := call(t, false, "reconcile", "--all", root); strings.Count(log, routine) != 3 {
		t.Errorf("off a terminal, want every account's lines, got:\n%s", log)
	}
}

func TestEveryCommandDeclaresWhetherItWrites(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if _, declared := cmd.Annotations[writesKey]; !declared && !cmd.HasSubCommands() {
			t.Errorf("%s: register writeFlags, or call declareWrites", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(NewRoot(view.NewConsole(nil, view.Stream{}, view.Stream{}), ""))
}

func TestAnEmptyFlagIsAWrongCall(t *testing.T) {
	root := sampleRoot(t)
	account, fresh := firstAccount(t, root), root+"/fresh"
	for _, args := range [][]string{
		{"provision", fresh, "--tier"},
		{"provision", fresh, "--base"},
		{"provision", fresh, "--platform"},
		{"upgrade", root, "--guard-bin"},
		{"reconcile", account, "--fail-on"},
		{"hold", "--all", root, "--only", "*", "--only"},
		{"history", account, "--run"},
		{"undo", account, "--run"},
		{"audit", account, "--reason"},
		{"hooks", "status", account, "--harness"},
		{"guard", "check", "secrets/x", "--account"},
	} {
		code, _, log := call(t, false, append(args, "")...)
		if code != exitUsage || !strings.Contains(log, args[len(args)-1]+" is empty") {
			t.Errorf("%q: exit %d: %s", args, code, log)
		}
	}
	if code, _, log := call(t, false, "provision", fresh, "--dry-run", "--plugin=", "--why=", "--actor="); code != 0 {
		t.Errorf("these flags may be empty: exit %d: %s", code, log)
	}
	if code, _, log := call(t, false, "reconcile", "--all", root, "--quiet", "--metrics-file="); code != 0 {
		t.Errorf("the service's call without metrics: exit %d: %s", code, log)
	}
}

func TestABadProfileIsAWrongCallOfProvision(t *testing.T) {
	root := sampleRoot(t)
	for _, flag := range []string{"--value=a b=x", "--tier=a\nb"} {
		if code, _, log := call(t, false, "provision", root+"/fresh", flag); code != exitUsage {
			t.Errorf("%q: exit %d: %s", flag, code, log)
		}
	}
}

func TestProvisionIgnoresSpacesBetweenPlugins(t *testing.T) {
	_, diff, _ := call(t, false, "provision", sampleRoot(t)+"/fresh", "--diff", "--plugin", "billing, admin")
	if !strings.Contains(diff, `"admin"`) || strings.Contains(diff, `" admin"`) {
		t.Errorf("want the plugin admin in account.json, got:\n%s", diff)
	}
}

func firstAccount(t *testing.T, root string) string {
	t.Helper()
	entries, err := os.ReadDir(root)
	if err != nil {
		t.Fatal(err)
	}
	return root + "/" + entries[0].Name()
}
