package cli

import (
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
)

func newSettingsCheck(ui *view.Console) *cobra.Command {
	var where settingsFlags
	cmd := &cobra.Command{
		Use:   "check OLD NEW",
		Short: "Print the guarded settings that differ between two files",
		Long: `Compare two settings files, as a settings page does before it saves. The changed
leaves that are guarded are printed, sorted and one a line, with exit 3 if there
are any. Absent, null and "" are the same value. One of the files may be - for
standard input, and an OLD that does not exist counts as empty.`,
		Example: `  sitedesk-account settings check /srv/accounts/acme/.claude/agent-settings.yml /tmp/edited.yml`,
		Args:    exactArgs(2, "the old and the new settings file"),
		RunE: func(_ *cobra.Command, args []string) error {
			if args[0] == "-" && args[1] == "-" {
				return usagef("only one of the two files can be standard input")
			}
			place, err := where.placeOf(slices.DeleteFunc(slices.Clone(args), func(name string) bool { return name == "-" })...)
			if err != nil {
				return err
			}
			verdict, err := settings.Check(place.read().Contract, readOperand(args[0]), readOperand(args[1]))
			warnOfSettings(ui, append(place.ignored, verdict.Warnings...))
			if err != nil {
				return err
			}
			if ui.JSON {
				ui.PrintJSON(struct {
					Guarded []string `json:"guarded"`
				}{verdict.Guarded})
			} else {
				for _, key := range verdict.Guarded {
					ui.Printf("%s\n", text.Printable(key))
				}
			}
			if len(verdict.Guarded) > 0 {
				return &exitError{code: exitFound}
			}
			return nil
		},
	}
	where.registerPair(cmd)
	jsonFlag(readOnly(cmd))
	return cmd
}

// readOperand reads a file, or standard input for "-".
func readOperand(name string) settings.File {
	if name != "-" {
		return readNamed(name)
	}
	f := settings.File{Name: "standard input"}
	raw, err := io.ReadAll(io.LimitReader(os.Stdin, account.MaxFile+1))
	if f.Raw, f.Err = string(raw), text.InFile(f.Name, err); len(raw) > account.MaxFile {
		f.Err = &text.Error{File: f.Name, Cause: fmt.Sprintf("it is over the limit of %d MiB", account.MaxFile>>20)}
	}
	return f
}
