// Command tstypes prints the Node module's types, from the Go types of the
// results that the commands print as JSON. Run it from the top of the checkout.
package main

import (
	"fmt"
	"log"
	"reflect"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/history"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/status"
	"github.com/sitedesk/sitedesk-account/internal/trail"
	"github.com/sitedesk/sitedesk-account/provision"
	"github.com/sitedesk/sitedesk-account/registry"
)

// results names the types that the module's functions return, and those in them
// whose Go name is taken or unclear without its package. Callers import these names.
var results = config{
	names: map[string]reflect.Type{
		"AccountHistory":   reflect.TypeFor[history.AccountRuns](),
		"AccountResult":    reflect.TypeFor[plan.Result](),
		"AccountSample":    reflect.TypeFor[plan.Sample](),
		"AccountSetting":   reflect.TypeFor[settings.AccountSetting](),
		"AuditEvent":       reflect.TypeFor[trail.Event](),
		"AuditEvents":      reflect.TypeFor[history.AuditEvents](),
		"AuditStream":      reflect.TypeFor[trail.Stream](),
		"AuditSummary":     reflect.TypeFor[history.AuditSummary](),
		"ChangeOp":         reflect.TypeFor[plan.Op](),
		"ConsentAnswer":    reflect.TypeFor[settings.Answer](),
		"EventKind":        reflect.TypeFor[trail.Kind](),
		"Failure":          reflect.TypeFor[view.Failure](),
		"FindingKind":      reflect.TypeFor[plan.Kind](),
		"FoldedChange":     reflect.TypeFor[view.FoldedChange](),
		"GuardCheckResult": reflect.TypeFor[hook.CheckResult](),
		"GuardReason":      reflect.TypeFor[guard.Reason](),
		"GuardState":       reflect.TypeFor[harness.State](),
		"HistorySummary":   reflect.TypeFor[history.Summary](),
		"ListSummary":      reflect.TypeFor[provision.ListSummary](),
		"OpenConflicts":    reflect.TypeFor[provision.OpenConflicts](),
		"RecordedRun":      reflect.TypeFor[history.Run](),
		"Setting":          reflect.TypeFor[settings.Setting](),
		"SettingChange":    reflect.TypeFor[settings.Change](),
		"SettingClass":     reflect.TypeFor[settings.Class](),
		"SettingSource":    reflect.TypeFor[settings.Source](),
		"SettingSummary":   reflect.TypeFor[settings.Summary](),
		"SettingOutcome":   reflect.TypeFor[settings.Outcome](),
		"SettingsApplied":  reflect.TypeFor[settings.Applied](),
		"SettingsLint":     reflect.TypeFor[settings.LintReport](),
		"SettingsList":     reflect.TypeFor[settings.Listing](),
		"SettingsVerdict":  reflect.TypeFor[settings.CheckReport](),
		"SpecialistState":  reflect.TypeFor[status.State](),
		"Status":           reflect.TypeFor[status.Report](),
		"StatusSummary":    reflect.TypeFor[status.Summary](),
		"Summary":          reflect.TypeFor[plan.Summary](),
		"Switched":         reflect.TypeFor[registry.Switched](),
	},
	fields: map[string]string{
		"Status.guard":   `Exclude<GuardState, "off">`,
		"Status.edited":  "string[] | null",
		"Status.plugins": "string[] | null",
	},
}

func main() {
	out, err := generate(".", results)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Print(out)
}
