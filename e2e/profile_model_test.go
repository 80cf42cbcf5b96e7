//go:build linux && amd64

package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// profileModel plays a random history in which tiers and values change too.
type profileModel struct {
	releaseModel
	tier, company map[string]string // by account
}

// writeTieredRelease is a model release whose trial tier lacks the specialist that is renamed, and
// whose schema and first specialist take a value.
func writeTieredRelease(s *sandbox, n int) {
	writeModelRelease(s, n)
	dir := modelReleases[n]
	s.write(dir+"/templates/tiers.json", `{"default": "trial", "tiers": {"pro": {},
		"trial": {"without": ["`+modelNames["second"][n/2]+`"], "settings": {"key0": 5}}}}`)
	for _, file := range []string{dir + "/" + schemaTemplate, dir + "/templates/specialists/agents/first.md"} {
		s.write(file+".tmpl", strings.Replace(s.read(file), "\n\nNotes:", "\n\nMade for {{company}}.\n\nNotes:", 1))
		s.discard(file)
	}
}

// versionOf is "" between two releases.
func (m *profileModel) versionOf(account string) string {
	accounts := m.drift("root")
	return accounts[slices.IndexFunc(accounts, func(a drift) bool { return a.Account == account })].Version
}

func (m *profileModel) changeProfile(account string) {
	before := m.versionOf(account)
	tier, company := m.pick("trial", "pro"), fmt.Sprint("Firm ", m.rng.IntN(3))
	set := []string{"profile", "set", "--all", "root", "--only", account, "--tier", tier, "--value", "company=" + company}
	switch m.rng.IntN(4) {
	case 0:
		m.play("another program gives %s %s and %s", account, tier, company)
		profile := map[string]any{"role": "client", "tier": tier, "values": map[string]string{"company": company}}
		data, err := json.Marshal(profile)
		must(m.t, err)
		m.write("root/"+account+"/account.json", string(data))
		m.run("reconcile", "--all", "root")
	case 1:
		m.kill(set...)
		m.run(set...)
	default:
		m.run(set...)
	}
	m.tier[account], m.company[account] = tier, company
	if after := m.versionOf(account); before != "" && after != before {
		m.fail("a change of profile moved %s from %q to %q", account, before, after)
	}
}

// toggleSecond also switches the specialist while the tier takes it away.
func (m *profileModel) toggleSecond(account string) {
	version := m.versionOf(account)
	if version == "" {
		return
	}
	disabled := m.accounts[account].disabled
	disabled["second"] = !disabled["second"]
	name := modelNames["second"][slices.Index(modelReleases, version)/2]
	m.run(map[bool]string{true: "disable", false: "enable"}[disabled["second"]], "root/"+account, name)
}

func (m *profileModel) step() {
	account, release := m.pick("a", "b"), m.pick(modelReleases...)
	upgrade := []string{"upgrade", "root", "--platform", release, "--guard-bin", binary}
	switch m.rng.IntN(14) {
	case 0, 1:
		m.run(upgrade...)
	case 2:
		m.kill(upgrade...)
	case 3, 4:
		m.run("rollback", "root")
	case 5:
		m.run("reconcile", "--all", "root", "--platform", release)
	case 6, 7, 8:
		line := fmt.Sprintf("Note %d.\n", len(m.played))
		m.edit(account, m.pick("SCHEMA.md", "first", "second", "second"), "Notes:\n", "Notes:\n"+line, line)
	case 9:
		m.toggleSecond(account)
	default:
		m.changeProfile(account)
	}
}

func (m *profileModel) check() {
	for _, a := range m.drift("root") {
		dir, isTrial := "root/"+a.Account, m.tier[a.Account] == "trial"
		routing := m.read(dir, routingPath)
		isRouted := slices.ContainsFunc(modelNames["second"], func(name string) bool { return strings.Contains(routing, ":"+name+"*") })
		if files := m.filesOf(a.Account, "second"); isTrial && (len(files) > 0 || isRouted) {
			m.fail("%s is a trial, and has %v, routed: %v", a.Account, files, isRouted)
		}
		if a.Version == "" {
			continue
		}
		if strings.Contains(fmt.Sprint(a.Findings), "conflict") {
			m.fail("%s has %v", a.Account, a.Findings)
		}
		for _, key := range []string{"SCHEMA.md", "first"} {
			data := m.read(m.filesOf(a.Account, key)[0])
			for _, line := range append(m.accounts[a.Account].keeps[key], "Made for "+m.company[a.Account]+".\n") {
				if strings.Count(data, "\n"+line) != 1 || strings.Count(data, "Made for") != 1 {
					m.fail("%s of %s does not have %q once:\n%s", key, a.Account, line, data)
				}
			}
		}
		if limited := strings.Contains(m.read(dir, ".claude/agent-settings.defaults.yml"), "key0: 5"); limited != isTrial {
			m.fail("%s is a trial: %v, and has a trial's setting: %v", a.Account, isTrial, limited)
		}
		if !isTrial {
			m.checkFiles(a)
		}
	}
}

func TestProfilesAgainstAModel(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	for seed := range uint64(*modelSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := &profileModel{tier: map[string]string{"a": "trial", "b": "pro"}, company: map[string]string{"a": "A", "b": "B"}}
			m.releaseModel = releaseModel{sandbox: memorySandbox(t), rng: rand.New(rand.NewPCG(seed, 25)), verdicts: newVerdicts("r0")}
			m.accounts = map[string]accountModel{"a": newAccountModel(), "b": newAccountModel()}
			for n := range modelReleases {
				writeTieredRelease(m.sandbox, n)
			}
			for _, account := range []string{"a", "b"} {
				profile := []string{"--tier", m.tier[account], "--value", "company=" + m.company[account]}
				m.ok(append([]string{"provision", "root/" + account, "--platform", "r0", "--guard-bin", binary}, profile...)...)
			}
			for range 50 {
				m.step()
				m.check()
			}

			// On the highest tier, every edit must show again.
			m.run("profile", "set", "--all", "root", "--tier", "pro")
			m.run("upgrade", "root", "--platform", "r0", "--guard-bin", binary)
			m.tier["a"], m.tier["b"] = "pro", "pro"
			m.check()
		})
	}
}
