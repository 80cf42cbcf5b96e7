package view

import (
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

// Setting prints text as it is, and any other value as one line of YAML.
func (ui *Console) Setting(s settings.Reading) {
	ui.Show(s, func() {
		if s.Value == nil || s.Value.Kind != yamledit.String {
			ui.Printf("%s\n", text.Printable(s.Value.String()))
			return
		}
		for line := range strings.SplitSeq(strings.TrimSuffix(s.Value.Text, "\n"), "\n") {
			if ui.Out.Terminal {
				line = PrintableWithTabs(line)
			}
			ui.Printf("%s\n", line)
		}
	})
}

// SettingsList prints a row for each setting.
func (ui *Console) SettingsList(list settings.Listing) {
	ui.Show(list, func() {
		var rows [][]string
		for _, s := range list.Settings {
			consent := "-"
			if s.Consent != nil && ui.Out.Terminal {
				consent = string(s.Consent.Answer) + " " + s.Consent.Time.Format(time.DateOnly)
			} else if s.Consent != nil {
				consent = string(s.Consent.Answer) + " " + s.Consent.Time.Format(time.RFC3339)
			}
			rows = append(rows, Cells(s.Key, string(s.Class), s.Value.String(), s.Default.String(), consent, s.Reason))
		}
		ui.Table([]string{"KEY", "CLASS", "VALUE", "DEFAULT", "CONSENT", "REASON"}, rows)
	})
}

// SettingsVerdict prints the guarded keys, one a line.
func (ui *Console) SettingsVerdict(v settings.CheckReport) {
	ui.Show(v, func() { ui.printLines(v.Guarded) })
}

// SettingsLint prints the defects, one a line.
func (ui *Console) SettingsLint(lint settings.LintReport) {
	ui.Show(lint, func() {
		for _, d := range lint.Defects {
			ui.Printf("%v\n", d)
		}
	})
}

// SettingChange logs the files that changed and says what the value is now.
func (ui *Console) SettingChange(command string, c settings.Change, write fleet.Write) {
	ui.Warn(c.Warnings...)
	ui.LogChanges("  [settings-"+command+"]", c.Result, write.Preview())
	ui.LogFindings(c.Result.Account, c.Result.Findings)
	for _, other := range c.Also {
		ui.Hint("%s shares the value through an anchor, and changes too", other)
	}
	if c.Outcome == settings.SettingDeclined && c.ValueChanged && !write.Preview() {
		ui.Hint("%s is back at its default", c.Key)
	}
	ui.FlushLog()
	ui.Show(c, func() {
		verb := "is now"
		if !c.ValueChanged {
			verb = "is already"
		} else if write.DryRun {
			verb = "would be"
		}
		if write.Diff {
			ui.PrintDiff(c.Diff)
		} else if c.Error == "" {
			ui.Printf("%s\n", text.Printable(c.Key+" "+verb+" "+c.Value.String()))
		}
	})
}

// SettingsApplied prints the keys that still need confirming, or else what was saved.
func (ui *Console) SettingsApplied(a settings.Applied, write fleet.Write) {
	ui.Warn(a.Warnings...)
	ui.LogChanges("  [settings-apply]", a.Result, write.Preview())
	ui.LogFindings(a.Result.Account, a.Result.Findings)
	ui.FlushLog()
	ui.Show(a, func() {
		verb := "saved"
		if write.DryRun {
			verb = "would save"
		}
		switch {
		case a.Error != "":
			ui.printLines(a.Guarded)
		case write.Diff:
			ui.PrintDiff(a.Diff)
		case a.Outcome == settings.SettingUnchanged:
			ui.Printf("the settings file is the same already\n")
		case len(a.Keys) == 0:
			ui.Printf("%s the file; no value differs\n", verb)
		default:
			ui.Printf("%s %s: %s\n", verb, text.Count(len(a.Keys), "setting"), text.Printable(strings.Join(a.Keys, ", ")))
		}
	})
}

func (ui *Console) printLines(lines []string) {
	for _, line := range lines {
		ui.Printf("%s\n", text.Printable(line))
	}
}

// RootSetting prints one key for every account of a root.
type RootSetting struct {
	ui   *Console
	list *List
	rows [][]string
}

// NewRootSetting starts the report of `settings get --all`.
func NewRootSetting(ui *Console) *RootSetting {
	return &RootSetting{ui: ui, list: ui.NewList("accounts")}
}

// Account adds one account's value.
func (v *RootSetting) Account(a settings.AccountSetting) {
	v.ui.Warn(a.Warnings...)
	if a.Error != "" {
		v.ui.Log("  [settings-get]", "outcome", "failed", "account", a.Account, "reason", a.Error)
	}
	v.ui.FlushLog()
	v.list.Add(a, func() {
		state, value := "custom", a.Value.String()
		switch {
		case a.Error != "":
			state, value = "unreadable", "-"
		case a.IsDefault:
			state = "default"
		case a.Value == nil:
			state, value = "absent", "-"
		}
		v.rows = append(v.rows, Cells(a.Account, state, value))
	})
}

// Close prints the table.
func (v *RootSetting) Close(s settings.Summary, err error) {
	v.list.Close(s, err, func() {
		if s.Absent < s.Accounts {
			v.ui.Table([]string{"ACCOUNT", "STATE", "VALUE"}, v.rows)
		}
	})
}
