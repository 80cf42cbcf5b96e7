package cli

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
)

func newSettingsLint(ui *view.Console) *cobra.Command {
	var where settingsFlags
	cmd := &cobra.Command{
		Use:   "lint",
		Short: "Report every defect of a contract and its defaults",
		Long: `Report, with file:line and exit 3: a default with no row, a row with no default,
a bad class, a key given twice, a wrong declared count, a consent key that is on
by default, and a file that does not parse.`,
		Example: `  sitedesk-account settings lint --account /srv/accounts/acme
  sitedesk-account settings lint --contract platform/templates/settings/settings-classes.md`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			locate := where.place
			if where.contract != "" && where.account == "" && where.file == "" {
				locate = where.named // a template is linted from anywhere, also from inside an account
			}
			place, err := locate()
			if err != nil {
				return err
			}
			warnOfSettings(ui, place.ignored)
			files := place.read()
			if err := errors.Join(files.Contract.Err, files.Defaults.Err); err != nil {
				return err
			}
			defects := files.Lint()
			if view, err := files.View(""); err == nil && len(defects) == 0 {
				warnOfSettings(ui, view.Warnings)
			}
			if ui.JSON {
				ui.PrintJSON(struct {
					Defects []settings.Defect `json:"defects"`
				}{defects})
			} else {
				for _, d := range defects {
					ui.Printf("%v\n", d)
				}
			}
			if len(defects) > 0 {
				return &exitError{exitFound, fmt.Errorf("the lint found %s", text.Count(len(defects), "defect"))}
			}
			return nil
		},
	}
	where.register(cmd)
	jsonFlag(readOnly(cmd))
	return cmd
}
