//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// policy has CFEngine do a small part of a first pass: one line in, one line out.
const policy = `body common control { bundlesequence => { "main" }; }
bundle agent main {
  vars: "account" slist => lsdir("%[1]s", "[0-9a-f].*", "false");
  files:
    "%[1]s/$(account)/SCHEMA.md" edit_line => fence, edit_defaults => plain;
    "%[1]s/$(account)/agents/admin/AGENTS.md" edit_line => withhold, edit_defaults => plain;
}
body edit_defaults plain { edit_backup => "false"; }
bundle edit_line fence { insert_lines: "Agents may not write secrets."; }
bundle edit_line withhold { delete_lines: "- \*\*specialists:copywriter\*\*:.*"; }
`

// first times the first pass over accounts that the older scripts made.
func (b *bench) first() {
	accounts := b.scaled(1_000)
	if _, err := exec.LookPath("cf-agent"); err != nil {
		fmt.Println("first pass: NOT MEASURED, since cf-agent (Debian's cfengine3) is not installed")
		b.missed = true
		return
	}
	model := b.olderAccount()
	onOlderRoot := func(command func(root string) *exec.Cmd) func() time.Duration {
		return func() time.Duration {
			root := b.olderRoot(model, accounts)
			took := execute(command(root), 0)
			last := root + "/" + accountName(accounts-1)
			if bytes.Contains(must(os.ReadFile(last+"/agents/admin/AGENTS.md")), []byte("specialists:copywriter")) {
				panic("the pass left " + last + " as it was")
			}
			return took
		}
	}
	times := takeTurns(max(b.rounds/3, 1),
		onOlderRoot(func(root string) *exec.Cmd { return b.quiet("reconcile", "--all", root, "--platform", platformDir) }),
		onOlderRoot(func(root string) *exec.Cmd {
			check(os.WriteFile(root+"/.policy.cf", fmt.Appendf(nil, policy, root), 0o600))
			return exec.Command("cf-agent", "-K", "-f", root+"/.policy.cf")
		}),
	)
	fmt.Printf("%d older accounts: first reconcile %.0f ms, cf-agent %.0f ms\n", accounts, times[0].median(), times[1].median())
	b.judge("first reconcile --all / cf-agent", times[0].over(times[1]), 0.6, 0.33)
}

// olderAccount makes an account as the older scripts leave it: no deny fence, no
// regions, no state, and a routing line for its disabled specialist.
func (b *bench) olderAccount() string {
	const sample = "e2e/testdata/accounts/5e6f7a8b-stale-line"
	dir := must(os.MkdirTemp(b.dir, "model-")) + "/account"
	check(os.CopyFS(dir, os.DirFS(sample)))
	check(os.RemoveAll(dir + "/specialists/agents"))
	check(os.CopyFS(dir+"/specialists/agents", os.DirFS(platformDir+specialistTemplates)))
	check(os.Remove(dir + "/agents-disabled.json"))
	execute(b.quiet("agents-md", dir, "--platform", platformDir), 0)
	check(os.Remove(dir + "/specialists/agents/copywriter.md"))
	check(os.WriteFile(dir+"/agents-disabled.json", must(os.ReadFile(sample+"/agents-disabled.json")), 0o600))
	check(os.RemoveAll(dir + "/.claude"))
	return dir
}

// olderRoot copies the model, and gives each copy its own prose, tier, plugins and permission rules.
func (b *bench) olderRoot(model string, accounts int) string {
	root := must(os.MkdirTemp(b.dir, "older-"))
	for i := range accounts {
		dir := root + "/" + accountName(i)
		check(fs.WalkDir(os.DirFS(model), ".", func(name string, e fs.DirEntry, err error) error {
			from, to := filepath.Join(model, name), filepath.Join(dir, name)
			switch {
			case err != nil:
				return err
			case e.IsDir():
				return os.Mkdir(to, 0o755)
			case strings.HasPrefix(name, "specialists/"):
				return os.Link(from, to) // No pass changes these.
			case strings.HasSuffix(name, ".md"):
				return os.WriteFile(to, append(must(os.ReadFile(from)), notes(i)...), 0o644)
			}
			return os.WriteFile(to, must(os.ReadFile(from)), 0o644)
		}))
		writeFiles(dir, map[string]string{
			".claude/settings.json": "{\n" + permissions(i) + "\n}\n",
			"account.json": fmt.Sprintf(`{"accountId": %q, "role": "client", "tier": %q, "enabledPlugins": %s}`,
				accountName(i), tierOf(i), must(json.Marshal(pluginsOf(i)))),
		})
	}
	b.settle()
	return root
}
