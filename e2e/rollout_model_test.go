//go:build linux && amd64

package e2e

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

var modelSeeds = flag.Int("model-seeds", 3, "how many histories TestReleasesAgainstAModel plays")

const (
	contractPath = ".claude/settings-classes.md"
	modelKeys    = 3
)

var (
	modelReleases    = []string{"r0", "r1", "r2", "r3"}
	modelAccounts    = []string{"a", "b", "c"}
	modelSpecialists = []string{"first", "second"}
	releaseMark      = regexp.MustCompile(`as of (r\d)`)
)

// writeModelRelease makes a platform whose every template says which release it
// is. Each release has a deny row, a folder and a guarded key that the others
// lack, and every other one a specialist of its own.
func writeModelRelease(s *sandbox, n int) {
	name := modelReleases[n]
	s.write(name+"/templates/release.json", `{"version": "`+name+`"}`)
	s.write(name+"/"+schemaTemplate, "# Layout\n\nNotes:\n\nEnd of notes.\n\nText as of "+name+".\n\n"+
		"```allowed-top-level\nagents\nspecialists\nsecrets\naccount.json\nSCHEMA.md\n.claude\n.git\nopen-"+name+"\n```\n\n"+
		"## Closed\n\n```agent-denied-top-level\naccount.json\tno\nSCHEMA.md\tno\nsecrets\tno\n.claude\tno\n.git\tno\nclosed-"+name+"\tno\n```\n")
	specialists := modelSpecialists
	if n%2 == 1 {
		specialists = append(slices.Clone(specialists), "only-"+name)
	}
	for _, who := range specialists {
		s.write(name+"/templates/specialists/agents/"+who+".md", "---\nname: "+who+"\ndescription: Works.\n---\n\nNotes:\n\nEnd of notes.\n\nText as of "+name+".\n")
	}
	contract, defaults := "| Key | Class | Default | Reason |\n|---|---|---|---|\n", ""
	for k := range modelKeys {
		contract += fmt.Sprintf("| `key%d` | %s | `0` | why |\n", k, map[bool]string{false: "A", true: "C"}[k == n])
		defaults += fmt.Sprintf("key%d: 0\n", k)
	}
	s.write(name+"/templates/settings/settings-classes.md", contract)
	s.write(name+"/templates/settings/agent-settings.defaults.yml", defaults)
	s.write(name+"/plugins/admin/owned.json", `{"always": true, "dirs": [{"name": "dir-`+name+`", "purpose": "p"}]}`)
}

// releaseModel is what operators have done, which every later state must still show.
type releaseModel struct {
	*sandbox
	rng      *rand.Rand
	keeps    map[string][]string // lines, by account and file
	disabled map[string]bool     // by account and name
	played   []string
}

func (m *releaseModel) pick(from []string) string { return from[m.rng.IntN(len(from))] }

// run allows a refusal, such as that of a second rollout, but no crash and no account that fails.
func (m *releaseModel) run(args ...string) {
	m.played = append(m.played, strings.Join(args, " "))
	if got := capture(m.t, m.command(args...)); got.code > 1 || strings.Contains(got.stderr, "outcome=failed") {
		m.fail("%v", got)
	}
}

// kill ends a command at one of its renames and removals.
func (m *releaseModel) kill(args ...string) {
	left := m.rng.IntN(30)
	m.played = append(m.played, fmt.Sprintf("killed at %d: %s", left, strings.Join(args, " ")))
	tr := tracer{below: m.dir, leave: func(*sysCall) {}, enter: func(c *sysCall) unix.Errno {
		if !changesAName(c) {
			return 0
		}
		left--
		if left < 0 {
			return killNow(true, c)
		}
		return 0
	}}
	tr.run(m.t, m.command(append(args, "--jobs", "1")...))
}

func (m *releaseModel) fail(format string, args ...any) {
	m.t.Helper()
	m.t.Fatalf("%s\nafter:\n%s", fmt.Sprintf(format, args...), strings.Join(m.played, "\n"))
}

// pathOf finds a specialist's file where it is parked too.
func (m *releaseModel) pathOf(key string) string {
	if parked := strings.Replace(key, "/agents/", "/agents-disabled/", 1); m.has("root/" + parked) {
		return "root/" + parked
	}
	return "root/" + key
}

// edit puts a line in the place of a text, unless the file has that line already.
func (m *releaseModel) edit(key, old, with, line string) {
	if data := m.read(m.pathOf(key)); strings.Contains(data, old) && !strings.Contains(data, "\n"+line) {
		m.played = append(m.played, fmt.Sprintf("edit %s: %q", key, line))
		m.swap(m.pathOf(key), old, with)
		m.keeps[key] = append(m.keeps[key], line)
	}
}

func (m *releaseModel) step() {
	account, release, who := m.pick(modelAccounts), m.pick(modelReleases), m.pick(modelSpecialists)
	upgrade := []string{"upgrade", "root", "--platform", release, "--guard-bin", binary}
	insert := func(key, below, line string) { m.edit(account+"/"+key, below, below+line, line) }
	switch m.rng.IntN(16) {
	case 0, 1:
		m.run(upgrade...)
	case 2:
		m.run(append(upgrade, "--only", account)...)
	case 3, 4:
		m.kill(upgrade...)
	case 5, 6:
		m.run("rollback", "root")
	case 7:
		m.kill("rollback", "root")
	case 8, 9:
		m.run("reconcile", "--all", "root", "--platform", release)
	case 10:
		m.run("reconcile", "--all", "root")
	case 11:
		insert(m.pick([]string{"SCHEMA.md", "specialists/agents/" + who + ".md"}), "Notes:\n", fmt.Sprintf("Note %d.\n", len(m.played)))
	case 12:
		// Each is a rule that some release comes to have too.
		insert("SCHEMA.md", "```agent-denied-top-level\n", "closed-"+release+"\tno\n")
		insert("SCHEMA.md", "```allowed-top-level\n", m.pick([]string{"open-", "dir-"})+m.pick(modelReleases)+"\n")
	case 13:
		key := fmt.Sprintf("| `key%d` | ", m.rng.IntN(modelKeys))
		m.edit(account+"/"+contractPath, key+"A", key+"C", key+"C")
	case 14:
		m.disabled[account+"/"+who] = !m.disabled[account+"/"+who]
		m.run(map[bool]string{true: "disable", false: "enable"}[m.disabled[account+"/"+who]], "root/"+account, who)
	case 15:
		m.run(m.pick([]string{"hold", "unhold", "unhold"}), "root/"+account)
	}
}

func (m *releaseModel) check() {
	for _, key := range slices.Sorted(maps.Keys(m.keeps)) {
		for _, line := range m.keeps[key] {
			if data := m.read(m.pathOf(key)); strings.Count(data, "\n"+line) != 1 {
				m.fail("%s does not have %q once:\n%s", key, line, data)
			}
		}
	}
	for key, disabled := range m.disabled {
		account, who, _ := strings.Cut(key, "/")
		if live := m.has("root/" + account + "/specialists/agents/" + who + ".md"); live == disabled {
			m.fail("%s is live: %v", key, live)
		}
	}
	for _, a := range m.drift("root") {
		kinds := fmt.Sprint(a.Findings)
		if strings.Contains(kinds, "conflict") || strings.Contains(kinds, "release-missing") || (a.Version == "") != strings.Contains(kinds, "upgrade-unfinished") {
			m.fail("%s is on %q with the findings %s", a.Account, a.Version, kinds)
		}
		for _, file := range []string{"SCHEMA.md", "specialists/agents/first.md", "specialists/agents/second.md"} {
			data := m.read(m.pathOf(a.Account + "/" + file))
			if marks := releaseMark.FindAllStringSubmatch(data, -1); len(marks) != 1 || a.Version != "" && marks[0][1] != a.Version {
				m.fail("status puts %s on %q, but its %s is:\n%s", a.Account, a.Version, file, data)
			}
		}
	}
}

// checkEnd takes every account to one release. Nothing of another may stay, but what an operator wrote.
func (m *releaseModel) checkEnd() {
	for _, account := range modelAccounts {
		m.run("unhold", "root/"+account)
	}
	m.run("upgrade", "root", "--platform", "r0", "--guard-bin", binary, "--prune")
	m.check()
	foreign := regexp.MustCompile("(?m)^.*(r[1-3]\\b|`key[1-3]` \\| C).*\n")
	for name, e := range m.image("root").without(func(name string) bool {
		return ownState(name) || strings.HasPrefix(name, ".") || strings.Contains(name, "/.git/")
	}) {
		for _, line := range foreign.FindAllString(e.data+name+"\n", -1) {
			if !slices.ContainsFunc(m.keeps[name], func(kept string) bool { return strings.HasPrefix(line, kept) }) {
				m.fail("%s still has %q", name, line)
			}
		}
	}
}

func TestReleasesAgainstAModel(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*modelSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := &releaseModel{sandbox: memorySandbox(t), rng: rand.New(rand.NewPCG(seed, 12)), keeps: map[string][]string{}, disabled: map[string]bool{}}
			for n := range modelReleases {
				writeModelRelease(m.sandbox, n)
			}
			for _, account := range modelAccounts {
				m.ok("provision", "root/"+account, "--platform", "r0", "--guard-bin", binary)
			}
			for range 50 {
				m.step()
				m.check()
			}
			m.checkEnd()
		})
	}
}
