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

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

var modelSeeds = flag.Int("model-seeds", 3, "how many histories TestReleasesAgainstAModel plays")

const (
	contractPath     = ".claude/settings-classes.md"
	modelKeys        = 3
	modelMaxAccounts = 5
)

var (
	modelReleases = []string{"r0", "r1", "r2", "r3"}
	// modelNames has the names of each specialist. The last two releases rename one.
	modelNames = map[string][]string{"first": {"first"}, "second": {"second", "deputy"}}
)

// writeModelRelease makes a platform whose every template says which release it
// is. Each release has a deny row, a folder and a guarded key that the others
// lack, and every other one a specialist of its own.
func writeModelRelease(s *sandbox, n int) {
	name, renamed := modelReleases[n], ""
	specialists := map[string]string{"first": "Plan.", "second": "Check."}
	if n >= 2 {
		specialists, renamed = map[string]string{"first": "Plan.", "deputy": "Check."}, `"second": "deputy"`
	}
	if n%2 == 1 {
		specialists["only-"+name] = "Do what " + name + " brings."
	}
	s.write(name+"/templates/release.json", `{"version": "`+name+`", "renamed": {`+renamed+`}}`)
	s.write(name+"/"+schemaTemplate, "# Layout\n\nNotes:\n\nEnd of notes.\n\nText as of "+name+".\n\n"+
		"```allowed-top-level\nagents\nspecialists\nsecrets\naccount.json\nSCHEMA.md\n.claude\n.git\nopen-"+name+"\n```\n\n"+
		"## Closed\n\n```agent-denied-top-level\naccount.json\tno\nSCHEMA.md\tno\nsecrets\tno\n.claude\tno\n.git\tno\n"+
		"closed-"+name+"\tno\n```\n")
	for who, job := range specialists {
		s.write(name+"/templates/specialists/agents/"+who+".md",
			"---\nname: "+who+"\ndescription: Works.\n---\n\n"+job+"\n\nNotes:\n\nEnd of notes.\n\nText as of "+name+".\n")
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

// accountModel is what operators have done to an account, which every later state must still show.
type accountModel struct {
	keeps    map[string][]string // lines, by file or specialist
	disabled map[string]bool
	restored bool // the root may have dropped its releases since its backup
}

func newAccountModel() accountModel {
	return accountModel{keeps: map[string][]string{}, disabled: map[string]bool{}}
}

type modelBackup struct {
	account string
	files   image
	model   accountModel
}

// releaseModel plays a random history of a root.
type releaseModel struct {
	*sandbox
	rng        *rand.Rand
	accounts   map[string]accountModel
	unfinished map[string]bool // the accounts that are between two releases
	backups    []modelBackup
	verdicts
	played []string
}

func (m *releaseModel) pick(from ...string) string { return from[m.rng.IntN(len(from))] }

func (m *releaseModel) play(format string, args ...any) {
	m.played = append(m.played, strings.ReplaceAll(fmt.Sprintf(format, args...), binary, "sa"))
}

var (
	failedAccount  = regexp.MustCompile(`(?m)outcome=failed.*$`)
	refusedAccount = regexp.MustCompile(`a new account is not made from|it has no current release`)
)

// run allows a refusal, such as that of a second rollout, but no crash and no account that fails.
func (m *releaseModel) run(args ...string) outcome {
	m.play("%s", strings.Join(args, " "))
	got := capture(m.t, m.command(args...))
	failures := slices.DeleteFunc(failedAccount.FindAllString(got.stderr, -1), refusedAccount.MatchString)
	if got.code > 1 || len(failures) > 0 {
		m.fail("%v", got)
	}
	m.noteWithdrawal(got.stdout + got.stderr)
	return got
}

// kill ends a command at one of its renames and removals.
func (m *releaseModel) kill(args ...string) {
	left := m.rng.IntN(30)
	m.play("killed at %d: %s", left, strings.Join(args, " "))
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

// filesOf finds a specialist under each of its names, live or parked. Any other key is a file's path.
func (m *releaseModel) filesOf(account, key string) (files []string) {
	if modelNames[key] == nil {
		return []string{"root/" + account + "/" + key}
	}
	for _, name := range modelNames[key] {
		for _, folder := range []string{"agents", "agents-disabled"} {
			if file := "root/" + account + "/specialists/" + folder + "/" + name + ".md"; m.has(file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// edit puts a line in the place of a text, unless the file has that line already.
func (m *releaseModel) edit(account, key, old, with, line string) {
	files := m.filesOf(account, key)
	if len(files) != 1 {
		return // A rename was killed half-way.
	}
	if data := m.read(files[0]); strings.Contains(data, old) && !strings.Contains(data, "\n"+line) {
		m.play("edit %s: %q", files[0], line)
		m.swap(files[0], old, with)
		keeps := m.accounts[account].keeps
		keeps[key] = append(slices.Clone(keeps[key]), line)
	}
}

func (m *releaseModel) toggle(account, who string) {
	files := m.filesOf(account, who)
	if len(files) != 1 {
		return
	}
	name := strings.TrimSuffix(files[0][strings.LastIndexByte(files[0], '/')+1:], ".md")
	disabled := m.accounts[account].disabled
	disabled[who] = !disabled[who]
	m.run(map[bool]string{true: "disable", false: "enable"}[disabled[who]], "root/"+account, name)
}

// signUp returns the call that creates one more account, with a platform or without.
func (m *releaseModel) signUp(release string) []string {
	args := []string{"provision", fmt.Sprint("root/new", len(m.played)), "--guard-bin", binary, "--quiet"}
	if m.rng.IntN(2) == 0 {
		args = append(args, "--platform", release)
		m.reached[release] = m.reached[release] || !m.upgraded
	}
	return args
}

// rollOut goes in batches, whose check does something else at the first or the second.
func (m *releaseModel) rollOut(upgrade []string, release string) {
	m.noteUpgrade(release)
	const fail = "echo fail >> checks; exit 1"
	event := m.pick(fail, fail, "sitedesk-account rollback root --quiet >&2; exit", "true")
	if len(m.accounts) < modelMaxAccounts && m.rng.IntN(2) == 0 {
		event = "sitedesk-account " + strings.Join(m.signUp(release), " ") + " >&2; " + event
	}
	m.write("checks", "")
	check := fmt.Sprintf("if [ $(wc -l < checks) = %d ]; then %s; fi; echo pass >> checks", m.rng.IntN(2), event)
	args := slices.Concat(upgrade, []string{"--batch", "1,2", "--verify", check})
	if m.rng.IntN(3) == 0 {
		args = append(args, "--rollback-on-failure")
	}
	got := m.run(args...)
	m.noteChecks(release, strings.Fields(m.read("checks")))
	if strings.Contains(got.stdout, "is rolled back") || strings.Contains(got.stdout, "stopped by a rollback") {
		m.checkRolledBack(got)
	}
}

func (m *releaseModel) backUp(account string) {
	m.play("back up %s as %d", account, len(m.backups))
	model := m.accounts[account]
	model = accountModel{maps.Clone(model.keeps), maps.Clone(model.disabled), true}
	m.backups = append(m.backups, modelBackup{account, m.image("root/" + account), model})
}

func (m *releaseModel) restoreBackup() {
	if len(m.backups) == 0 {
		return
	}
	i := m.rng.IntN(len(m.backups))
	b := m.backups[i]
	m.play("restore backup %d of %s", i, b.account)
	m.restore("root/"+b.account, b.files)
	m.accounts[b.account] = accountModel{maps.Clone(b.model.keeps), maps.Clone(b.model.disabled), true}
}

func (m *releaseModel) step() {
	account := m.pick(slices.Sorted(maps.Keys(m.accounts))...)
	release, who := m.pick(modelReleases...), m.pick("first", "second", "second")
	upgrade := []string{"upgrade", "root", "--platform", release, "--guard-bin", binary}
	insert := func(key, below, line string) { m.edit(account, key, below, below+line, line) }
	switch m.rng.IntN(26) {
	case 0, 1:
		m.noteUpgrade(release)
		m.run(upgrade...)
	case 2:
		m.noteUpgrade(release)
		m.run(append(upgrade, "--only", account)...)
	case 3, 4:
		m.noteUpgrade(release)
		m.kill(upgrade...)
	case 5, 6:
		m.checkRolledBack(m.run("rollback", "root"))
	case 7:
		m.kill("rollback", "root")
	case 8, 9:
		m.run("reconcile", "--all", "root", "--platform", release)
	case 10:
		m.run("reconcile", "--all", "root")
	case 11, 12:
		insert(m.pick("SCHEMA.md", who), "Notes:\n", fmt.Sprintf("Note %d.\n", len(m.played)))
	case 13:
		// Each is a rule that some release comes to have too.
		insert("SCHEMA.md", "```agent-denied-top-level\n", "closed-"+release+"\tno\n")
		insert("SCHEMA.md", "```allowed-top-level\n", m.pick("open-", "dir-")+m.pick(modelReleases...)+"\n")
	case 14:
		key := fmt.Sprintf("| `key%d` | ", m.rng.IntN(modelKeys))
		// After a killed run, an edit that makes that run's very change cannot be told from its write.
		if !m.unfinished[account] {
			m.edit(account, contractPath, key+"A", key+"C", key+"C")
		}
	case 15, 16:
		m.toggle(account, who)
	case 17:
		m.run(m.pick("hold", "unhold", "unhold"), "root/"+account)
	case 18, 19, 20, 21:
		m.rollOut(upgrade, release)
	case 22:
		if len(m.accounts) < modelMaxAccounts {
			m.run(m.signUp(release)...)
		}
	case 23:
		m.backUp(account)
	case 24:
		m.restoreBackup()
	case 25:
		m.run("provision", "root/"+account, "--tier", release, "--guard-bin", binary)
	}
}

func TestReleasesAgainstAModel(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	for seed := range uint64(*modelSeeds) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			m := &releaseModel{sandbox: memorySandbox(t), rng: rand.New(rand.NewPCG(seed, 12)), verdicts: newVerdicts("r0")}
			m.accounts, m.unfinished = map[string]accountModel{}, map[string]bool{}
			for n := range modelReleases {
				writeModelRelease(m.sandbox, n)
			}
			for _, account := range []string{"a", "b", "c"} {
				m.ok("provision", "root/"+account, "--platform", "r0", "--guard-bin", binary)
			}
			m.check()
			for range 50 {
				before := len(m.played)
				m.step()
				if len(m.played) > before {
					m.check()
				}
			}
			m.checkEnd()
		})
	}
}
