package harness

import (
	"cmp"
	"os"
	"path"
	"slices"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Off is the state of a sandbox that has not been asked for.
const Off State = "off"

// SandboxRow says whether a harness confines an agent's commands.
type SandboxRow struct {
	Harness Harness `json:"harness"`
	State   State   `json:"state"`
	Detail  string  `json:"detail,omitempty"` // what is wrong, and the cure
	Start   string  `json:"start,omitempty"`  // how Codex must be started for it

	unused bool // the harness has no hooks at all
}

// On reports whether the sandbox has been asked for.
func (r SandboxRow) On() bool { return r.State != Off }

// Enforced reports whether commands run, and are confined.
func (r SandboxRow) Enforced() bool { return r.State == Enforced }

// SandboxSummary is the sandbox of one account.
type SandboxSummary struct {
	// State is that of the first harness in use which does not enforce it, if there is one.
	State     State        `json:"state"`
	Detail    string       `json:"detail,omitempty"`
	Harnesses []SandboxRow `json:"harnesses,omitempty"` // unless it is off under all
}

// On reports whether the sandbox has been asked for under any harness.
func (s SandboxSummary) On() bool { return s.State != Off && s.State != "" }

// Enforced reports whether every harness in use confines commands.
func (s SandboxSummary) Enforced() bool { return s.State == Enforced }

// InspectSandbox is SandboxStatus as one answer, with a finding if it is on and does not work.
func (host *Host) InspectSandbox(d *plan.Draft) SandboxSummary {
	s := summarise(host.SandboxStatus(d, All()))
	if s.On() && !s.Enforced() {
		reportBlocked(d, s.Detail)
	}
	return s
}

func summarise(rows []SandboxRow) SandboxSummary {
	on := slices.DeleteFunc(slices.Clone(rows), func(r SandboxRow) bool { return r.State == Off })
	if len(on) == 0 {
		return SandboxSummary{State: Off}
	}
	if used := slices.DeleteFunc(slices.Clone(on), func(r SandboxRow) bool { return r.unused }); len(used) > 0 {
		on = used
	}
	if i := slices.IndexFunc(on, func(r SandboxRow) bool { return r.State != Enforced }); i >= 0 {
		return SandboxSummary{on[i].State, string(on[i].Harness) + ": " + on[i].Detail, rows}
	}
	summary := SandboxSummary{State: Enforced, Harnesses: rows}
	if i := slices.IndexFunc(on, func(r SandboxRow) bool { return r.Start != "" }); i >= 0 {
		summary.Detail = "codex: " + on[i].Detail
	}
	return summary
}

// userSandbox is what a user's own settings give a harness, read once a run.
type userSandbox struct {
	on  bool       // for every account and agent home
	row SandboxRow // wherever the sandbox is on
}

func (host *Host) userSandbox(h Harness) userSandbox {
	known, ok := host.sandboxes.Load(h)
	if !ok {
		known = userSandbox{sandbox.OnForUser(string(h)), host.judgeUserSandbox(h)}
		host.sandboxes.Store(h, known)
	}
	return known.(userSandbox)
}

// UserSandboxStatus is the state in agent homes, and in accounts that have no switch of their own.
func (host *Host) UserSandboxStatus(h Harness) SandboxRow {
	user := host.userSandbox(h)
	if !user.on {
		return SandboxRow{Harness: h, State: Off}
	}
	return withStart(user.row, sandbox.Scope{})
}

// SandboxStatus gives an account's row for each of the harnesses. It plans nothing.
func (host *Host) SandboxStatus(d *plan.Draft, harnesses []Harness) []SandboxRow {
	on, rows := SandboxOn(d), make([]SandboxRow, len(harnesses))
	unreadable := sync.OnceValue(func() error {
		if fault := cmp.Or(closedToOwner(d, layout.SchemaFile), closedToOwner(d, layout.AccountFile)); fault != nil {
			return fault
		}
		return sandbox.CheckAccount(d.Dir())
	})
	for i, h := range harnesses {
		user := host.userSandbox(h)
		row := &rows[i]
		switch {
		case !on && !user.on:
			*row = SandboxRow{Harness: h, State: Off}
			continue
		case h == Claude:
			*row = host.claudeSandbox(d, on, user)
		case h == Pi:
			*row = overridden(user.row, d, ".pi/settings.json", "once pi trusts the project")
		default:
			*row = withStart(user.row, sandbox.Scope{Account: d.Dir()})
		}
		if rows[i].State == Enforced && unreadable() != nil {
			rows[i].State, rows[i].Detail = Absent, "no command runs: "+unreadable().Error()
		}
	}
	return rows
}

func withStart(row SandboxRow, scope sandbox.Scope) SandboxRow {
	if row.Harness == Codex {
		row.Start = scope.CodexStart()
		if row.State == Enforced {
			row.Detail = "when started with \"" + row.Start + "\"; otherwise commands are blocked"
		}
	}
	return row
}

func (host *Host) claudeSandbox(d *plan.Draft, on bool, user userSandbox) SandboxRow {
	const cure = "run hooks install"
	row := user.row
	f, err := hookfile.Read(d, claude.SettingsFile)
	if _, registered := hookfile.FirstOwn(f.Entries); on && (registered || err != nil || row.State != Enforced) {
		file, _ := d.File(sandbox.ShellFile) // one that cannot be read is as good as missing
		row = host.judgeSandbox(Claude, host.Status(d), cure, func() string {
			return host.shellFault(d.Dir()+"/"+sandbox.ShellFile, file, f, Claude,
				func(s sandbox.Shell) bool { return samePath(s.Account, d.Dir()) })
		})
		row.unused = err == nil && !registered && !hasShellFile(d)
	} else if !Claude.hasShell(f.Doc) {
		row = overridden(row, d, claude.SettingsFile, "")
	}
	if managed := hookfile.LookUp(host.claude().Managed, "env", claudeShell); managed.Value.Exists() && row.Enforced() {
		row.State, row.Detail = Absent, managed.Fault("it overrides the sandbox's shell, so every command is blocked").Error()
	}
	return overridden(host.withPowerShell(row, f), d, claude.LocalSettingsFile, "")
}

// withPowerShell says what becomes of Claude Code's second shell, which the sandbox does not confine.
func (host *Host) withPowerShell(row SandboxRow, f hookfile.File) SandboxRow {
	files := slices.Concat(host.claude().Managed, []hookfile.File{f}, host.claude().User)
	if value, _ := claude.Variable("CLAUDE_CODE_USE_POWERSHELL_TOOL", files); !hookfile.IsYes(value) || !row.Enforced() {
		return row
	}
	row.Detail = "the guard blocks the PowerShell tool, which would run outside it"
	if e, registered := beforeEntry(f.Entries); registered && !e.Covers("PowerShell") {
		row.State, row.Detail = NotInstalled, "the PowerShell tool runs outside it, and no entry matches that tool; run hooks install"
	}
	return row
}

// overridden notices a file in the account that gives the harness another shell.
func overridden(row SandboxRow, d *plan.Draft, name, when string) SandboxRow {
	raw, _, _ := d.Read(name) // what the harness cannot read overrides nothing
	doc := hookfile.ParseSettings(name, raw).Doc
	if row.Harness == Claude {
		doc = claude.Layer(name, raw).Doc
	}
	if value := row.Harness.shellSetting(doc); value.Exists() && row.State == Enforced &&
		!samePath(value.Str, d.Dir()+"/"+sandbox.ShellFile) {
		fault := text.Error{
			File:  name,
			Line:  text.LineAt(doc.Text, value.Index),
			Cause: "it overrides the sandbox's shell with " + value.Raw + ", so every command is blocked",
			Cure:  "remove that setting",
		}
		if when != "" {
			fault.Cause += " " + when
		}
		row.State, row.Detail = Absent, fault.Error()
	}
	return row
}

func (host *Host) judgeUserSandbox(h Harness) SandboxRow {
	cure := "run hooks install --harness " + string(h) + " for the account"
	if sandbox.OnForUser(string(h)) {
		cure = "run hooks install --home --harness " + string(h)
	}
	dir, _ := sandbox.HarnessDir(string(h)) // without one, the hooks' rows say so
	row := host.judgeSandbox(h, host.UserStatus(h), cure, func() string {
		if h == Codex {
			return ""
		}
		name := dir + "/" + sandbox.ShellName
		raw, _ := hookfile.ReadOptional(dir + "/settings.json")
		settings, _ := hookfile.Parse(dir+"/settings.json", raw) // one that cannot be read sets no shell
		return host.shellFault(name, readShellFile(name), settings, h, func(s sandbox.Shell) bool { return s.Harness == string(h) })
	})
	row.unused = !h.hasUserHooks()
	if row.unused {
		row.Detail = cure
	}
	return row
}

// judgeSandbox counts the hooks too: they are what stops a harness from falling back to a plain shell.
func (host *Host) judgeSandbox(h Harness, hooks []Row, cure string, shellFault func() string) SandboxRow {
	row := SandboxRow{Harness: h, State: NotInstalled}
	if before := hooks[slices.IndexFunc(hooks, func(r Row) bool { return r.Capability == ShellBefore })]; !before.Enforced() {
		row.State, row.Detail = before.State, "its hooks are not enforced: "+before.Detail
	} else if fault := shellFault(); fault != "" {
		row.Detail = fault + "; " + cure
	} else if err := host.kernel().Err(); err != nil {
		row.State, row.Detail = Absent, "no command runs: "+err.Error()
	} else {
		row.State = Enforced
	}
	return row
}

// shellFault says what is wrong with the script at name, or with the settings that name it.
func (host *Host) shellFault(
	name string,
	file *plan.File,
	settings hookfile.File,
	h Harness,
	fits func(sandbox.Shell) bool,
) string {
	const blocked = ", so every command is blocked"
	if file == nil {
		return "the shell " + name + " is missing or unreadable" + blocked
	}
	shell, intact := sandbox.ParseShell(file.Data)
	switch value := h.shellSetting(settings.Doc); {
	case !intact || !fits(shell):
		return "the shell " + name + " was changed" + blocked
	case file.Mode&0o500 != 0o500:
		return "the shell " + name + " is not executable" + blocked
	case host.ProgramFault(shell.Program) != "":
		return host.ProgramFault(shell.Program) + blocked
	case h == OpenCode: // the plugin sets it
		return ""
	case !value.Exists():
		return settings.Name + " does not set the sandbox's shell" + blocked
	case path.Base(value.Str) != sandbox.ShellName || !samePath(path.Dir(value.Str), path.Dir(name)):
		return settings.Name + " overrides the sandbox's shell with " + value.Raw + blocked
	}
	if e, _ := beforeEntry(settings.Entries); h == Claude && !e.Covers(readTools) {
		return "no " + hookfile.BeforeEvent + " entry matches " + readTools + ", so those tools can read other accounts"
	}
	return ""
}

// reportSandbox notes what keeps Claude Code's sandbox from working and cannot be repaired.
func (host *Host) reportSandbox(d *plan.Draft) {
	if !SandboxOn(d) {
		return
	}
	if row := host.claudeSandbox(d, true, userSandbox{}); row.State != Enforced {
		reportBlocked(d, string(Claude)+": "+row.Detail)
	}
}

func reportBlocked(d *plan.Draft, detail string) {
	d.Report(plan.SandboxBlocked, sandbox.SwitchFile, 0, "the sandbox is on and does not work: "+detail)
}

// samePath also holds for a path that is only planned.
func samePath(a, b string) bool { return a == b || fileio.SameFile(a, b) }

func readShellFile(name string) *plan.File {
	info, err := os.Stat(name)
	if err != nil {
		return nil
	}
	data, _ := hookfile.ReadOptional(name) // what cannot be read is not intact
	return &plan.File{Data: data, Mode: info.Mode().Perm()}
}

func (h Harness) hasUserHooks() bool {
	file, raw, _ := h.readUserFile()
	if h.scripted() {
		return raw != ""
	}
	f, _ := hookfile.Parse(file, raw)
	_, own := hookfile.FirstOwn(f.Entries)
	return own
}
