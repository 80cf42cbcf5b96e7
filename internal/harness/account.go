package harness

import (
	"cmp"
	"errors"
	"path"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Install registers the hooks in an account. Without a program for them to run
// it only repairs. It reports whether they run the root's copy.
func (host *Host) Install(d *plan.Draft, o Options) (usesCopy bool) {
	return host.withPrivacy(d, o, func(o Options) bool {
		return host.settled.planUnlessSettled(d, o, true, func() bool { return host.install(d, o) })
	})
}

func (host *Host) install(d *plan.Draft, o Options) (usesCopy bool) {
	f, err := hookfile.Read(d, claude.SettingsFile)
	if err != nil {
		d.Fail(err)
		return false
	}
	earlier, _ := hookfile.FirstOwn(f.Entries)
	call := hookfile.Call{Program: host.program(o, earlier.Call, CopyIn(d.Root())), Account: d.Dir()}
	if host.ProgramFault(call.Program) != "" {
		d.Fail(host.copies[call.Program])
		return host.repair(d, o.Sandbox)
	}
	f, err = claude.Dialect.Write(d, f, call, o.ReplaceLegacy)
	return host.conclude(d, f, call, o.Sandbox, err)
}

// Repair puts this tool's own entries right, and registers nothing in an
// account that has none. It reports whether they run the root's copy.
func (host *Host) Repair(d *plan.Draft) (usesCopy bool) {
	return host.withPrivacy(d, Options{}, func(o Options) bool {
		return host.settled.planUnlessSettled(d, o, false, func() bool { return host.repair(d, o.Sandbox) })
	})
}

func (host *Host) repair(d *plan.Draft, sandbox *bool) (usesCopy bool) {
	f, err := hookfile.Read(d, claude.SettingsFile)
	if err != nil {
		d.Fail(err)
		return false
	}
	e, ok := hookfile.FirstOwn(f.Entries)
	if !ok {
		e.Call, ok = lostRegistration(d)
		// The sandbox holds only with the hooks, so an account that must have it gets them back.
		ok = ok || sandbox != nil && *sandbox && host.ProgramFault(e.Call.Program) == ""
	}
	if !ok {
		if sandbox != nil {
			d.Fail(writeSwitch(d, accountSwitch, *sandbox))
		}
		message := "the write guard is not registered; run hooks install"
		if len(f.Entries) > 0 {
			message = "only the older guard scripts are registered; run hooks install"
		}
		d.Report(plan.GuardUnregistered, claude.SettingsFile, 0, message)
		return false
	}
	call := movedTo(e.Call, d.Dir())
	if claude.Dialect.Intact(f.Entries, call) || isStaged(d) && claude.Dialect.Fills(stagedSlots(d), f.Entries, call) {
		f.Program = call.Program
	} else {
		f, err = claude.Dialect.Write(d, f, call, false)
	}
	return host.conclude(d, f, call, sandbox, err)
}

// conclude records whether the account is guarded once f is written, by the
// same judgement as Status.
func (host *Host) conclude(d *plan.Draft, f hookfile.File, call hookfile.Call, sandbox *bool, err error) (usesCopy bool) {
	shared := CopyIn(d.Root())
	usesCopy = call.Program == shared || !isNamed(call) && fileio.SameFile(path.Dir(call.Account), d.Root())
	if err == nil && usesCopy {
		err = host.copies[shared]
	}
	if err == nil {
		err = restoreMode(d)
	}
	if err == nil {
		f, err = accountSandbox(d, f, call, sandbox)
	}
	if err == nil && !isStaged(d) {
		err = checkPromptsInSubfolders(d, call)
	}
	d.Fail(err)
	if err != nil {
		return usesCopy
	}
	row := Overall(host.accountRows(d, f))
	d.Guarded = row.State == Enforced
	if d.Guarded {
		host.reportSandbox(d)
		return usesCopy
	}
	if row.off != nil && path.Dir(row.off.File) == path.Dir(claude.SettingsFile) {
		d.Report(plan.GuardUnregistered, row.off.File, row.off.Line, row.off.Cause+"; "+row.off.Cure)
	} else {
		d.Report(plan.GuardUnregistered, claude.SettingsFile, 0, "the write guard is not enforced: "+row.Detail)
	}
	return usesCopy
}

// Status says whether Claude Code, started in the account, would run its hooks.
// It plans nothing.
func (host *Host) Status(d *plan.Draft) []Row {
	f, err := hookfile.Read(d, claude.SettingsFile)
	if err != nil {
		return allRows(Claude, NotInstalled, err.Error())
	}
	return host.accountRows(d, f)
}

func (host *Host) accountRows(d *plan.Draft, f hookfile.File) []Row {
	const cure = "run hooks install"
	var rows []Row
	if f.Program != "" {
		rows = host.programRows(Claude, f.Program, cure)
	} else {
		rows = judge{
			host:    host,
			harness: Claude,
			cure:    cure,
			staged:  isStaged(d),
			want:    func(e hookfile.Entry) hookfile.Call { return movedTo(e.Call, d.Dir()) },
		}.rows(f)
	}
	if fault := cmp.Or(claude.Drops(f), closedToOwner(d, claude.SettingsFile)); fault != nil {
		return switchOff(rows, fault)
	}
	if !d.Has(claude.LocalSettingsFile) {
		return switchOff(rows, host.claude().Stops(hookfile.File{}, f))
	}
	raw, _, err := d.Read(claude.LocalSettingsFile)
	if errors.Is(err, plan.ErrLink) { // Claude Code follows a link that this tool may not
		return switchOff(rows, &text.Error{
			File:  claude.LocalSettingsFile,
			Cause: "it links to a file that cannot be checked and may switch the guard off",
			Cure:  "put the file itself there",
		})
	}
	return switchOff(rows, host.claude().Stops(claude.Layer(claude.LocalSettingsFile, raw), f))
}

// movedTo is the call that the account at dir should make. Another path to the
// same directory stays, or each way of naming it would rewrite the other's.
func movedTo(c hookfile.Call, dir string) hookfile.Call {
	to := hookfile.Call{Program: c.Program, Account: c.Account}
	if c.Account != dir && (!path.IsAbs(c.Account) || !fileio.SameFile(c.Account, dir)) {
		to.Account = dir
	}
	if !isNamed(c) {
		to.Program = copyBeside(to.Account)
	}
	return to
}

// StatusAtStart is Status for Claude Code started in the account with these arguments.
func (host *Host) StatusAtStart(d *plan.Draft, args []string) []Row {
	start := cmdline.Start{Dir: d.Dir(), Args: args}
	if flag := start.HasFlag("-w", "--worktree"); flag != "" && !worktreesHaveHooks(d) {
		cause := flag + " starts Claude Code in a worktree without the account's settings"
		return switchOff(host.Status(d), &text.Error{Cause: cause, Cure: homeCure})
	}
	return switchOff(host.Status(d), host.claude().StopsStart(start, "project"))
}
