// Command tstypes prints the Node module's types, from the Go types of the
// results that the commands print as JSON. Run it from the top of the checkout.
package main

import (
	"fmt"
	"log"
	"reflect"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/ops"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/hooks"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
	"github.com/sitedesk/sitedesk-account/internal/planner/undo"
	"github.com/sitedesk/sitedesk-account/internal/trail"
	"github.com/sitedesk/sitedesk-account/registry"
)

// results names the types that the module's functions return, and those in them
// whose Go name is taken or unclear without its package. Callers import these names.
var results = config{
	names: map[string]reflect.Type{
		"AccountHistory":   reflect.TypeFor[ops.AccountHistory](),
		"AccountResult":    reflect.TypeFor[plan.Result](),
		"AccountSample":    reflect.TypeFor[ops.Sample](),
		"AccountSetting":   reflect.TypeFor[ops.AccountSetting](),
		"AuditEvent":       reflect.TypeFor[trail.Event](),
		"AuditEvents":      reflect.TypeFor[ops.AuditEvents](),
		"AuditSummary":     reflect.TypeFor[ops.AuditSummary](),
		"ChangeOp":         reflect.TypeFor[plan.Op](),
		"ConsentAnswer":    reflect.TypeFor[settings.Answer](),
		"EventKind":        reflect.TypeFor[trail.Kind](),
		"Failure":          reflect.TypeFor[view.Failure](),
		"FindingKind":      reflect.TypeFor[plan.Kind](),
		"FoldedChange":     reflect.TypeFor[ops.FoldedChange](),
		"GuardCheckResult": reflect.TypeFor[ops.GuardCheckResult](),
		"GuardReason":      reflect.TypeFor[guard.Reason](),
		"GuardState":       reflect.TypeFor[hooks.State](),
		"HistorySummary":   reflect.TypeFor[ops.HistorySummary](),
		"OpenConflicts":    reflect.TypeFor[ops.OpenConflicts](),
		"RecordedRun":      reflect.TypeFor[undo.Run](),
		"Setting":          reflect.TypeFor[settings.Setting](),
		"SettingChange":    reflect.TypeFor[ops.SettingChange](),
		"SettingClass":     reflect.TypeFor[settings.Class](),
		"SettingSource":    reflect.TypeFor[settings.Source](),
		"SettingSummary":   reflect.TypeFor[ops.SettingSummary](),
		"SettingsApplied":  reflect.TypeFor[ops.SettingsApplied](),
		"SettingsLint":     reflect.TypeFor[ops.SettingsLint](),
		"SettingsList":     reflect.TypeFor[ops.SettingsList](),
		"SettingsVerdict":  reflect.TypeFor[ops.SettingsVerdict](),
		"SpecialistState":  reflect.TypeFor[registry.State](),
		"Status":           reflect.TypeFor[registry.Report](),
		"StatusSummary":    reflect.TypeFor[ops.StatusSummary](),
		"Summary":          reflect.TypeFor[plan.Summary](),
		"Switched":         reflect.TypeFor[registry.Switch](),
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
