package cli

import (
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
)

func newGuardCheck(ui *view.Console) *cobra.Command {
	var account string
	cmd := &cobra.Command{
		Use:   "check PATH...",
		Short: "Say why an agent may or may not write a path",
		Long: `Gives the verdict that a file tool would get for each path, with the rule and
its line in SCHEMA.md, and exits 2 if any is blocked.

A relative path starts at --account, or else at the working directory. Run
outside any account, it judges each path by the account that holds it.`,
		Example: "  sitedesk-account guard check --account /srv/accounts/acme output/x.txt secrets/x.env",
		RunE: func(_ *cobra.Command, paths []string) error {
			return guardCheck(ui, account, paths)
		},
	}
	accountFlag(cmd, &account)
	jsonFlag(readOnly(cmd))
	return cmd
}

type checkedPath struct {
	Path    string       `json:"path"` // as it was given
	Allowed bool         `json:"allowed"`
	Reason  guard.Reason `json:"reason,omitempty"`
	Rule    string       `json:"rule"`
	Cure    string       `json:"cure,omitempty"`
	Schema  string       `json:"schema,omitempty"`
	Line    int          `json:"line,omitempty"`
}

func guardCheck(ui *view.Console, account string, paths []string) error {
	if len(paths) == 0 || slices.Contains(paths, "") {
		return usagef("name the paths to check")
	}
	if info, err := os.Stat(account); account != "" && (err != nil || !info.IsDir()) {
		return usagef("--account: %s is not a directory", account)
	}
	var checked []checkedPath
	for _, name := range paths {
		v, err := verdictFor(account, name)
		if err != nil {
			v = guard.Failure(err)
		}
		checked = append(checked, checkedPath{name, !v.Blocked(), v.Reason, v.Why(), v.Cure, v.Schema, v.Line})
	}
	if ui.JSON {
		ui.PrintJSON(struct {
			Paths []checkedPath `json:"paths"`
		}{checked})
	} else {
		for _, c := range checked {
			printChecked(ui, c)
		}
	}
	if slices.ContainsFunc(checked, func(c checkedPath) bool { return !c.Allowed }) {
		return &exitError{code: hook.Blocked}
	}
	return nil
}

func verdictFor(account, name string) (guard.Verdict, error) {
	place := guard.PlaceFromEnvironment(account)
	if account == "" {
		place.Dir = "."
	}
	g, err := guard.New(place)
	if err == nil && account == "" && !g.InAccount() {
		var absErr error
		place.Session, absErr = filepath.Abs(name)
		g, err = guard.New(place)
		err = errors.Join(absErr, err)
	}
	if err != nil {
		return guard.Verdict{}, err
	}
	return g.Files([]effect.Write{{Path: name}}), nil
}

func printChecked(ui *view.Console, c checkedPath) {
	verdict := ui.Out.Paint(view.Good, "allowed")
	if !c.Allowed {
		verdict = ui.Out.Paint(view.Bad, "blocked") + " (" + string(c.Reason) + ")"
	}
	ui.Printf("%s: %s\n  ", text.Printable(c.Path), verdict)
	if c.Line > 0 {
		ui.Printf("%s:%d: ", text.Printable(c.Schema), c.Line)
	}
	ui.Printf("%s\n", text.Printable(c.Rule))
	if c.Cure != "" {
		ui.Printf("  %s\n", text.Printable(c.Cure))
	}
}
