package e2e

import (
	byteorder "encoding/binary"
	"fmt"
	"os"
	"strings"
	"testing"
	"unicode/utf16"
)

const (
	formSchema     = staleLine + "/SCHEMA.md"
	formRouting    = staleLine + "/" + routingPath
	formSpecialist = staleLine + "/specialists/agents/planner.md"
	formProfile    = staleLine + "/account.json"
	formStore      = staleLine + "/" + storePath
	formOwned      = "platform/plugins/whatsapp/owned.json"
)

func inUTF16(order byteorder.AppendByteOrder) func(string) string {
	return func(s string) string {
		var out []byte
		for _, unit := range utf16.Encode([]rune("\ufeff" + s)) {
			out = order.AppendUint16(out, unit)
		}
		return string(out)
	}
}

// typed replaces the first of each text by the one that follows it.
func typed(pairs ...string) func(string) string {
	return func(s string) string {
		for i := 0; i < len(pairs); i += 2 {
			s = strings.Replace(s, pairs[i], pairs[i+1], 1)
		}
		return s
	}
}

// savedForm turns a clean file into one as somebody saved it. Done to the clean
// file's result, it gives the result that is due.
type savedForm struct {
	file, name string
	save       func(string) string
}

func savedForms() []savedForm {
	const allowed, description = "```allowed-top-level\n", "description: Orders the steps: all of them.\n"
	const bookkeeper, surveyor = "- **specialists:bookkeeper**: Matches receipts", "- **specialists:surveyor**: Reads site"
	forms := []savedForm{
		{formSchema, "mixed line ends", typed("layout\n", "layout\r\n", "contacts\ndoc", "contacts\r\ndoc")},
		{formSchema, "Latin-1 prose", typed("Account layout", "Comptes d\xe9taill\xe9s")},
		{formSchema, "blank rows", typed(allowed, allowed+"\n \n", "\nsecrets\t", "\n\nsecrets\t")},
		{formSchema, "trailing spaces", typed(allowed, "```allowed-top-level  \n", "\nagents\n", "\nagents \t\n", "3\n```\n", "3 \n``` \n")},
		{formSchema, "trailing slash", typed("\nspecialists\n", "\nspecialists/\n", "\nsecrets\t", "\nsecrets/\t")},
		{formSchema, "spaces for the TAB", typed("\nsecrets\t", "\nsecrets    ", "\n.claude\t", "\n.claude ", "projects\t3", "projects 3")},
		{formSchema, "indented fence", typed("```max-depth\nprojects", "  ```max-depth\n  projects", "\naccount.json\t", "\n  account.json\t")},
		{formSchema, "longer fence", typed("```agent-denied", "`````agent-denied", "```\n\n## How", "`````\n\n## How")},
		{formSchema, "letter case", typed("allowed-top-level", "Allowed-Top-Level", "agent-denied", "AGENT-DENIED")},
		{formSchema, "spaces in a marker", typed("<!-- sitedesk:owned-dirs:start -->", "<!--sitedesk: owned-dirs :start   --> ", "owned-dirs:end -->", "owned-dirs:end-->")},
		{formSchema, "quoted examples", typed("## Allowed", "````md\n<!-- sitedesk:owned-dirs:start -->\n```agent-denied-top-level\n.git\tan example\n```\n````\n\n## Allowed")},
		{formRouting, "mixed line ends", typed("agent\n", "agent\r\n", "rules\n", "rules\r\n")},
		{formRouting, "Latin-1 prose", typed("House rules", "R\xe8gles")},
		{formRouting, "other bullets", typed("- **specialists:bookkeeper", "* **specialists:bookkeeper", "- **specialists:copywriter", "+ **specialists:copywriter", "- **specialists:surveyor", "+ **specialists:surveyor")},
		{formRouting, "no-break space", typed("- **specialists:copywriter", "-\u00a0**specialists:copywriter")},
		{formRouting, "wrapped bullets", typed(bookkeeper, bookkeeper+"\n ", surveyor, surveyor+"\n ", "Writes and", "Writes\n  and")},
		{formRouting, "quoted example", typed("## House", "```\n- **specialists:planner**: an example\n- **specialists:copywriter**: another\n```\n\n## House")},
		{formSpecialist, "quoted", typed(description, `description: "Orders the steps: all of them."`+"\n")},
		{formSpecialist, "folded", typed(description, "description: >-\n  Orders the steps:\n  all of them.\n")},
		{formSpecialist, "literal", typed(description, "description: |\n  Orders the steps:\n  all of them.\n")},
		{formSpecialist, "blank lines above", typed("---", "\n\n---")},
		{formSpecialist, "no frontmatter", typed("---\nname: planner\ndescription: ", "", "---\n", "")},
	}
	for _, file := range []string{formSchema, formRouting, formSpecialist, formProfile, formStore, formOwned} {
		forms = append(forms,
			savedForm{file, "CRLF", func(s string) string { return strings.ReplaceAll(s, "\n", "\r\n") }},
			savedForm{file, "CR", func(s string) string { return strings.ReplaceAll(s, "\n", "\r") }},
			savedForm{file, "UTF-8 mark", func(s string) string { return "\ufeff" + s }},
			savedForm{file, "UTF-16LE", inUTF16(byteorder.LittleEndian)},
			savedForm{file, "UTF-16BE", inUTF16(byteorder.BigEndian)},
			savedForm{file, "no final newline", func(s string) string { return strings.TrimSuffix(s, "\n") }},
		)
	}
	return forms
}

// formsSandbox has an account with work to do in each of its files.
func formsSandbox(t testing.TB) *sandbox {
	s := memorySandbox(t)
	s.write(formSchema, s.read("platform/templates/account-schema/SCHEMA.md"))
	s.swap(formSchema, ".git\tonly git writes here\n", "")
	s.write(formSpecialist, "---\nname: planner\ndescription: Orders the steps: all of them.\n---\n\nThe prompt.\n")
	return s
}

// runForms returns the files and what the runs said of them.
func (s *sandbox) runForms(account string) (tree, string) {
	s.t.Helper()
	said := readRunReport(s.t, s.ok("reconcile", account, "--platform", "platform", "--json")).Accounts[0]
	s.ok("disable", account, "bookkeeper")
	s.ok("reconcile", account, "--platform", "platform", "--check")
	summary := fmt.Sprint(said.Changes, said.Routing, s.ok("status", account).stdout)
	for _, finding := range said.Findings {
		if finding.Kind != "legacy-unreadable" && finding.Kind != "misread" { // these are about other readers of the form
			summary += fmt.Sprint(finding)
		}
	}
	return s.contents(account).withoutState(), summary
}

func TestSavedFormsGiveTheCleanResult(t *testing.T) {
	t.Parallel()
	clean := formsSandbox(t)
	cleanFiles, cleanSummary := clean.runForms(staleLine)
	for _, form := range savedForms() {
		inAccount := strings.TrimPrefix(form.file, staleLine+"/")
		t.Run(inAccount+"/"+form.name, func(t *testing.T) {
			s := formsSandbox(t)
			saved := form.save(s.read(form.file))
			if saved == s.read(form.file) {
				t.Fatal("the form is the clean one")
			}
			s.write(form.file, saved)
			files, summary := s.runForms(staleLine)
			if got, want := s.read(form.file), form.save(clean.read(form.file)); got != want {
				t.Errorf("the file is\n%q, want\n%q", got, want)
			}
			files[inAccount] = cleanFiles[inAccount]
			if wrong := cleanFiles.differences(files); wrong != "" || summary != cleanSummary {
				t.Errorf("%s\nthe runs said %s\nwant %s", wrong, summary, cleanSummary)
			}
		})
	}
}

func TestOddNamesAndLeftovers(t *testing.T) {
	t.Parallel()
	s := memorySandbox(t)
	const account, name = `accounts/l'été "$HOME" 会計`, `Zoë's $5 "helper" 翻訳`
	must(t, os.Rename(s.path(noFence), s.path(account)))
	for _, file := range []string{name + ".md", "x.md~", ".#x.md", "._x.md", "#x.md#", ".x.md.swp"} {
		s.write(account+"/specialists/agents/"+file, "Helps.\n")
	}
	s.ok(reconcileAll()...)
	routing := s.read(account, routingPath)
	if !strings.Contains(routing, "- **specialists:"+name+"**: Helps.\n") || strings.Count(routing, "Helps.") != 1 {
		t.Fatal(routing)
	}
	s.ok("disable", account, name)
	if strings.Contains(s.read(account, routingPath), name) {
		t.Error("its line stayed")
	}
	s.ok("enable", account, name)
	if s.read(account, routingPath) != routing {
		t.Error(s.read(account, routingPath))
	}
}

func TestAmbiguousFormsAreRefusedAlone(t *testing.T) {
	t.Parallel()
	const start, end = "<!-- sitedesk:owned-dirs:start -->\n", "<!-- sitedesk:owned-dirs:end -->\n"
	const conflict = "<<<<<<< HEAD\nours\n=======\ntheirs\n>>>>>>> main\n"
	for _, c := range []struct {
		savedForm
		line  int
		cause string
	}{
		{savedForm{formSchema, "no end marker", typed(end, "")}, 65, "has no end marker"},
		{savedForm{formSchema, "end before start", typed(start+end, end+start)}, 65, "has not started"},
		{savedForm{formSchema, "region twice", typed(end, end+start+end)}, 67, "and at line 65"},
		{savedForm{formSchema, "fence runs into the next", typed(".git\n```\n", ".git\n")}, 18, "never closed"},
		{savedForm{formSchema, "last fence never closed", typed("3\n```\n", "3\n")}, 57, "never closed"},
		{savedForm{formSchema, "merge conflict", typed("\n\n", "\n"+conflict)}, 2, "merge-conflict"},
		{savedForm{formSchema, "merge conflict in a fence", typed("\ntmp\n", "\n"+conflict)}, 35, "merge-conflict"},
		{savedForm{formRouting, "fence never closed", typed("\n\n", "\n```\n")}, 2, "never closed"},
		{savedForm{formRouting, "merge conflict", typed("\n\n", "\n"+conflict)}, 2, "merge-conflict"},
		{savedForm{formRouting, "UTF-16 with no mark", func(s string) string { return inUTF16(byteorder.LittleEndian)(s)[2:] }}, 1, "UTF-16"},
		{savedForm{formProfile, "trailing comma", typed(`London"`, `London",`)}, 9, "not valid JSON"},
		{savedForm{formProfile, "merge conflict", typed("{\n", "{\n"+conflict)}, 2, "merge-conflict"},
	} {
		t.Run(c.file[len(staleLine)+1:]+"/"+c.name, func(t *testing.T) {
			s := formsSandbox(t)
			s.write(c.file, c.save(s.read(c.file)))
			before := s.image(".")
			var got outcome
			s.untouched(c.file, func() { got = s.expect(1, reconcileAll("--json")...) })
			accounts := readRunReport(t, got).Accounts
			cause, cure, _ := strings.Cut(accounts[1].Error, "; ")
			if !strings.HasPrefix(cause, fmt.Sprintf("%s:%d: ", s.path(c.file), c.line)) || !strings.Contains(cause, c.cause) || cure == "" {
				t.Errorf("want line %d and %q: %s", c.line, c.cause, accounts[1].Error)
			}
			if outcomes := accounts[0].Outcome + " " + accounts[1].Outcome + " " + accounts[2].Outcome; outcomes != "changed failed changed" {
				t.Error(outcomes)
			}
			for _, other := range []string{formSchema, formRouting} {
				if other != c.file && s.read(other) == before[other].data {
					t.Errorf("%s did not converge", other)
				}
			}
		})
	}
}
