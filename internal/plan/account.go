package plan

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// IsAccount reports whether the directory is an account, if only a damaged one.
func (d *Draft) IsAccount() bool {
	return layout.IsAccount(func(name string) bool {
		if name != layout.StateDir {
			return d.load(name).exists // the planners read these anyway
		}
		return d.wasAccount()
	})
}

// wasAccount reports whether there is state, and not just that of commands such
// as disable, which also work in a directory that has only specialists.
func (d *Draft) wasAccount() bool {
	if typ, _, _ := d.Type(layout.StateDir); !typ.IsDir() {
		return false
	}
	runs, _ := d.List(layout.HistoryDir) // none, if it cannot be read
	needsAccount := func(e Entry) bool {
		command := strings.TrimSuffix(e.Name[strings.LastIndexByte(e.Name, '_')+1:], ".json")
		return !slices.Contains([]string{"agents-md", "disable", "enable", "undo"}, command)
	}
	// Where those have pushed all others out of the history, provision's secrets/ tells.
	_, provisioned, _ := d.Type(layout.SecretsDir)
	return len(runs) == 0 || provisioned || slices.ContainsFunc(runs, needsAccount)
}

// CheckDamage returns an error for an account that only this tool's records show
// to be one, as after a "git clean".
func (d *Draft) CheckDamage() error {
	if d.load(layout.AccountFile).exists || d.load(layout.SchemaFile).exists || !d.IsAccount() {
		return nil
	}
	return &text.Error{
		File: d.Dir(), Code: text.CodeDamagedAccount,
		Cause: "it is a damaged account: account.json and SCHEMA.md are gone, so it has no rules",
		Cure:  "run provision on it, which restores them; if it is no longer an account, remove its " + layout.StateDir,
	}
}

// CheckNotRoot keeps a mistyped path from turning the directory of all accounts into one,
// whose schema would then govern every agent below it.
func (d *Draft) CheckNotRoot() error {
	if d.IsAccount() {
		return nil
	}
	entries, err := d.List(".")
	for _, e := range entries {
		if e.Name[0] == '.' {
			continue
		}
		has := func(name string) bool {
			_, exists, err := d.Type(e.Name + "/" + name)
			return exists && err == nil
		}
		if layout.IsAccount(has) {
			return &text.Error{
				File: d.Dir(), Cause: "it is a root: it holds the account " + text.Printable(e.Name),
				Cure: "name a directory inside it, or use upgrade or reconcile --all for all its accounts", Code: text.CodeUsage,
			}
		}
	}
	return err
}
