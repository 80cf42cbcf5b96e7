package harness

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/privacy"
)

// A host that has seen an account in order must plan for each sibling just what a new host would.
func TestSettledHooksHideNoFaultOfASibling(t *testing.T) {
	options := Options{Sandbox: new(true), Privacy: privacy.Request{New: &privacy.New{}}}
	first, _ := installed(t, "acme", options)
	swap := func(name, old, with string) func(string) {
		return func(dir string) {
			text := read(t, dir+"/"+name)
			if old = strings.ReplaceAll(old, "DIR", dir); !strings.Contains(text, old) {
				t.Fatalf("%s lacks %q", name, old)
			}
			must(t, os.WriteFile(dir+"/"+name, []byte(strings.ReplaceAll(text, old, with)), 0o644))
		}
	}
	rules := func(text string) func(string) {
		return swap(claude.SettingsFile, `"env"`, `"permissions": `+text+`, "env"`)
	}
	rules(`{"allow": ["Bash(ls)"]}`)(first)
	repair := func(host *Host, dir string) string {
		result, _ := fleet.One(t.Context(), dir, fleet.Options{Write: fleet.ReadOnly}, host.Repair)
		return fmt.Sprint(result.Changes, result.Findings, result.Guarded, result.Err)
	}
	host := NewHost()
	inOrder := repair(host, first)
	for i, change := range []func(dir string){
		nil,
		swap(claude.SettingsFile, "DIR", first),
		swap(claude.SettingsFile, "DIR/", first+"/"),
		swap(claude.LocalSettingsFile, "DIR", first),
		swap(sandbox.ShellFile, "DIR", first),
		swap(claude.SettingsFile, `"allow"`, `"defaultMode"`),
		swap(claude.SettingsFile, `"Read"`, `{"PreToolUse": [1]}`),
		swap(claude.SettingsFile, `"Read"`, `"Read",`),
		swap(claude.LocalSettingsFile, `"hooks": {`, `"disableAllHooks": true, "hooks": {`),
		func(dir string) { must(t, os.Chmod(dir+"/"+claude.SettingsFile, 0o200)) },
		func(dir string) { must(t, os.Chmod(dir+"/"+sandbox.ShellFile, 0o644)) },
		func(dir string) { must(t, os.Remove(dir+"/"+sandbox.SwitchFile)) },
	} {
		dir := filepath.Join(filepath.Dir(first), fmt.Sprint("sibling", i))
		put(t, dir+"/account.json", "{}")
		result, _ := apply(t, dir, func(d *plan.Draft) bool { return NewHost().Install(d, options) })
		must(t, result.Err)
		rules(`{"allow": ["Read"]}`)(dir)
		if change != nil {
			change(dir)
		}
		got, want := repair(host, dir), repair(NewHost(), dir)
		if got != want || (got == inOrder) != (change == nil) || len(host.settled.usesCopy) != 1 {
			t.Errorf("change %d: got %s, want %s; %d inputs are settled", i, got, want, len(host.settled.usesCopy))
		}
	}
}
