package e2e

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// writeScene is a writing command with work to do in one account. prepare
// returns its arguments.
type writeScene struct {
	name    string
	prepare func(s *sandbox) []string
}

const templateSpecialists = "platform/templates/specialists/agents/"

var writeScenes = []writeScene{
	{"provision new", func(s *sandbox) []string {
		s.discard(staleLine)
		return withTemplates("provision", "accounts/fresh")
	}},
	{"provision existing", func(*sandbox) []string { return withTemplates("provision", staleLine, "--tier", "pro") }},
	{"provision from a list", func(s *sandbox) []string {
		s.write("list.csv", "account,role,tier\nfresh,house,\n"+filepath.Base(staleLine)+",,pro\n")
		return withTemplates("provision", "accounts", "--from", s.path("list.csv"), "--jobs", "1")
	}},
	{"reconcile", func(*sandbox) []string { return reconcileAll() }},
	{"disable", func(s *sandbox) []string {
		s.write(staleLine+"/specialists/agents-disabled/bookkeeper.md", "an older copy\n")
		return []string{"disable", staleLine, "bookkeeper", "--json"}
	}},
	{"enable", func(s *sandbox) []string {
		s.ok("disable", staleLine, "bookkeeper")
		return []string{"enable", staleLine, "bookkeeper", "--json"}
	}},
	{"disable all", func(*sandbox) []string {
		return []string{"disable", "--all", "accounts", "bookkeeper", "--where", "role=client"}
	}},
	{"plugin add", func(s *sandbox) []string {
		s.ok(withTemplates("provision", staleLine, "--plugin", "")...)
		return []string{"plugin", "add", staleLine, "whatsapp"}
	}},
	{"plugin remove", func(s *sandbox) []string {
		s.ok(withTemplates("provision", staleLine, "--plugin", "whatsapp")...)
		return []string{"plugin", "remove", "--all", "accounts", "whatsapp"}
	}},
	{"settings unset", func(s *sandbox) []string { return withSettings(s, "unset", "replies.tone") }},
	{"settings apply", func(s *sandbox) []string {
		s.write("page.yml", "spend: {daily_cap: 5}\n")
		return withSettings(s, "apply", s.path("page.yml"), "--confirm", "spend.daily_cap")
	}},
	{"upgrade", secondRelease},
	{"rollback", func(s *sandbox) []string {
		s.ok(secondRelease(s)...)
		s.swap(staleLine+"/specialists/agents-disabled/bookkeeper.md", "name: bookkeeper", "name: bookkeeper\nmodel: small")
		return []string{"rollback", "accounts"}
	}},
	{"hold", func(*sandbox) []string { return []string{"hold", staleLine} }},
	{"hold all", func(*sandbox) []string { return []string{"hold", "--all", "accounts"} }},
	{"profile down", func(s *sandbox) []string {
		withTiers(s)
		return []string{"profile", "set", staleLine, "--tier", "trial", "--value", "company=Smaller"}
	}},
	{"profile up", func(s *sandbox) []string {
		withTiers(s)
		s.ok("profile", "set", staleLine, "--tier", "trial")
		return []string{"profile", "set", "--all", "accounts", "--tier", "pro"}
	}},
	{"upgrade that makes private", func(s *sandbox) []string {
		s.ok("reconcile", "--all", "accounts", "--platform", "platform")
		return withTemplates("upgrade", "accounts", "--overwrite")
	}},
	{"upgrade that widens a tier", func(s *sandbox) []string {
		withTiers(s)
		s.ok("profile", "set", staleLine, "--tier", "trial")
		s.ok(withTemplates("upgrade", "accounts")...)
		s.write("platform/templates/tiers.json", `{"default": "pro", "tiers": {"trial": {}, "pro": {}}}`)
		return withTemplates("upgrade", "accounts")
	}},
	{"suspend", func(s *sandbox) []string {
		s.ok(withTemplates("provision", staleLine)...)
		return []string{"suspend", staleLine}
	}},
	{"resume", func(s *sandbox) []string {
		s.ok("suspend", staleLine)
		return []string{"resume", "--all", "accounts"}
	}},
	{"undo", func(s *sandbox) []string {
		report := readRunReport(s.t, s.ok(append(secondRelease(s), "--json")...))
		return []string{"undo", "--all", "accounts", "--run", report.Run}
	}},
}

// withTemplates spares each run the copy of the binary.
func withTemplates(args ...string) []string {
	return append(args, "--platform", "platform", "--guard-bin", binary)
}

// withSettings gives the account settings of which one is set, and returns a settings command for it.
func withSettings(s *sandbox, args ...string) []string {
	s.ok(withTemplates("provision", staleLine)...)
	s.ok("settings", "set", "replies.tone", "warm", "--account", staleLine)
	return append([]string{"settings", "--account", staleLine}, args...)
}

// secondRelease leads up to an upgrade that merges, replaces, adds, parks and prunes.
func secondRelease(s *sandbox) []string {
	s.ok(withTemplates("upgrade", "accounts", "--overwrite")...)
	s.swap(staleLine+"/SCHEMA.md", "# Account layout", "# Our layout")
	s.write(staleLine+"/"+storePath, `{"disabled":["copywriter.md","bookkeeper.md"]}`+"\n")
	s.swap("platform/templates/account-schema/SCHEMA.md", ".git\tonly git writes here\n", ".git\tonly git writes here\nlogs\tthe platform writes them\n")
	s.swap(templateSpecialists+"bookkeeper.md", "Report back", "Answer")
	s.swap(templateSpecialists+"copywriter.md", "Report back", "Answer")
	s.write(templateSpecialists+"welder.md", "---\nname: welder\ndescription: Joins metal.\n---\n")
	s.discard(templateSpecialists + "surveyor.md")
	return withTemplates("upgrade", "accounts", "--prune")
}

// rehearsal is a scene with what its command does when nothing is in its way.
type rehearsal struct {
	*sandbox
	args          []string
	before, after image
	recovered     map[string]bool
	maxTrials     int // how many calls atEachCall disturbs; 0 is all
}

// rehearse keeps one account and a small platform: each file more is the same calls again.
func (scene writeScene) rehearse(s *sandbox) *rehearsal {
	s.t.Helper()
	s.discard(noFence, brokenStore, "platform/plugins/billing", "platform/plugins/calendar")
	entries, err := os.ReadDir(s.path(templateSpecialists))
	must(s.t, err)
	for _, e := range entries {
		if !slices.Contains([]string{"bookkeeper.md", "copywriter.md", "surveyor.md"}, e.Name()) {
			s.discard(templateSpecialists + e.Name())
		}
	}
	return s.rehearse(scene.prepare(s))
}

func (s *sandbox) rehearse(args []string) *rehearsal {
	s.t.Helper()
	r := &rehearsal{sandbox: s, args: args, recovered: map[string]bool{}}
	s.giveToTenant("accounts")
	r.before = s.image("accounts")
	s.ok(r.args...)
	r.after = s.image("accounts").settled()
	if maps.Equal(r.before.settled(), r.after) {
		s.t.Fatal("the scene changes nothing")
	}
	r.rewind()
	return r
}

func (r *rehearsal) rewind() { r.restore("accounts", r.before) }

// eachScene runs a test for every writing command.
func eachScene(t *testing.T, test func(t *testing.T, r *rehearsal)) {
	for _, scene := range writeScenes {
		t.Run(scene.name, func(t *testing.T) {
			t.Parallel()
			test(t, scene.rehearse(memorySandbox(t)))
		})
	}
}

// recovers judges a run that was disturbed, and the run after it. It returns
// what is wrong, or "".
func (r *rehearsal) recovers(got outcome) string {
	now := r.image("accounts")
	succeeded := got.code == 0 && !strings.Contains(strings.ReplaceAll(got.stdout, " ", ""), `"routingReconciled":false`) &&
		!strings.Contains(got.stderr, "op=release-missing")
	switch torn := r.torn(now, got.code < 0); {
	case torn != "":
		return torn
	case got.code > 1:
		return "it crashed"
	case got.code >= 0 && !succeeded && !strings.Contains(got.stderr, r.dir):
		return "it failed and names no file"
	case succeeded:
		if missed := r.after.differences(now.settled().without(isTemporary)); missed != "" {
			return "it reported success, but:\n" + missed
		}
	}
	// The next run would do with the same files what it did before.
	state := now.anonymous()
	if r.recovered[state] {
		return ""
	}
	r.recovered[state] = true
	if again := capture(r.t, r.command(r.args...)); again.code != 0 {
		return fmt.Sprint("the next run failed: ", again)
	}
	want, final := r.after, r.image("accounts")
	for name := range final {
		if isTemporary(name) {
			return "the next run left " + name
		}
	}
	final = final.settled()
	if got.code >= 0 {
		want, final = want.withSortedRouting(), final.withSortedRouting()
	}
	if missed := want.differences(final); missed != "" {
		return "the next run did not converge:\n" + missed
	}
	return ""
}

// torn describes a file that is neither old nor new. A run that goes on after a
// failure leaves the file that failed out of its records and routing lines.
func (r *rehearsal) torn(now image, killed bool) string {
	names := maps.Clone(now)
	maps.Copy(names, r.before)
	for name := range names {
		e, exists := now[name]
		switch {
		case isTemporary(name), inTrail(name), isLockFile(name), e == r.before[name], e == r.after[name]:
		case isTextStore(name) && retiredTexts.ReplaceAllString(e.data, "") == r.after[name].data:
		case isRootIndex(name) && json.Valid([]byte(e.data)): // it says that a run is under way
		case !exists && r.before[name].mode.IsDir() != r.after[name].mode.IsDir(): // between a file and a folder
		case !exists && now.holds(r.before[name]): // between two moves
		case strings.Contains(name, "/specialists/") && (r.before.holds(e) || r.after.holds(e)): // moved and rewritten: one is done
		case (inHistory(name) || (ownState(name) && !killed)) && (json.Valid([]byte(e.data)) || strings.HasSuffix(name, ".texts")):
		case !killed && exists && strings.HasSuffix(name, routingPath) && linesFrom(e.data, r.before[name].data, r.after[name].data):
		case !killed && exists && r.ignoresFollowOldSchema(now, name):
		default:
			return "neither old nor new:\n" + image{name: r.after[name]}.differences(image{name: e})
		}
	}
	return ""
}

// closedBlock matches the lines of git's exclude file that come from SCHEMA.md.
var closedBlock = regexp.MustCompile(`(?s)# sitedesk:closed:start\n.*# sitedesk:closed:end\n`)

// ignoresFollowOldSchema reports whether a file is git's exclude file, new but for the rows of a SCHEMA.md that failed.
func (r *rehearsal) ignoresFollowOldSchema(now image, name string) bool {
	account, isExclude := strings.CutSuffix(name, "/.git/info/exclude")
	schema := account + "/SCHEMA.md"
	if !isExclude || now[schema] != r.before[schema] || now[schema] == r.after[schema] {
		return false
	}
	got, want := now[name].data, r.after[name].data
	return closedBlock.ReplaceAllString(got, "") == closedBlock.ReplaceAllString(want, "")
}

func (im image) holds(e imageEntry) bool { return slices.Contains(slices.Collect(maps.Values(im)), e) }

// linesFrom reports whether a text has every line that both versions have, and none that
// neither has. A renamed specialist whose file failed has its new name and its old words.
func linesFrom(text, older, newer string) bool {
	for line := range strings.Lines(text + older) {
		inOlder, inNewer := strings.Contains(older, line), strings.Contains(newer, line)
		label, words, routes := strings.Cut(line, "**: ")
		renamed := routes && strings.Contains(newer, label) && strings.Contains(older, words)
		if (!inOlder && !inNewer && !renamed) || (inOlder && inNewer && !strings.Contains(text, line)) {
			return false
		}
	}
	return true
}

// withSortedRouting forgets where routing lines stand or stood, which differs
// for a specialist that arrives or leaves a run late.
func (im image) withSortedRouting() image {
	im = maps.Clone(im)
	for name, e := range im {
		if filepath.Base(name) == "AGENTS.md" {
			e.data = strings.TrimLeft(strings.Join(slices.Sorted(strings.Lines(e.data)), ""), "\n")
		} else if strings.Contains(name, "/withheld/") {
			e.data, _, _ = strings.Cut(e.data, `"line":`)
		}
		im[name] = e
	}
	return im
}

var randomParts = regexp.MustCompile(`tmp-\d+|\d{8}-\d{6}-\w{6}`)

var runIDs = regexp.MustCompile(`("\d{8}-\d{6}-\w{6}",?)+`)

func isRootIndex(name string) bool { return strings.HasSuffix(name, ".sitedesk/releases.json") }

// retiredTexts matches what an account stores only for its history.
var retiredTexts = regexp.MustCompile(`(?m)^"\w+ until \d+ from \S+" \d+\n.*\n`)

func isTextStore(name string) bool { return strings.HasSuffix(name, stateFolder+"/base.texts") }

// settled is an image without the logs and their texts, and without the runs that the root's index names.
func (im image) settled() image {
	im = im.without(isLog)
	for name, e := range im {
		if isRootIndex(name) {
			e.data = runIDs.ReplaceAllString(e.data, `"RUN"`)
			im[name] = e
		}
		if isTextStore(name) {
			e.data = retiredTexts.ReplaceAllString(e.data, "")
			im[name] = e
		}
	}
	return im
}

// anonymous describes an image without what differs between two like runs.
func (im image) anonymous() string {
	var entries []string
	for name, e := range im {
		if isTemporary(name) || isLog(name) {
			e = imageEntry{mode: e.mode.Type()}
		}
		entries = append(entries, fmt.Sprint(randomParts.ReplaceAllString(name, ""), e))
	}
	slices.Sort(entries)
	return strings.Join(entries, "\n")
}

const denyFence = "```agent-denied-top-level"

// runReport is what a command over accounts prints with --json.
type runReport struct {
	Run      string
	Accounts []struct {
		Account, Outcome, Error string
		Changes                 []struct{ Path, Op string }
		Findings                []struct{ Kind, Path string }
		Routing                 struct{ Specialists, Appended, Kept int }
	}
}

func readRunReport(t testing.TB, got outcome) (report runReport) {
	t.Helper()
	if err := json.Unmarshal([]byte(got.stdout), &report); err != nil {
		t.Fatalf("%v: %v", err, got)
	}
	return report
}

// reconcileAll is the periodic job's call.
func reconcileAll(more ...string) []string {
	return append([]string{"reconcile", "--all", "accounts", "--platform", "platform"}, more...)
}

// crowded is the periodic job's first run over n older accounts.
func crowded(s *sandbox, n int) *rehearsal {
	s.crowd(n)
	return s.rehearse(reconcileAll())
}

// withTiers puts the account on a platform that has tiers and a value, and edits the specialist that the trial tier lacks.
func withTiers(s *sandbox) {
	s.write("platform/templates/tiers.json", `{"default": "trial", "tiers": {"pro": {},
		"trial": {"plugins": [], "without": ["surveyor"], "settings": {"spend.daily_cap": 5}}}}`)
	s.write("platform/templates/agents/admin/GREETING.md.tmpl", "You work for {{company}}.\n")
	s.ok(withTemplates("provision", staleLine, "--tier", "pro", "--value", "company=Acme")...)
	surveyor := staleLine + "/specialists/agents/surveyor.md"
	s.write(surveyor, s.read(surveyor)+"\nOur own words.\n")
}
