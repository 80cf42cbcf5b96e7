package harness

import (
	"cmp"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/harness/codex"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookscript"
	"github.com/sitedesk/sitedesk-account/internal/harness/opencode"
	"github.com/sitedesk/sitedesk-account/internal/harness/pi"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// userFile is where a harness looks for the hooks of the user who runs this.
func (h Harness) userFile() (string, error) {
	name := claude.UserFile
	switch h {
	case Codex:
		name = codex.UserFile
	case OpenCode:
		name = opencode.UserFile
	case Pi:
		name = pi.UserFile
	}
	dir, err := sandbox.HarnessDir(string(h))
	return filepath.Join(dir, name), err
}

// userCall is the call that a user's own hooks make.
func (h Harness) userCall(program string) hookfile.Call {
	if h == Claude {
		return hookfile.Call{Program: program}
	}
	return hookfile.Call{Program: program, Harness: string(h)}
}

// UserProgram is the program for a user's own hooks to run.
func (host *Host) UserProgram(h Harness, o Options, copyPath string) string {
	var earlier hookfile.Entry
	file, raw, _ := h.readUserFile()
	if h.scripted() {
		earlier.Call.Program = hookscript.Program(raw)
	} else if f, err := hookfile.Parse(file, raw); err == nil {
		earlier, _ = hookfile.FirstOwn(f.Entries)
	}
	return host.program(o, earlier.Call, copyPath)
}

// UserFile is one of a user's own files, with its planner. That is given a
// draft of a directory above the file, and the file's name from there.
type UserFile struct {
	Path string
	Plan func(d *plan.Draft, name string) error
}

// UserFiles register a harness's hooks in the user's own settings, where they
// serve every account and agent home. Each file depends on those before it.
func (h Harness) UserFiles(program string, o Options) ([]UserFile, error) {
	file, err := h.userFile()
	if h.scripted() {
		return []UserFile{{file, func(d *plan.Draft, name string) error { return hookscript.Write(d, name, h.script(program)) }}}, err
	}
	var written hookfile.File
	files := []UserFile{{file, func(d *plan.Draft, name string) error {
		f, err := hookfile.Read(d, name)
		if err == nil {
			written, err = h.dialect().Write(d, f, h.userCall(program), o.ReplaceLegacy)
		}
		return err
	}}}
	if h == Codex && o.Trust {
		files = append(files, UserFile{codex.ConfigBeside(file), func(d *plan.Draft, name string) error {
			return codex.WriteTrust(d, name, file, written.Entries)
		}})
	}
	return files, err
}

// readUserFile reads an absent file as empty.
func (h Harness) readUserFile() (file, raw string, err error) {
	if file, err = h.userFile(); err == nil {
		raw, err = hookfile.ReadOptional(file)
	}
	return file, raw, err
}

// UserStatus says whether the hooks in the user's own settings would run.
func (host *Host) UserStatus(h Harness) []Row { return host.UserStatusAt(h, cmdline.Start{}) }

// UserStatusAt is UserStatus for one start.
func (host *Host) UserStatusAt(h Harness, start cmdline.Start) []Row {
	cure := "run hooks install --home --harness " + string(h)
	file, raw, err := h.readUserFile()
	if err != nil {
		return allRows(h, NotInstalled, err.Error())
	}
	if h.scripted() {
		return host.scriptStatus(h, file, raw, cure, start)
	}
	f, err := hookfile.Parse(file, raw)
	if err != nil {
		return allRows(h, NotInstalled, err.Error())
	}
	j := judge{host: host, harness: h, cure: cure, want: func(e hookfile.Entry) hookfile.Call { return h.userCall(e.Call.Program) }}
	if h == Codex {
		return codexStatus(f, j, start)
	}
	return switchOff(j.rows(f), cmp.Or(claude.Drops(f), host.claude().StopsStart(start, "user")))
}

func codexStatus(f hookfile.File, j judge, start cmdline.Start) []Row {
	config, err := codex.ReadConfig(f.Name)
	if err != nil {
		return switchOff(j.rows(f), &text.Error{Cause: err.Error()})
	}
	j.trust = func(e hookfile.Entry) (State, string) {
		switch {
		case config.Disables(f.Name, e):
			return Absent, codex.ConfigBeside(f.Name) + " switches this hook off; switch it on with /hooks in Codex"
		case !config.Trusts(f.Name, e):
			return AwaitingTrust, codex.TrustStep
		}
		return Enforced, ""
	}
	return switchOff(j.rows(f), cmp.Or(codex.Stops(config, start), codex.Drops(f)))
}

func (h Harness) scripted() bool { return h == OpenCode || h == Pi }

func (h Harness) script(program string) string {
	if h == Pi {
		return pi.Script(program)
	}
	return opencode.Script(program)
}

func (host *Host) scriptStatus(h Harness, file, script, cure string, start cmdline.Start) []Row {
	program := hookscript.Program(script)
	switch {
	case script == "":
		return allRows(h, NotInstalled, cure)
	case script != h.script(program):
		return allRows(h, NotInstalled, file+" was edited, or is from another version; "+cure)
	}
	rows := host.programRows(h, program, cure)
	if h == Pi {
		return switchOff(rows, pi.Skips(file, start))
	}
	return switchOff(rows, opencode.Skips(start))
}
