package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

const storyTiers = `{"default": "trial", "tiers": {"enterprise": {},
	"trial": {"plugins": ["calendar"], "without": ["planner"%[1]s]}, "pro": {"without": [%[2]s]}}}`

// countWith counts the accounts under root that have a file.
func (s *sandbox) countWith(file string) (n int) {
	for _, a := range s.drift("root") {
		if s.has("root/" + a.Account + "/" + file) {
			n++
		}
	}
	return n
}

// Each step of the operator is one command.
func TestTwoHundredCustomers(t *testing.T) {
	testenv.Long(t)
	needNamespaces(t)
	t.Parallel()
	s := memorySandbox(t)
	const planner, auditor, company = "specialists/agents/planner.md", "specialists/agents/auditor.md", "agents/admin/COMPANY.md"
	s.write("platform/templates/tiers.json", fmt.Sprintf(storyTiers, "", ""))
	s.write("platform/templates/"+company+".tmpl", "You work for {{company}}.\n")

	// They come from a spreadsheet.
	list := "\ufeffCustomers in May;;\r\n;;\r\nAccount;Tier ;Company\r\n"
	for i := range 200 {
		list += fmt.Sprintf("%03d;%s;\"Müller; Söhne %d\"\r\n", i, []string{"trial", "pro", "enterprise"}[i%3], i)
	}
	s.write("list.csv", strings.Replace(list, "007;pro;\"Müller; Söhne 7\"", "007;porr;", 1))
	refused := s.expect(1, "provision", "root", "--from", "list.csv", "--platform", "platform")
	s.wantIn(refused.stderr, `has no tier "porr"`)
	s.wantIn(refused.stderr, `there is no value for "company"`)
	if s.has("root/000") {
		t.Fatal("a list with faults made an account")
	}
	s.write("list.csv", list)
	s.ok("provision", "root", "--from", "list.csv", "--platform", "platform", "--quiet")
	for i := range 200 {
		s.wantIn(s.read(fmt.Sprintf("root/%03d", i), company), fmt.Sprintf("You work for Müller; Söhne %d.\n", i))
	}
	s.untouched("root", func() { s.ok("provision", "root", "--from", "list.csv") })

	// A customer with edits moves down, by the list, and then a release adds a specialist for one tier.
	s.write("root/001/"+planner, s.read("root/001/"+planner)+"\nOur own words.\n")
	s.write("down.csv", "account,tier,company\n001,trial,Smaller\n")
	s.ok("provision", "root", "--from", "down.csv")
	s.wantIn(s.read("root/001", company), "You work for Smaller.")
	s.copyPlatform("platform", "next")
	s.write("next/templates/tiers.json", fmt.Sprintf(storyTiers, `, "auditor"`, `"auditor"`))
	s.write("next/templates/"+auditor, "---\nname: auditor\ndescription: Audits.\n---\nAudit.\n")
	s.swap("next/templates/"+planner, "name: planner\n", "name: planner\ncolor: blue\n")
	gains := s.ok("platform", "diff", "platform", "next").stdout
	if !strings.Contains(gains, "tier-specialist enterprise/auditor added") || strings.Contains(gains, "pro/auditor") {
		t.Errorf("got %s", gains)
	}
	s.ok("upgrade", "root", "--platform", "next", "--quiet")
	if auditors, planners := s.countWith(auditor), s.countWith(planner); auditors != 66 || planners != 132 {
		t.Errorf("%d accounts have the auditor, and %d the planner", auditors, planners)
	}
	s.ok("profile", "set", "root/001", "--tier", "pro")
	s.wantIn(s.read("root/001/"+planner), "color: blue\n")
	s.wantIn(s.read("root/001/"+planner), "\nOur own words.\n")

	// Another is suspended while its agent runs. That asks the guard before each prompt, as a harness does.
	const agent = `prompt() { echo '{"hook_event_name": "UserPromptSubmit", "prompt": "Go on."}' | sitedesk-account guard --account .; }
		prompt && touch working && while prompt; do sleep 0.05; done; exit 7`
	_, wait := s.inBackground("run", "--account", "root/002", "--", "sh", "-c", agent)
	s.waitUntil("the agent works", func() bool { return s.has("root/002/working") })
	s.ok("suspend", "root/002")
	if got := wait(); got.code != 7 || !strings.Contains(got.stderr, "suspended") {
		t.Errorf("the agent: %v", got)
	}
	s.wantIn(s.expect(1, "run", "--account", "root/002", "--", "true").stderr, "suspended")

	// Strays are cleared in 50 accounts, and one undo brings them back.
	for i := range 50 {
		s.write(fmt.Sprintf("root/%03d/notes.txt", 4*i), "Notes.\n")
	}
	cleared := readRunReport(t, s.ok("quarantine", "--all", "root", "notes.txt", "--json"))
	left := s.countWith("notes.txt")
	s.ok("undo", "--all", "root", "--run", cleared.Run)
	if back := s.countWith("notes.txt"); left != 0 || back != 50 {
		t.Errorf("%d strays were left, and %d came back", left, back)
	}
}
