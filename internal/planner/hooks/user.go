package hooks

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// userFile is where a harness looks for the hooks of the user who runs this.
func (h Harness) userFile() (string, error) {
	switch h {
	case Codex:
		return userPath("CODEX_HOME", ".codex", "hooks.json")
	case OpenCode:
		return userPath("XDG_CONFIG_HOME", ".config", "opencode/plugins/"+scriptName)
	case Pi:
		return userPath("PI_CODING_AGENT_DIR", ".pi/agent", "extensions/"+scriptName)
	}
	return userPath("CLAUDE_CONFIG_DIR", ".claude", "settings.json")
}

// userPath is name in the directory that a variable gives, or else in one under $HOME.
func userPath(variable, underHome, name string) (string, error) {
	dir := os.Getenv(variable)
	if dir == "" {
		home := os.Getenv("HOME")
		if home == "" {
			return "", errors.New("HOME is not set; set it to the home of the user who runs the agents")
		}
		dir = filepath.Join(home, underHome)
	} else if resolved, err := filepath.EvalSymlinks(dir); err == nil && variable == "CODEX_HOME" {
		dir = resolved // as Codex spells it in its trust records
	}
	return filepath.Abs(filepath.Join(dir, name))
}

// userCall is the call that a user's own hooks make.
func (h Harness) userCall(program string) hookCall {
	if h == Claude {
		return hookCall{program: program}
	}
	return hookCall{program: program, harness: h}
}

// UserProgram is the program that InstallForUser should be given: GuardBin, or
// one that an earlier install named, or else the copy.
func (h Harness) UserProgram(o Options, copyPath string) string {
	if o.GuardBin != "" {
		return o.GuardBin
	}
	var earlier hookCall
	if file, raw, err := h.readUserFile(); h.scripted() {
		earlier.program = scriptProgram(raw)
	} else if f, err := parseHooks(file, raw, err); err == nil {
		e, _ := firstOwn(f.entries)
		earlier = e.call
	}
	if earlier.named() && programFault(earlier.program) == "" {
		return earlier.program
	}
	return copyPath
}

// InstallForUser registers a harness's hooks in the user's own settings, where
// they serve every account and agent home. It gives a result for each file,
// whose changes have absolute paths.
func (h Harness) InstallForUser(ctx context.Context, program string, o Options, run fleet.Options) []plan.Result {
	file, err := h.userFile()
	if err != nil {
		return []plan.Result{failed(string(h), err)}
	}
	var written hooksFile
	results := []plan.Result{editFile(ctx, file, run, func(d *plan.Draft, name string) error {
		if h.scripted() {
			return h.writeScript(d, name, program)
		}
		f, err := readHooks(d, name)
		if err == nil {
			written, err = h.write(d, f, h.userCall(program), o.ReplaceLegacy)
		}
		return err
	})}
	if h == Codex && o.Trust && results[0].Err == nil {
		results = append(results, editFile(ctx, codexConfigBeside(file), run, func(d *plan.Draft, name string) error {
			return writeTrust(d, name, file, written.entries)
		}))
	}
	return results
}

// editFile runs a planner for one file that is in no account.
func editFile(ctx context.Context, file string, run fleet.Options, planner func(d *plan.Draft, name string) error) plan.Result {
	dir, name, err := account.Locate(file)
	if err != nil {
		return failed(file, err)
	}
	run.AnyDir, run.Account, run.Progress = true, account.Options{Plain: true}, nil
	result, _ := fleet.One(ctx, dir, run, fleet.Plain(func(d *plan.Draft) {
		err := planner(d, name)
		if fault := new(text.Error); errors.As(err, &fault) && fault.File == name {
			fault.File = file
		}
		d.Fail(err)
	}))
	result.Account = file
	for i, c := range result.Changes {
		result.Changes[i].Path = filepath.Join(dir, c.Path)
	}
	return result
}

func failed(name string, err error) plan.Result {
	return plan.Result{Account: name, Outcome: plan.Failed, Changes: []plan.Change{}, Findings: []plan.Finding{}, Err: err, Error: err.Error()}
}

// readUserFile reads an absent file as empty.
func (h Harness) readUserFile() (file, raw string, err error) {
	if file, err = h.userFile(); err == nil {
		raw, err = readOptional(file)
	}
	return file, raw, err
}

func readOptional(file string) (string, error) {
	raw, err := fileio.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return raw, err
}

// UserStatus says whether the hooks in the user's own settings would run.
func (h Harness) UserStatus() []Row {
	cure := "run hooks install --home --harness " + string(h)
	file, raw, err := h.readUserFile()
	if err != nil {
		return allRows(h, NotInstalled, err.Error())
	}
	if h.scripted() {
		return h.scriptStatus(file, raw, cure)
	}
	f, err := parseHooks(file, raw, nil)
	if err != nil {
		return allRows(h, NotInstalled, err.Error())
	}
	want := func(e entry) hookCall { return h.userCall(e.call.program) }
	if h == Codex {
		return codexStatus(f, want, cure)
	}
	rows := h.rows(f, want, nil, cure)
	if fault := claudeIgnores(f.doc); fault != nil {
		return switchOff(rows, text.InFile(file, fault).Error())
	}
	return switchOff(rows, machineSwitch())
}
