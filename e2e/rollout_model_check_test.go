//go:build linux && amd64

package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// verdicts is what the model knows of the releases, from what its commands did and
// printed. It never reads the root's index, and forgets a verdict when it is in doubt.
type verdicts struct {
	upgraded  bool            // an upgrade has named another release than the current one
	current   string          // as of the last check
	reached   map[string]bool // the whole root has been on it, or it was provisioned before any upgrade
	withdrawn map[string]bool
	failed    map[string]bool
	retried   map[string]bool // an upgrade has named it again since it failed
}

func newVerdicts(first string) verdicts {
	return verdicts{
		current: first, reached: map[string]bool{first: true},
		withdrawn: map[string]bool{}, failed: map[string]bool{}, retried: map[string]bool{},
	}
}

func (v *verdicts) noteUpgrade(release string) {
	v.upgraded = v.upgraded || release != v.current
	v.withdrawn[release], v.retried[release] = false, true
}

func (v *verdicts) noteChecks(release string, results []string) {
	if len(results) > 0 {
		v.failed[release] = results[len(results)-1] == "fail" && release != v.current
		v.retried[release] = false
	}
}

var withdrawal = regexp.MustCompile(`Release \w+ \((r\d)\) is withdrawn`)

func (v *verdicts) noteWithdrawal(output string) {
	if found := withdrawal.FindStringSubmatch(output); found != nil {
		v.withdrawn[found[1]] = true
	}
}

func (v *verdicts) noteAccounts(accounts []drift) {
	on := map[string]bool{}
	for _, a := range accounts {
		if a.ReleaseState != "held" {
			on[a.Version] = true
		}
	}
	for release := range on {
		if len(on) == 1 {
			v.reached[release] = true
			v.failed[release] = v.failed[release] && !v.retried[release]
		}
	}
}

func (m *releaseModel) check() {
	accounts := m.drift("root")
	m.noteAccounts(accounts)
	for _, a := range accounts {
		if _, known := m.accounts[a.Account]; !known {
			m.accounts[a.Account] = newAccountModel()
		}
		m.unfinished[a.Account] = a.Version == ""
		m.checkFindings(a)
		m.checkFiles(a)
	}
	var stored struct {
		Releases []struct {
			Version string
			Current bool
		}
	}
	must(m.t, json.Unmarshal([]byte(m.ok("platform", "list", "root", "--json").stdout), &stored))
	m.current = ""
	for _, r := range stored.Releases {
		if !r.Current {
			continue
		}
		m.current = r.Version
		if m.failed[r.Version] || m.withdrawn[r.Version] || !m.reached[r.Version] {
			m.fail("%s is current, where %+v", r.Version, m.verdicts)
		}
	}
}

func (m *releaseModel) checkFindings(a drift) {
	has := func(kind string) bool { return strings.Contains(fmt.Sprint(a.Findings), kind) }
	switch {
	case has("conflict"),
		has("release-missing") && !m.accounts[a.Account].restored,
		has("upgrade-unfinished") != (a.Version == ""),
		(m.failed[a.Version] || m.withdrawn[a.Version]) && !has("release-failed") && !has("release-withdrawn"):
		m.fail("%s is on %q with the findings %v, where %+v", a.Account, a.Version, a.Findings, m.verdicts)
	}
}

var releaseMark = regexp.MustCompile(`as of (r\d)`)

// checkFiles asks of an account between two releases only that nothing is lost, and nothing disabled is live.
func (m *releaseModel) checkFiles(a drift) {
	model, finished := m.accounts[a.Account], a.Version != ""
	routing := m.read("root", a.Account, routingPath)
	for _, key := range []string{"SCHEMA.md", contractPath, "first", "second"} {
		files, data := m.filesOf(a.Account, key), ""
		for _, file := range files {
			data += m.read(file)
		}
		if finished && len(files) != 1 {
			m.fail("%s has %s as %v", a.Account, key, files)
		}
		for _, line := range model.keeps[key] {
			if n := strings.Count(data, "\n"+line); n == 0 || n > len(files) {
				m.fail("%v do not have %q once:\n%s", files, line, data)
			}
		}
		marks := releaseMark.FindAllStringSubmatch(data, -1)
		if key != contractPath && (len(marks) != len(files) || finished && marks[0][1] != a.Version) {
			m.fail("status puts %s on %q, but its %s is:\n%s", a.Account, a.Version, key, data)
		}
		live := slices.ContainsFunc(files, func(file string) bool { return strings.Contains(file, "/specialists/agents/") })
		routed := slices.ContainsFunc(modelNames[key], func(name string) bool { return strings.Contains(routing, ":"+name+"*") })
		wanted := modelNames[key] != nil && !model.disabled[key]
		if live && !wanted || finished && (live != wanted || routed != wanted) {
			m.fail("%s of %s is live: %v, routed: %v, wanted: %v", key, a.Account, live, routed, wanted)
		}
	}
}

// checkRolledBack wants no account on a withdrawn or failed release, unless it is held or has nowhere to go.
func (m *releaseModel) checkRolledBack(got outcome) {
	if output := got.stdout + got.stderr; !withdrawal.MatchString(output) || strings.Contains(output, "Nothing to go back to") {
		return
	}
	for _, a := range m.drift("root") {
		kinds := fmt.Sprint(a.Findings)
		if a.ReleaseState != "held" && (strings.Contains(kinds, "release-withdrawn") || strings.Contains(kinds, "release-failed")) {
			m.fail("the rollback left %s on %q, with %s:\n%v", a.Account, a.Version, kinds, got)
		}
	}
}

// checkEnd takes every account to one release. Nothing of another may stay, but what an operator wrote.
func (m *releaseModel) checkEnd() {
	for _, account := range slices.Sorted(maps.Keys(m.accounts)) {
		m.run("unhold", "root/"+account)
	}
	m.noteUpgrade("r0")
	m.run("upgrade", "root", "--platform", "r0", "--guard-bin", binary, "--prune")
	m.check()
	if m.current != "r0" {
		m.fail("%q is current", m.current)
	}
	foreign := regexp.MustCompile("(?m)^.*(r[1-3]\\b|`key[1-3]` \\| C).*\n")
	aside := func(name string) bool {
		return ownState(name) || strings.HasPrefix(name, ".") || strings.Contains(name, "/.git/") || strings.HasSuffix(name, "account.json")
	}
	for name, e := range m.image("root").without(aside) {
		account, file, _ := strings.Cut(name, "/")
		for _, line := range foreign.FindAllString(e.data+name+"\n", -1) {
			if !slices.ContainsFunc(m.accounts[account].keeps[file], func(kept string) bool { return strings.HasPrefix(line, kept) }) {
				m.fail("%s still has %q", name, line)
			}
		}
	}
}
