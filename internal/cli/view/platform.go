package view

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/templates"
)

// PlatformInit shows what platform init wrote.
func (ui *Console) PlatformInit(dir string, r plan.Result, write fleet.Write) {
	ui.LogChanges("  [platform-init]", r, write.Preview())
	ui.FlushLog()
	ui.Show(r, func() {
		ui.PrintDiff(r.Diff)
		if r.Err == nil && !write.Preview() {
			ui.Printf("The platform is in %s. Edit its files, and check them with: %s platform lint %s\n",
				text.Printable(dir), Program, shellWord(dir))
		}
	})
}

// PlatformLint shows a line for each defect, or the release's id if there is none.
func (ui *Console) PlatformLint(r templates.LintReport) {
	ui.Show(r, func() {
		for _, d := range r.Defects {
			severity := ui.Out.Paint(Warning, "warning")
			if d.Refused {
				severity = ui.Out.Paint(Bad, "error")
			}
			ui.Printf("%s:%d: %s: %s\n", text.Printable(d.File), max(d.Line, 1), severity, text.Printable(d.Message))
		}
		for _, file := range r.Leftovers {
			ui.Printf("%s:1: note: it is passed over, as an editor's or a system's own\n", text.Printable(file))
		}
		for _, file := range r.Unused {
			ui.Printf("%s:1: note: no account gets it\n", text.Printable(file))
		}
		for _, value := range r.Values {
			fallback := "Every account needs it."
			if value.Default != nil {
				fallback = fmt.Sprintf("Its default is %q.", *value.Default)
			}
			ui.Printf("The value %s is in %s. %s\n", value.Name, text.Printable(strings.Join(value.Files, ", ")), fallback)
		}
		if len(r.Defects) == 0 {
			ui.Printf("No defects in release %s.\n", r.Release)
		}
	})
}

// PlatformDiff shows what changes for agents, and then the text.
func (ui *Console) PlatformDiff(d release.PlatformDiff) {
	ui.Show(d, func() {
		if d.Old.Release == d.New.Release {
			ui.Printf("Both are release %s.\n", platformName(d.Old))
			return
		}
		ui.Printf("From release %s to %s.\n", platformName(d.Old), platformName(d.New))
		for i, change := range d.Differences {
			if first := i == 0 || change.Loosens != d.Differences[i-1].Loosens; first && change.Loosens {
				ui.Printf("\n%s\n", ui.Out.Paint(Warning, "Agents may do more:"))
			} else if first {
				ui.Printf("\n%s\n", ui.Out.Paint(Strong, "Other changes for agents:"))
			}
			line, values := fmt.Sprintf("  %s %s %s", change.Subject, change.Name, change.Change), change.From+change.To
			if change.From != "" && change.To != "" {
				values = change.From + " -> " + change.To
			}
			if values != "" {
				line += ": " + values
			}
			ui.Printf("%s\n", text.Printable(line))
		}
		ui.Printf("\n")
		ui.PrintDiff(d.Diff)
	})
}

// ReleaseList shows a row for each stored release.
func (ui *Console) ReleaseList(list release.Listing) {
	ui.Show(list, func() {
		var rows [][]string
		for _, r := range list.Releases {
			state := "-"
			switch {
			case r.Error != "":
				state = "damaged"
			case r.Withdrawn:
				state = "withdrawn"
			case r.Failed:
				state = "failed"
			case r.RollingOut:
				state = "rolling out"
			case r.Current:
				state = "current"
			}
			stored := r.Time.Format(time.RFC3339)
			rows = append(rows, Cells(r.Release, cmp.Or(r.Version, "-"), stored, strconv.Itoa(r.Accounts), state))
		}
		if rows != nil {
			ui.Table([]string{"RELEASE", "VERSION", "STORED", "ACCOUNTS", "STATE"}, rows)
		}
		if list.Others > 0 {
			ui.Hint("On no stored release: %s. An upgrade gives them one.", text.Count(list.Others, "account"))
		}
	})
}

func platformName(n release.PlatformName) string { return releaseName(n.Release, n.Version) }
