package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// AccountSetting is one account's value of a key. Its source is "none" if the
// account has no such setting, or could not be read.
type AccountSetting struct {
	Account string `json:"account"`
	Setting
	Error string         `json:"error,omitempty"`
	Code  text.ErrorCode `json:"code,omitempty"`

	Warnings []error `json:"-"`
}

// Summary counts accounts by their value of a key.
type Summary struct {
	Accounts int `json:"accounts"`
	Default  int `json:"default"`
	Custom   int `json:"custom"`
	Absent   int `json:"absent"` // they have no such setting
	Failed   int `json:"failed"`
}

// GetAll reports a key for each account of a root.
func GetAll(ctx context.Context, w fleet.Walk, key string, report func(AccountSetting)) (s Summary, err error) {
	var firstCode text.ErrorCode
	read := func(d *plan.Draft) (got Reading) {
		view, err := location{account: d.Dir(), inside: ValuesPath}.readFrom(d).View(key)
		if err == nil {
			got.Warnings = view.Warnings
			got.Setting, err = view.Get(key)
		}
		if errors.Is(err, fs.ErrNotExist) || text.CodeOf(err) == text.CodeUnknownKey {
			return Reading{}
		}
		d.Fail(err)
		return got
	}
	_, err = fleet.Each(ctx, w, fleet.Options{Write: fleet.ReadOnly}, read, func(r plan.Result, got Reading) {
		if r.Outcome == plan.Skipped {
			return
		}
		s.Accounts++
		switch {
		case r.Err != nil:
			s.Failed++
			firstCode = cmp.Or(firstCode, text.CodeOf(r.Err))
		case got.Key == "":
			s.Absent++
		case got.IsDefault:
			s.Default++
		default:
			s.Custom++
		}
		if got.Key == "" {
			got.Setting = Setting{Key: key, Source: FromNowhere, Class: guarded}
		}
		report(AccountSetting{r.Account, got.Setting, r.Error, text.CodeOf(r.Err), got.Warnings})
	})
	switch {
	case err != nil:
	case s.Failed > 0:
		accounts := text.Count(s.Failed, "account")
		err = fmt.Errorf("the settings of %s could not be read; the log above gives each cause", accounts)
		err = text.WithCode(firstCode, err)
	case s.Absent == s.Accounts:
		err = &text.Error{
			Cause: "no account has a setting " + text.Printable(key),
			Cure:  "`settings list` shows an account's keys",
			Code:  text.CodeUnknownKey,
		}
	}
	return s, err
}
