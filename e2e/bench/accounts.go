//go:build linux

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
)

// tiersFile limits a trial's plugins and specialists, and gives two tiers settings of their own.
const tiersFile = `{"default": "trial", "tiers": {
  "trial": {"plugins": ["calendar", "whatsapp"], "without": ["researcher", "translator"], "settings": {"spend.daily_cap": 5}},
  "standard": {"settings": {"spend.daily_cap": 50}},
  "pro": {}}}
`

func accountName(i int) string { return fmt.Sprintf("%08x-customer", uint32(i)*2654435761) }

func tierOf(i int) string { return []string{"trial", "standard", "pro"}[i%3] }

// pluginsOf gives one of eight sets, as far as the account's tier allows it.
func pluginsOf(i int) []string {
	plugins := []string{"admin"}
	for bit, plugin := range []string{"billing", "calendar", "whatsapp"} {
		if i>>bit&1 == 1 && (plugin != "billing" || tierOf(i) != "trial") {
			plugins = append(plugins, plugin)
		}
	}
	return plugins
}

// customerList writes a list in which each account has a tier, plugins and a company name.
func (b *bench) customerList(accounts int) string {
	list := []byte("account;tier;plugins;company\r\n")
	for i := range accounts {
		list = fmt.Appendf(list, "%s;%s;%s;Müller & Söhne %d\r\n", accountName(i), tierOf(i), strings.Join(pluginsOf(i), ", "), i)
	}
	file := filepath.Join(b.dir, fmt.Sprintf("customers-%d.csv", accounts))
	check(os.WriteFile(file, list, 0o644))
	return file
}

// releasedRoot makes accounts on the latest release, and lets them differ as accounts in use do.
func (b *bench) releasedRoot(r *releases, accounts int) string {
	root := must(os.MkdirTemp(b.dir, "released-"))
	execute(b.fromList(root, b.customerList(accounts), r.latest()), 0)
	b.useAccounts(root, r, accounts)
	return root
}

// useAccounts gives each account permission rules, settings and prose of its own. In a tenth,
// the operator has also edited the schema and a specialist that will change. Some lack a specialist.
func (b *bench) useAccounts(root string, r *releases, accounts int) {
	for i := range accounts {
		dir := root + "/" + accountName(i)
		addNotes := func(data []byte) []byte { return append(data, notes(i)...) }
		editFile(dir+"/.claude/settings.json", func(data []byte) []byte {
			return bytes.Replace(data, []byte("{\n"), []byte("{\n"+permissions(i)+",\n"), 1)
		})
		settings := fmt.Sprintf("replies:\n  language: %s\nexports:\n  directory: output/%d\n", []string{"de", "en"}[i%2], i)
		check(os.WriteFile(dir+"/.claude/agent-settings.yml", []byte(settings), 0o644))
		editFile(dir+"/agents/admin/AGENTS.md", addNotes)
		for _, folder := range []string{"projects", "output"} {
			check(os.MkdirAll(dir+"/"+folder, 0o755))
		}
		if i%10 == 0 {
			editFile(dir+"/SCHEMA.md", addNotes)
			editFile(dir+"/specialists/agents/"+r.specialists[i/10%changingSpecialists], addNotes)
		}
	}
	execute(b.quiet("disable", "--all", root, "surveyor", "--only", "[0-3]*"), 0)
	b.settle()
}

// permissions is a member of Claude Code's settings that no two accounts share.
func permissions(i int) string {
	return fmt.Sprintf(`  "permissions": {
    "allow": [
      "Bash(npm run build:*)",
      "WebFetch(domain:customer-%d.example)"
    ],
    "deny": [
      "Read(./documents/payroll-%[1]d/**)"
    ]
  }`, i)
}

// notes is operator prose that no two accounts share.
func notes(i int) string {
	random := rand.New(rand.NewPCG(uint64(i), 0))
	text := "\n## Notes from the operator\n\n"
	for range 1 + random.IntN(6) {
		text += fmt.Sprintf("Jobs over %d need a second quote, and their drawings are kept for %d years.\n",
			random.IntN(90000), random.IntN(30))
	}
	return text
}
