package harness

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Work is counted in bytes allocated, which a busy machine does not change.
// Both sizes are too large for the caches of parsed files, which would flatter the smaller one.
func TestDuplicatesAreRemovedInLinearWork(t *testing.T) {
	const ours, theirs = `{"type": "command", "command": "sitedesk-account guard"}`, `{"type": "command", "command": "notify"}`
	repeat := func(n int, format string) string {
		parts := make([]string, n)
		for i := range parts {
			parts[i] = strings.ReplaceAll(format, "#", fmt.Sprint(i))
		}
		return strings.Join(parts, ",\n")
	}
	for name, events := range map[string]func(n int) string{
		"groups":        func(n int) string { return `"PreToolUse": [` + repeat(n, `{"hooks": [`+ours+`]}`) + `]` },
		"shared groups": func(n int) string { return `"PreToolUse": [` + repeat(n, `{"hooks": [`+ours+`, `+theirs+`]}`) + `]` },
		"one group":     func(n int) string { return `"PreToolUse": [{"matcher": "Bash", "hooks": [` + repeat(n, ours) + `]}]` },
		"events":        func(n int) string { return repeat(n, `"E#": [{"hooks": [`+ours+`]}]`) },
	} {
		work := func(n int) uint64 {
			dir, settings := installed(t, "acme", Options{})
			old := `{"hooks": {` + events(n) + `}}`
			put(t, settings, old)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			r, _ := apply(t, dir, NewHost().Repair)
			runtime.ReadMemStats(&after)
			if got := read(t, settings); r.Outcome != plan.Changed || !r.Guarded || strings.Count(got, " guard") != len(claude.Dialect.Slots()) || strings.Count(got, theirs) != strings.Count(old, theirs) {
				t.Fatalf("%s: %v\n%.2000s", name, r, got)
			}
			return after.TotalAlloc - before.TotalAlloc
		}
		if small, large := work(1200), work(9600); large > 12*small {
			t.Errorf("%s: 8 times the entries took %d times the work", name, large/small)
		}
	}
}
