package hooks

import (
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

const (
	settingsFile      = ".claude/settings.json"
	localSettingsFile = ".claude/settings.local.json"
)

// Registration is what an account's settings file says of the guard.
type Registration struct {
	State State
	// UsesCopy is set when the hooks run the copy beside the account, which the
	// caller then has to keep there.
	UsesCopy bool
}

// Install registers the Claude Code hooks in an account.
func Install(d *plan.Draft, o Options) Registration {
	f, err := readHooks(d, settingsFile)
	if err != nil {
		d.Fail(err)
		return Registration{State: NotInstalled}
	}
	call := hookCall{program: o.GuardBin, account: d.Dir}
	if e, ok := firstOwn(f.entries); ok && call.program == "" && e.call.named() && programFault(e.call.program) == "" {
		call.program = e.call.program
	}
	if call.program == "" {
		call.program = copyBeside(d.Dir)
	}
	f, err = Claude.write(d, f, call, o.ReplaceLegacy)
	return registered(d, f, call, err)
}

// Repair puts this tool's own entries right, and notes an account that has none.
func Repair(d *plan.Draft) Registration {
	if raw, _, _ := d.Read(settingsFile); isPristine(raw, d.Dir) {
		d.Guarded = true
		return Registration{Enforced, true}
	}
	f, err := readHooks(d, settingsFile)
	if err != nil {
		d.Fail(err)
		return Registration{State: NotInstalled}
	}
	e, ok := firstOwn(f.entries)
	if !ok {
		state, message := NotInstalled, "the write guard is not registered; run hooks install"
		if len(f.entries) > 0 {
			state, message = Legacy, "only the older guard scripts are registered; run hooks install"
		}
		d.Report(plan.GuardUnregistered, settingsFile, 0, message)
		return Registration{State: state}
	}
	call := e.call.movedTo(d.Dir)
	if !Claude.intact(f.entries, call) {
		f, err = Claude.write(d, f, call, false)
	}
	return registered(d, f, call, err)
}

func registered(d *plan.Draft, f hooksFile, call hookCall, err error) Registration {
	d.Fail(err)
	d.Guarded = false
	r := Registration{Enforced, call.program == copyBeside(d.Dir)}
	if !r.UsesCopy && !call.named() {
		r.UsesCopy = sameFile(path.Dir(call.account), path.Dir(d.Dir))
	}
	switch fault := claudeIgnores(f.doc); {
	case err != nil:
		r.State = NotInstalled
	case fault != nil:
		r.State = Absent
		finding := plan.Finding{Kind: plan.GuardUnregistered, Path: settingsFile, Line: fault.Line, Message: fault.Cause + "; " + fault.Cure}
		if !slices.Contains(d.Findings, finding) {
			d.Findings = append(d.Findings, finding)
		}
	default:
		d.Guarded = true
	}
	return r
}

func readHooks(d *plan.Draft, name string) (hooksFile, error) {
	raw, _, err := d.Read(name)
	return parseHooks(name, raw, err)
}

// named reports a program that --guard-bin gave, not one of this tool's copies.
func (c hookCall) named() bool {
	if c.account == "" {
		return path.IsAbs(c.program) && !strings.HasSuffix(c.program, "/"+copyInRoot) && !strings.HasSuffix(c.program, "/"+copyInHome)
	}
	return path.IsAbs(c.program) && c.program != copyBeside(c.account)
}

// movedTo is the call that the account at dir should make. Another path to the
// same directory stays, or each way of naming it would rewrite the other's.
func (c hookCall) movedTo(dir string) hookCall {
	to := hookCall{program: c.program, account: c.account}
	if c.account != dir && (!path.IsAbs(c.account) || !sameFile(c.account, dir)) {
		to.account = dir
	}
	if !c.named() {
		to.program = copyBeside(to.account)
	}
	return to
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// pristine is the settings file of a new account, cut at each place where the
// root's path or the account's stands, in turn.
var pristine = sync.OnceValue(func() []string {
	const mark = "\ufdd0"
	var doc jsonedit.Doc
	for _, s := range Claude.slots() {
		doc, _ = Claude.fill(doc, s, hookCall{program: mark + "/" + copyInRoot, account: mark}) // an empty file cannot be at fault
	}
	return strings.Split(doc.Text, mark)
})

// isPristine recognises, without parsing it, a file that holds only what Install wrote.
func isPristine(raw, dir string) bool {
	for i := range len(dir) {
		if c := dir[i]; c < ' ' || c == '\'' || c == '"' || c == '\\' {
			return false // it would have to be escaped
		}
	}
	paths := [2]string{dir[:max(strings.LastIndexByte(dir, '/'), 0)], dir}
	for i, part := range pristine() {
		var ok bool
		if i > 0 {
			if raw, ok = strings.CutPrefix(raw, paths[(i-1)%2]); !ok {
				return false
			}
		}
		if raw, ok = strings.CutPrefix(raw, part); !ok {
			return false
		}
	}
	return raw == ""
}

// Status says whether Claude Code, started in the account, would run its hooks.
// It plans nothing. Overall makes one answer of the rows.
func Status(d *plan.Draft) []Row {
	f, err := readHooks(d, settingsFile)
	if err != nil {
		return allRows(Claude, NotInstalled, err.Error())
	}
	rows := Claude.rows(f, func(e entry) hookCall { return e.call.movedTo(d.Dir) }, nil, "run hooks install")
	if fault := claudeIgnores(f.doc); fault != nil {
		return switchOff(rows, text.InFile(settingsFile, fault).Error())
	}
	if raw, _, _ := d.Read(localSettingsFile); isTrue(raw, disableHooks) {
		return switchOff(rows, localSettingsFile+" sets "+disableHooks+"; remove that")
	}
	return switchOff(rows, machineSwitch())
}
