package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
	"github.com/sitedesk/sitedesk-account/internal/trail"
)

type auditDocument struct {
	Events        []trail.Event
	CompleteSince map[trail.Stream]time.Time
}

func readAudit(t *testing.T, got outcome) (document auditDocument) {
	t.Helper()
	if err := json.Unmarshal([]byte(got.stdout), &document); err != nil || got.code != 0 {
		t.Fatalf("%v: exit %d, %.2000s", err, got.code, got.stderr)
	}
	return document
}

// The bulk of the events goes through the function that commands and the guard call, which spares 20,000 starts.
func TestOperatorsEventsAndRunsOutlastAFlood(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	const account, events = "root/acme", 10_000
	s, long := memorySandbox(t), strings.Repeat("x", trail.MaxValue)
	s.ok(withTemplates("provision", account, "--why", "the first")...)
	for i := range events {
		change := trail.Event{Kind: trail.Change, Command: "enable", Run: fmt.Sprint(i), Subject: long, Actor: long, Why: long, Path: long, Call: long}
		must(t, trail.Append(s.path(account), change))
	}
	last := readRunReport(t, s.ok("disable", account, "bookkeeper", "--json")).Run
	for i := range events {
		must(t, trail.Append(s.path(account), trail.Event{Kind: trail.Blocked, Reason: "top-level", Path: fmt.Sprint(i, long[:200])}))
	}
	for i := range 100 {
		s.ok("settings", "set", "replies.tone", fmt.Sprint("tone ", i), "--account", account)
	}

	cmd := s.command("audit", account, "--json")
	out := &peakWatcher{cmd: cmd}
	cmd.Stdout = out
	must(t, cmd.Run())
	if out.peak == 0 || out.peak > out.text.Len()/2 {
		t.Errorf("listing %d MiB of events took %d MiB", out.text.Len()>>20, out.peak>>20)
	}
	all := readAudit(t, outcome{stdout: out.text.String()})
	counts := map[string]int{}
	for i, e := range all.Events {
		counts[e.Command]++
		if i > 0 && e.Time.Before(all.Events[i-1].Time) {
			t.Fatalf("event %d is out of order", i)
		}
	}
	if all.Events[0].Why != "the first" || counts["enable"] != events || counts["settings set"] != 100 || counts[""] >= events {
		t.Errorf("the first event is of %q; counts: %v", all.Events[0].Command, counts)
	}
	oldestBlock := all.Events[events+2]
	if len(all.CompleteSince) != 1 || oldestBlock.Kind != trail.Blocked || !all.CompleteSince[trail.Agent].Equal(oldestBlock.Time) {
		t.Errorf("complete since %v, and the oldest block is of %v", all.CompleteSince, oldestBlock.Time)
	}
	if got := s.ok("audit", account, "--summary"); !strings.Contains(got.stderr, "The agent's events are complete from ") {
		t.Error(got.stderr)
	}

	s.ok("undo", account, "--run", last)
	s.read(account, "specialists/agents/bookkeeper.md")
}

// peakWatcher takes a command's output, and notes the most memory of its own that the command has had meanwhile.
type peakWatcher struct {
	cmd  *exec.Cmd
	text strings.Builder
	peak int
}

func (w *peakWatcher) Write(data []byte) (int, error) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", w.cmd.Process.Pid)) // it may have ended
	if _, rest, ok := strings.Cut(string(status), "RssAnon:"); ok {
		kilobytes, _ := strconv.Atoi(strings.Fields(rest)[0])
		w.peak = max(w.peak, kilobytes<<10)
	}
	return w.text.Write(data)
}

// Formats 1 and 2 set the operator's file aside when it was full, and so may have dropped the one before.
func TestOperatorsFileThatWasSetAsideIsReadAndStays(t *testing.T) {
	t.Parallel()
	const account = "root/acme"
	s, file := memorySandbox(t), "root/acme/"+stateFolder+"/audit-operator.jsonl"
	s.ok(withTemplates("provision", account, "--why", "the first")...)
	must(t, os.Rename(s.path(file), s.path(file+".1")))
	for range 2 * trail.MaxFileSize / trail.MaxValue {
		must(t, trail.Append(s.path(account), trail.Event{Kind: trail.Change, Command: "hold", Why: strings.Repeat("x", trail.MaxValue)}))
	}
	all := readAudit(t, s.ok("audit", account, "--json"))
	if first := all.Events[0]; first.Why != "the first" || !all.CompleteSince[trail.Operator].Equal(first.Time) {
		t.Errorf("the first event is of %q; complete since %v", first.Command, all.CompleteSince)
	}
}
