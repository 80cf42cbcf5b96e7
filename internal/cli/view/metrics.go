package view

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

const (
	metricPrefix = "sitedesk_account_"
	lastSuccess  = "last_success_timestamp_seconds"
)

// Metrics is one reconcile, for Prometheus's text file collector.
type Metrics struct {
	start               time.Time
	root                string
	preview             bool
	findings            map[plan.Kind]int
	unfenced, unguarded int
	suspended           int
	releases            map[string]int // accounts by release
}

// NewMetrics starts the clock. root is empty for accounts that were named one by one.
func NewMetrics(root string, preview bool) *Metrics {
	return &Metrics{start: time.Now(), root: root, preview: preview, findings: map[plan.Kind]int{}, releases: map[string]int{}}
}

// Account counts one result.
func (m *Metrics) Account(r plan.Result) {
	for _, f := range r.Findings {
		m.findings[f.Kind]++
	}
	if r.Outcome == plan.Skipped {
		return
	}
	m.releases[cmp.Or(r.Release, unknown)]++
	if r.Suspended {
		m.suspended++
	}
	// A preview's facts are those of an account that it has not written.
	pending := func(why string) bool {
		return m.preview && slices.ContainsFunc(r.Changes, func(c plan.Change) bool { return slices.Contains(c.Why, why) })
	}
	if !r.Fenced || pending("deny-fence") || pending("template") {
		m.unfenced++
	}
	if !r.Guarded || pending("hooks") {
		m.unguarded++
	}
}

func earlierSuccess(file string) (at int64) {
	for line := range strings.Lines(file) {
		if strings.HasPrefix(line, metricPrefix+lastSuccess) {
			at, _ = strconv.ParseInt(strings.TrimSpace(line[strings.LastIndexByte(line, ' ')+1:]), 10, 64)
		}
	}
	return at
}

// Text is the file. A failed run carries the last success over from the earlier one.
func (m *Metrics) Text(s plan.Summary, succeeded bool, earlier string) string {
	now, success := time.Now(), earlierSuccess(earlier)
	if succeeded {
		success = now.Unix()
	}
	var common []string
	if m.root != "" {
		root, _ := filepath.Abs(m.root)
		common = []string{label("root", root)}
	}
	var out strings.Builder
	var family string
	gauge := func(name, help string) {
		family = metricPrefix + name
		fmt.Fprintf(&out, "# HELP %s %s\n# TYPE %[1]s gauge\n", family, help)
	}
	sample := func(value any, labels ...string) {
		set := strings.Join(append(common[:len(common):len(common)], labels...), ",")
		if set != "" {
			set = "{" + set + "}"
		}
		fmt.Fprintf(&out, "%s%s %v\n", family, set, value)
	}
	flag := map[bool]int{true: 1}

	gauge("accounts", "Accounts in the last run, by outcome.")
	sample(s.Changed, label("outcome", string(plan.Changed)))
	sample(s.Unchanged, label("outcome", string(plan.Unchanged)))
	sample(s.Skipped, label("outcome", string(plan.Skipped)))
	sample(s.Failed, label("outcome", string(plan.Failed)))
	gauge("findings", "Findings in the last run, by kind.")
	for _, kind := range plan.Kinds() {
		sample(m.findings[kind], label("kind", string(kind)))
	}
	gauge("accounts_without_fence", "Accounts not known to have a deny fence with rows after the last run.")
	sample(m.unfenced)
	gauge("accounts_without_guard", "Accounts not known to have the guard's hooks after the last run.")
	sample(m.unguarded)
	gauge("accounts_suspended", "Accounts in the last run that are suspended.")
	sample(m.suspended)
	gauge("accounts_by_release", "Accounts in the last run, by the release that their text is on.")
	for _, release := range slices.Sorted(maps.Keys(m.releases)) {
		sample(m.releases[release], label("release", release))
	}
	gauge("rollout_open", "1 while a rollout is open.")
	sample(flag[s.Rollout != nil])
	gauge("rollout_age_seconds", "How long the open rollout has been open.")
	if s.Rollout != nil {
		sample(int64(now.Sub(s.Rollout.Opened).Seconds()), label("release", s.Rollout.Release))
	}
	gauge("last_run_duration_seconds", "How long the last run took.")
	sample(strconv.FormatFloat(now.Sub(m.start).Seconds(), 'f', 3, 64))
	gauge("last_run_dry", "1 if the last run only planned.")
	sample(flag[m.preview])
	gauge("last_run_success", "1 if the last run reached every account and none failed.")
	sample(flag[succeeded])
	gauge("last_run_timestamp_seconds", "When the last run ended.")
	sample(now.Unix())
	gauge(lastSuccess, "When a run last succeeded; 0 if none has.")
	sample(success)
	return out.String()
}

func label(name, value string) string {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	return name + `="` + escape.Replace(strings.ToValidUTF8(value, "\ufffd")) + `"`
}
