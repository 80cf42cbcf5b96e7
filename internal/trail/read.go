package trail

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Read returns an account's events, oldest first. A line or a file that cannot
// be read hides no other, and is reported as a plan.TrailDamaged finding.
func Read(d *plan.Draft) []Event {
	var events []Event
	for _, name := range [...]string{operatorFile, jobFile, agentFile} {
		path := layout.StateDir + "/" + name
		// In this order, a file that is set aside meanwhile is seen twice, not missed.
		newer, older := readFile(d, path), readFile(d, path+olderSuffix)
		events = parse(d, path+olderSuffix, older, events)
		if !strings.HasPrefix(older, newer) {
			events = parse(d, path, newer, events)
		}
	}
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	return events
}

func readFile(d *plan.Draft, path string) string {
	raw, _, err := d.Read(path)
	if err != nil {
		d.Report(plan.TrailDamaged, path, 0, "its events are left out: "+err.Error())
	}
	return raw
}

// parse appends the events of one file.
func parse(d *plan.Draft, path, raw string, events []Event) []Event {
	number, damaged, firstDamaged := 0, 0, 0
	for line := range strings.Lines(raw) {
		number++
		// A whole line may follow the start of a torn one.
		start := max(strings.LastIndex(line, lineStart), 0)
		var e Event
		whole := json.Unmarshal([]byte(line[start:]), &e) == nil && !e.Time.IsZero() && e.Kind != ""
		if whole {
			e.Account = d.Name() // the account may have been renamed
			events = append(events, e)
		}
		if start > 0 || (!whole && strings.TrimSpace(line) != "") {
			damaged++
			if damaged == 1 {
				firstDamaged = number
			}
		}
	}
	if damaged > 0 {
		d.Report(
			plan.TrailDamaged,
			path,
			firstDamaged,
			"left out: "+text.Count(damaged, "damaged line")+"; the other events are shown",
		)
	}
	return events
}

// Covers reports whether the trail has every change since a time, but for those
// of agents. It does not if it was begun later, or if a file of it has lost events that old.
func Covers(d *plan.Draft, since time.Time) bool {
	begun := false
	for _, name := range [...]string{operatorFile, jobFile} {
		path := layout.StateDir + "/" + name
		older, wasSetAside, _ := d.Read(path + olderSuffix)
		newer, _, _ := d.Read(path)
		first, err := time.Parse(time.RFC3339, gjson.Get(cmp.Or(older, newer), "time").Str)
		early := err == nil && first.Before(since.Add(time.Second)) // a run's time has no fraction
		if wasSetAside && !early {
			return false
		}
		begun = begun || early
	}
	return begun
}

// LastRan returns when the guard last ran in the account under a harness, or the zero time.
func LastRan(d *plan.Draft, harness string) time.Time {
	raw, _, _ := d.Read(layout.StateDir + "/" + ranFile(harness))
	line, _, _ := strings.Cut(raw, "\n")
	at, _ := time.Parse(timeLayout, line)
	return at
}
