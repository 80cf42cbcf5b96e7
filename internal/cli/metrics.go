package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/google/renameio/v2"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

const (
	metricPrefix = "sitedesk_account_"
	lastSuccess  = "last_success_timestamp_seconds"
)

// metrics is one reconcile, for Prometheus's text file collector.
type metrics struct {
	start               time.Time
	root                string
	preview             bool
	findings            map[plan.Kind]int
	unfenced, unguarded int
}

func (m *metrics) count(r plan.Result) {
	if r.Outcome == plan.Skipped {
		return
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

// write replaces the file. A failed run carries the last success over from it.
func (m *metrics) write(path string, s plan.Summary, succeeded bool) error {
	dir, name, err := account.Locate(path)
	if err != nil {
		return err
	}
	path = filepath.Join(dir, name)
	earlier, err := account.ReadFile(path)
	if _, absent := os.Lstat(path); err != nil && absent == nil {
		return err
	}
	now := time.Now()
	success := earlierSuccess(earlier)
	if succeeded {
		success = now.Unix()
	}
	data := m.text(s, now, succeeded, success)
	if err := renameio.WriteFile(path, []byte(data), plan.FileMode, renameio.WithTempDir(filepath.Dir(path))); err != nil {
		if errno := syscall.Errno(0); errors.As(err, &errno) {
			err = errno // without the temporary file's name
		}
		return &text.Error{File: path, Cause: "cannot write the metrics: " + err.Error(), Cure: "check that its directory exists and may be written", Err: err}
	}
	return nil
}

func earlierSuccess(file string) (at int64) {
	for line := range strings.Lines(file) {
		if strings.HasPrefix(line, metricPrefix+lastSuccess) {
			at, _ = strconv.ParseInt(strings.TrimSpace(line[strings.LastIndexByte(line, ' ')+1:]), 10, 64)
		}
	}
	return at
}

func (m *metrics) text(s plan.Summary, now time.Time, succeeded bool, success int64) string {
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
