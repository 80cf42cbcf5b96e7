package harness

import (
	"cmp"
	"io/fs"
	"path"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

const (
	whySandbox = "sandbox"
	switchText = "While this file exists, agents' shell commands run in the sandbox.\n" +
		"To switch that off: sitedesk-account hooks install --no-sandbox\n"
	readTools   = "Read|Grep|Glob" // Claude Code's
	claudeShell = "CLAUDE_CODE_SHELL"
	piShell     = "shellPath"

	accountSwitch = sandbox.SwitchFile

	shellMode fs.FileMode = 0o755
)

// SandboxOn reports whether an account has the sandbox switched on.
func SandboxOn(d *plan.Draft) bool { return d.Has(sandbox.SwitchFile) }

// Switch sets an account's sandbox and isolation without registering hooks
// there. If Claude Code has some, it gets the shell too.
func (host *Host) Switch(d *plan.Draft, o Options) (usesCopy bool) {
	o = Options{Sandbox: o.Sandbox, Isolation: o.Isolation}
	f, err := hookfile.Read(d, claude.SettingsFile)
	if _, registered := hookfile.FirstOwn(f.Entries); err == nil && registered {
		return host.Install(d, o)
	}
	return host.withPrivacy(d, o, func(o Options) bool {
		if o.Sandbox != nil {
			d.Fail(writeSwitch(d, sandbox.SwitchFile, *o.Sandbox))
		}
		return false
	})
}

func writeSwitch(d *plan.Draft, name string, on bool) error {
	if !on {
		return d.Remove(name, whySandbox, plan.Late)
	}
	if _, exists, _ := d.Read(name); exists {
		return nil
	}
	return d.Write(plan.Put{Path: name, Data: switchText, Why: whySandbox, Phase: plan.Early})
}

// accountSandbox plans an account's switch and Claude Code's shell, and returns
// the settings file as it will be. With a nil want, any part that is left shows
// that the sandbox is on, and the rest is restored.
func accountSandbox(d *plan.Draft, f hookfile.File, call hookfile.Call, want *bool) (hookfile.File, error) {
	on := SandboxOn(d) || Claude.hasShell(f.Doc) || hasShellFile(d)
	if want != nil {
		on = *want
	} else if !on {
		return f, nil
	}
	f, err := hookfile.Read(d, claude.SettingsFile)
	if err != nil {
		return f, err
	}
	call.Account = cmp.Or(call.Account, d.Dir())
	old, _, _ := d.Read(sandbox.ShellFile) // writing it reports one that cannot be read
	shell := shellPlan{
		Claude,
		call.Account + "/" + sandbox.ShellFile,
		sandbox.Shell{Program: call.Program, Account: call.Account},
		on,
	}
	shell.remember(old, f.Doc)
	writeErr := cmp.Or(
		writeSwitch(d, sandbox.SwitchFile, on),
		shell.writeScript(d, sandbox.ShellFile),
		shell.writeSettings(d, claude.SettingsFile),
	)
	if writeErr != nil {
		return f, writeErr
	}
	return hookfile.Read(d, claude.SettingsFile)
}

func hasShellFile(d *plan.Draft) bool {
	_, exists, _ := d.Read(sandbox.ShellFile)
	return exists
}

// shellPlan gives a harness the sandbox's shell, or takes it away.
type shellPlan struct {
	harness Harness
	path    string // absolute
	script  sandbox.Shell
	on      bool
}

// remember keeps the setting that the shell replaces, so that it can be restored.
func (p *shellPlan) remember(oldScript string, settings jsonedit.Doc) {
	old, _ := sandbox.ParseShell(oldScript)
	p.script.Replaces = old.Replaces
	if value := p.harness.shellSetting(settings); jsonedit.IsString(value) && !p.harness.hasShell(settings) && oldScript == "" {
		p.script.Replaces = jsonedit.Marshal(value.Str)
	}
}

func (p shellPlan) writeScript(d *plan.Draft, name string) error {
	if !p.on {
		return d.Remove(name, whySandbox, plan.Late)
	}
	return d.Write(plan.Put{Path: name, Data: p.script.String(), Mode: shellMode, Why: whySandbox, Phase: plan.Early})
}

func (p shellPlan) writeSettings(d *plan.Draft, name string) error {
	f, err := hookfile.Read(d, name)
	if err != nil {
		return err
	}
	doc := f.Doc
	replaces, _ := jsonedit.ParseObject(`{"v":` + p.script.Replaces + "}")
	switch {
	case p.on && p.harness.shellSetting(doc).Str != p.path:
		doc, err = p.harness.setShell(doc, jsonedit.Marshal(p.path))
	case !p.on && p.harness.hasShell(doc):
		doc, err = p.harness.setShell(doc, jsonedit.Member(replaces.Root(), "v").Raw)
	}
	if err != nil || doc.Text == f.Doc.Text {
		return text.InFile(name, err)
	}
	return d.Write(plan.Put{Path: name, Data: doc.Raw(), Why: whySandbox})
}

func (h Harness) shellSetting(doc jsonedit.Doc) jsonedit.Value {
	if h == Pi {
		return jsonedit.Member(doc.Root(), piShell)
	}
	return jsonedit.Member(jsonedit.Member(doc.Root(), "env"), claudeShell)
}

func (h Harness) hasShell(doc jsonedit.Doc) bool {
	return path.Base(h.shellSetting(doc).Str) == sandbox.ShellName
}

// setShell sets the shell to a JSON value, or with "" removes the setting.
func (h Harness) setShell(doc jsonedit.Doc, value string) (jsonedit.Doc, error) {
	parent, key := doc.Root(), piShell
	if h == Claude {
		parent, key = jsonedit.Member(doc.Root(), "env"), claudeShell
		switch {
		case !jsonedit.Given(parent):
			return doc.Set(doc.Root(), "env", `{"`+key+`":`+value+"}"), nil
		case !parent.IsObject():
			return doc, doc.Fault(parent, `"env" is not an object`, `write it as {"NAME": "VALUE"}`)
		case value == "" && len(parent.Map()) == 1:
			parent, key = doc.Root(), "env"
		}
	}
	if value == "" {
		return doc.Remove(parent, func(k, _ jsonedit.Value) bool { return k.Str == key }), nil
	}
	return doc.Set(parent, key, value), nil
}

func beforeEntry(entries []hookfile.Entry) (hookfile.Entry, bool) {
	return hookfile.FirstOwn(slices.DeleteFunc(slices.Clone(entries), func(e hookfile.Entry) bool { return e.Event != hookfile.BeforeEvent }))
}

// UserSandbox says what an install does to the sandbox in a user's own settings.
type UserSandbox struct {
	Switch *bool // for every account and agent home; nil leaves it
	Needed bool  // an account has the sandbox on, and so the harness needs the shell
	// Wanted says that clients' accounts will have it on. A shell of the user's own choice then stays.
	Wanted bool
}

func kernelHasSandbox() bool { return sandbox.ProbeKernel().Usable }

// SandboxFiles follow UserFiles. The shell in a user's settings is a plain one
// wherever the sandbox is off, so it stays until the user's own switch is turned off.
func (h Harness) SandboxFiles(program string, want UserSandbox) []UserFile {
	dir, _ := sandbox.HarnessDir(string(h)) // UserFiles has failed without one
	var settings jsonedit.Doc
	settingsPath, hasSettings := dir+"/settings.json", h == Claude || h == Pi
	if hasSettings {
		raw, _ := hookfile.ReadOptional(settingsPath) // planning the file reports what is wrong with it
		settings, _ = jsonedit.ParseObject(raw)
	}
	shell := shellPlan{h, dir + "/" + sandbox.ShellName, sandbox.Shell{Program: program, Harness: string(h)}, false}
	old, _ := hookfile.ReadOptional(shell.path)
	shell.remember(old, settings)
	present := sandbox.OnForUser(string(h)) || old != "" || h.hasShell(settings)
	shell.on = want.Needed || present || want.Wanted && !h.shellSetting(settings).Exists()
	if want.Switch != nil {
		shell.on = *want.Switch
	}
	if !shell.on && !present {
		return nil
	}
	var files []UserFile
	if want.Switch != nil {
		planSwitch := func(d *plan.Draft, name string) error { return writeSwitch(d, name, shell.on) }
		files = append(files, UserFile{dir + "/" + sandbox.UserSwitchName, planSwitch})
	}
	if h != Codex {
		files = append(files, UserFile{shell.path, shell.writeScript})
	}
	if hasSettings {
		files = append(files, UserFile{settingsPath, shell.writeSettings})
	}
	if !shell.on {
		slices.Reverse(files) // an install that stops halfway leaves it on
	}
	return files
}

// CheckSandbox refuses to switch the sandbox on where the kernel cannot enforce it.
func CheckSandbox(want *bool) error {
	if want == nil || !*want {
		return nil
	}
	return sandbox.ProbeKernel().Err()
}

// lostRegistration is the call of an account whose sandbox is on and whose hooks
// are gone. Without them Claude Code would run commands unconfined.
func lostRegistration(d *plan.Draft) (call hookfile.Call, lost bool) {
	if !SandboxOn(d) {
		return movedTo(call, d.Dir()), false
	}
	script, lost, _ := d.Read(sandbox.ShellFile)
	if shell, intact := sandbox.ParseShell(script); intact {
		call = hookfile.Call{Program: shell.Program, Account: shell.Account}
	}
	return movedTo(call, d.Dir()), lost
}
