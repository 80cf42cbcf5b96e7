package harness

import (
	"cmp"
	"errors"
	"path"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// An account's own hooks are those of Claude Code.
const (
	settingsFile      = ".claude/settings.json"
	localSettingsFile = ".claude/settings.local.json"
)

// Install registers the hooks in an account. Without a program for them to run
// it only repairs. It reports whether they run the root's copy.
func (host *Host) Install(d *plan.Draft, o Options) (usesCopy bool) {
	return host.withPrivacy(d, o, func(o Options) bool {
		return host.settled.planUnlessSettled(d, o, true, func() bool { return host.install(d, o) })
	})
}

func (host *Host) install(d *plan.Draft, o Options) (usesCopy bool) {
	f, err := readHooks(d, settingsFile)
	if err != nil {
		d.Fail(err)
		return false
	}
	earlier, _ := firstOwn(f.entries)
	call := hookCall{program: host.program(o, earlier.call, CopyIn(d.Root())), account: d.Dir()}
	if host.ProgramFault(call.program) != "" {
		d.Fail(host.copies[call.program])
		return host.repair(d, o.Sandbox)
	}
	f, err = Claude.write(d, f, call, o.ReplaceLegacy)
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
	f, err := readHooks(d, settingsFile)
	if err != nil {
		d.Fail(err)
		return false
	}
	e, ok := firstOwn(f.entries)
	if !ok {
		e.call, ok = lostRegistration(d)
		// The sandbox holds only with the hooks, so an account that must have it gets them back.
		ok = ok || sandbox != nil && *sandbox && host.ProgramFault(e.call.program) == ""
	}
	if !ok {
		if sandbox != nil {
			d.Fail(writeSwitch(d, accountSwitch, *sandbox))
		}
		message := "the write guard is not registered; run hooks install"
		if len(f.entries) > 0 {
			message = "only the older guard scripts are registered; run hooks install"
		}
		d.Report(plan.GuardUnregistered, settingsFile, 0, message)
		return false
	}
	call := e.call.movedTo(d.Dir())
	if Claude.intact(f.entries, call) || isStaged(d) && Claude.fills(stagedSlots(d), f.entries, call) {
		f.program = call.program
	} else {
		f, err = Claude.write(d, f, call, false)
	}
	return host.conclude(d, f, call, sandbox, err)
}

// conclude records whether the account is guarded once f is written, by the
// same judgement as Status.
func (host *Host) conclude(d *plan.Draft, f hooksFile, call hookCall, sandbox *bool, err error) (usesCopy bool) {
	shared := CopyIn(d.Root())
	usesCopy = call.program == shared || !call.named() && fileio.SameFile(path.Dir(call.account), d.Root())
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
	if row.off != nil && path.Dir(row.off.File) == path.Dir(settingsFile) {
		d.Report(plan.GuardUnregistered, row.off.File, row.off.Line, row.off.Cause+"; "+row.off.Cure)
	} else {
		d.Report(plan.GuardUnregistered, settingsFile, 0, "the write guard is not enforced: "+row.Detail)
	}
	return usesCopy
}

// Status says whether Claude Code, started in the account, would run its hooks.
// It plans nothing.
func (host *Host) Status(d *plan.Draft) []Row {
	f, err := readHooks(d, settingsFile)
	if err != nil {
		return allRows(Claude, NotInstalled, err.Error())
	}
	return host.accountRows(d, f)
}

func (host *Host) accountRows(d *plan.Draft, f hooksFile) []Row {
	const cure = "run hooks install"
	var rows []Row
	if f.program != "" {
		rows = host.programRows(Claude, f.program, cure)
	} else {
		rows = judge{
			host:    host,
			harness: Claude,
			cure:    cure,
			staged:  isStaged(d),
			want:    func(e entry) hookCall { return e.call.movedTo(d.Dir()) },
		}.rows(f)
	}
	if fault := cmp.Or(claudeDrops(f), closedToOwner(d, settingsFile)); fault != nil {
		return switchOff(rows, fault)
	}
	if !d.Has(localSettingsFile) {
		return switchOff(rows, host.claude().stops(hooksFile{}, f))
	}
	raw, _, err := d.Read(localSettingsFile)
	if errors.Is(err, plan.ErrLink) { // Claude Code follows a link that this tool may not
		return switchOff(
			rows,
			&text.Error{
				File:  localSettingsFile,
				Cause: "it links to a file that cannot be checked and may switch the guard off",
				Cure:  "put the file itself there",
			},
		)
	}
	return switchOff(rows, host.claude().stops(claudeLayer(localSettingsFile, raw), f))
}

// movedTo is the call that the account at dir should make. Another path to the
// same directory stays, or each way of naming it would rewrite the other's.
func (c hookCall) movedTo(dir string) hookCall {
	to := hookCall{program: c.program, account: c.account}
	if c.account != dir && (!path.IsAbs(c.account) || !fileio.SameFile(c.account, dir)) {
		to.account = dir
	}
	if !c.named() {
		to.program = copyBeside(to.account)
	}
	return to
}
