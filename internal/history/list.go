package history

import (
	"cmp"
	"context"
	"fmt"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// AccountRuns is the recorded runs of one account, oldest first.
type AccountRuns struct {
	Account string         `json:"account"`
	Runs    []Run          `json:"runs"`
	Error   string         `json:"error,omitempty"`
	Code    text.ErrorCode `json:"code,omitempty"`

	Result plan.Result `json:"-"`
}

// Summary counts what History read.
type Summary struct {
	Accounts int `json:"accounts"`
	Records  int `json:"records"`
	Failed   int `json:"failed"`
}

// List reports each account's runs, or with an id only that run.
func List(ctx context.Context, w fleet.Walk, id string, withDiff bool, report func(AccountRuns)) (Summary, error) {
	records, firstCode := 0, text.ErrorCode("")
	read := func(d *plan.Draft) []Run { return runsOf(d, id, withDiff) }
	opts := fleet.Options{Write: fleet.ReadOnly, AnyDir: true}
	summary, err := fleet.Each(ctx, w, opts, read, func(r plan.Result, runs []Run) {
		records += len(runs)
		firstCode = cmp.Or(firstCode, r.Code)
		report(AccountRuns{Account: r.Account, Runs: append([]Run{}, runs...), Error: r.Error, Code: r.Code, Result: r})
	})
	if err == nil && summary.Failed > 0 {
		accounts := text.Count(summary.Failed, "account")
		err = fmt.Errorf("the history of %s could not be read whole; the log above gives each cause", accounts)
		err = text.WithCode(firstCode, err)
	} else if err == nil && records == 0 && id != "" {
		err = noSuchRun(w.Paths[0], id)
	}
	return Summary{summary.Accounts, records, summary.Failed}, err
}
