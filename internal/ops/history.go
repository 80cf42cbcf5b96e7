package ops

import (
	"context"
	"fmt"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/undo"
)

// AccountHistory is the recorded runs of one account, oldest first.
type AccountHistory struct {
	Account string     `json:"account"`
	Runs    []undo.Run `json:"runs"`
	Error   string     `json:"error,omitempty"`

	Result plan.Result `json:"-"`
}

// HistorySummary counts what History read.
type HistorySummary struct {
	Accounts int `json:"accounts"`
	Records  int `json:"records"`
	Failed   int `json:"failed"`
}

// History reports each account's runs, or with an id only that run.
func History(ctx context.Context, w Walk, id string, withDiff bool, report func(AccountHistory)) (HistorySummary, error) {
	records := 0
	read := func(d *plan.Draft) []undo.Run { return undo.List(d, id, withDiff) }
	summary, err := walk(ctx, w, fleet.Options{DryRun: true, AnyDir: true}, read, func(r plan.Result, runs []undo.Run) {
		records += len(runs)
		report(AccountHistory{Account: r.Account, Runs: append([]undo.Run{}, runs...), Error: r.Error, Result: r})
	})
	if err == nil && summary.Failed > 0 {
		err = fmt.Errorf("the history of %s could not be read whole; the log above gives each cause", text.Count(summary.Failed, "account"))
	} else if err == nil && records == 0 && id != "" {
		err = noSuchRun(w.Paths[0], id)
	}
	return HistorySummary{summary.Accounts, records, summary.Failed}, err
}

// Undone is what Undo came to.
type Undone struct {
	plan.Summary
	Undoes string // the run that was taken back
}

// Undo takes a run back, or without an id an account's latest. With force it
// also replaces files that have changed since.
func Undo(ctx context.Context, w Walk, write Write, id string, force bool, report func(plan.Result)) (done Undone, err error) {
	opts := write.options("undo")
	opts.AnyDir = true
	done.Summary, err = walk(ctx, w, opts, undo.Undo{Run: id, Force: force}.Plan, func(r plan.Result, run string) {
		done.Undoes = max(done.Undoes, run)
		report(r)
	})
	if err == nil && done.Undoes == "" && done.Failed == 0 {
		err = noSuchRun(w.Paths[0], id)
	}
	return done, err
}

func noSuchRun(dir, id string) error {
	if id == "" {
		return &text.Error{File: dir, Cause: "no run is recorded there", Cure: "there is nothing to take back"}
	}
	return &text.Error{File: dir, Cause: fmt.Sprintf("no run %q is recorded there", id), Cure: "history lists the runs that are kept"}
}
