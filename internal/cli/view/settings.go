package view

import (
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
	"github.com/sitedesk/sitedesk-account/internal/ops"
)

// Setting prints text as it is, and any other value as one line of YAML.
func (ui *Console) Setting(s ops.Setting) {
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
func (ui *Console) SettingsList(list ops.SettingsList) {
	ui.Show(list, func() {
		var rows [][]string
		for _, s := range list.Settings {
			consent := "-"
			if s.Consent != nil {
				consent = string(s.Consent.Answer) + " " + s.Consent.Time.Format(time.RFC3339)
			}
			rows = append(rows, Cells(s.Key, string(s.Class), s.Value.String(), s.Default.String(), consent, s.Reason))
		}
		ui.Table([]string{"KEY", "CLASS", "VALUE", "DEFAULT", "CONSENT", "REASON"}, rows)
	})
}

// SettingsVerdict prints the guarded keys, one a line.
func (ui *Console) SettingsVerdict(v ops.SettingsVerdict) {
	ui.Show(v, func() {
		for _, key := range v.Guarded {
			ui.Printf("%s\n", text.Printable(key))
		}
	})
}

// SettingsLint prints the defects, one a line.
func (ui *Console) SettingsLint(lint ops.SettingsLint) {
	ui.Show(lint, func() {
		for _, d := range lint.Defects {
			ui.Printf("%v\n", d)
		}
	})
}

// SettingChange logs the files that changed and says what the value is now.
func (ui *Console) SettingChange(command string, c ops.SettingChange, write ops.Write) {
	ui.Warn(c.Warnings...)
	ui.LogChanges("  [settings-"+command+"]", c.Result, write.Preview())
	for _, other := range c.Also {
		ui.Hint("%s shares the value through an anchor, and changes too", other)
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
