package harness

import (
	"os"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

func TestEarlierEntriesStayUntilTheAccountIsPrivate(t *testing.T) {
	dir, settings := installed(t, "acme", Options{})
	must(t, os.RemoveAll(dir+"/.claude"))
	must(t, os.RemoveAll(access.Locate(dir).EntryDir()))
	call := hookfile.Call{Program: copyBeside(dir), Account: dir}
	group := func(event, matcher string) string {
		return `"` + event + `": [{"matcher": "` + matcher + `", "hooks": [{"type": "command", "command": "` + call.Command(hookfile.IsAfter(event)) + `"}]}]`
	}
	put(t, settings, `{"hooks": {`+group(hookfile.BeforeEvent, hookfile.WritingTools)+", "+group(hookfile.AfterEvent, "Bash")+", "+group(hookfile.FailureEvent, "Bash")+"}}")
	if r, _ := apply(t, dir, NewHost().Repair); r.Outcome != plan.Unchanged || !overall(t, dir).Enforced() {
		t.Fatalf("before its upgrade: %v, %v", r, overall(t, dir))
	}

	put(t, dir+"/"+access.ClaimFile, access.Entry{Private: true}.Encode())
	put(t, dir+"/"+claude.LocalSettingsFile, `{"model": "mine"}`)
	if row := overall(t, dir); row.Enforced() {
		t.Errorf("a private account with no check of prompts is %v", row)
	}
	for _, want := range []plan.Outcome{plan.Changed, plan.Unchanged} {
		if r, _ := apply(t, dir, NewHost().Repair); r.Outcome != want || !r.Guarded {
			t.Errorf("want %s, got %v", want, r)
		}
	}
	if got := read(t, settings); !strings.Contains(got, hookfile.PromptEvent) || strings.Count(got, `"onFailure"`) != 4 {
		t.Errorf("the settings are %s", got)
	}
	if got := read(t, dir+"/"+claude.LocalSettingsFile); !strings.Contains(got, hookfile.PromptEvent) || !strings.Contains(got, `"model": "mine"`) {
		t.Errorf("the local settings are %s", got)
	}
}
