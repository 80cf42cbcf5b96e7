package harness

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// userFile is where a harness looks for the hooks of the user who runs this.
func (h Harness) userFile() (string, error) {
	name := "settings.json"
	switch h {
	case Codex:
		name = "hooks.json"
	case OpenCode:
		name = "plugins/" + scriptName
	case Pi:
		name = "extensions/" + scriptName
	}
	dir, err := sandbox.HarnessDir(string(h))
	return filepath.Join(dir, name), err
}

// userCall is the call that a user's own hooks make.
func (h Harness) userCall(program string) hookCall {
	if h == Claude {
		return hookCall{program: program}
	}
	return hookCall{program: program, harness: h}
}

// UserProgram is the program for a user's own hooks to run.
func (host *Host) UserProgram(h Harness, o Options, copyPath string) string {
	var earlier entry
	file, raw, _ := h.readUserFile()
	if h.scripted() {
		earlier.call.program = scriptProgram(raw)
	} else if f, err := parseHooks(file, raw); err == nil {
		earlier, _ = firstOwn(f.entries)
	}
	return host.program(o, earlier.call, copyPath)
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
		return []UserFile{{file, func(d *plan.Draft, name string) error { return h.writeScript(d, name, program) }}}, err
	}
	var written hooksFile
	files := []UserFile{{file, func(d *plan.Draft, name string) error {
		f, err := readHooks(d, name)
		if err == nil {
			written, err = h.write(d, f, h.userCall(program), o.ReplaceLegacy)
		}
		return err
	}}}
	if h == Codex && o.Trust {
		files = append(files, UserFile{codexConfigBeside(file), func(d *plan.Draft, name string) error {
			return writeTrust(d, name, file, written.entries)
		}})
	}
	return files, err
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
func (host *Host) UserStatus(h Harness) []Row { return host.UserStatusAt(h, Start{}) }

// UserStatusAt is UserStatus for one start.
func (host *Host) UserStatusAt(h Harness, start Start) []Row {
	cure := "run hooks install --home --harness " + string(h)
	file, raw, err := h.readUserFile()
	if err != nil {
		return allRows(h, NotInstalled, err.Error())
	}
	if h.scripted() {
		return host.scriptStatus(h, file, raw, cure, start)
	}
	f, err := parseHooks(file, raw)
	if err != nil {
		return allRows(h, NotInstalled, err.Error())
	}
	j := judge{host: host, harness: h, cure: cure, want: func(e entry) hookCall { return h.userCall(e.call.program) }}
	if h == Codex {
		return codexStatus(f, j, start)
	}
	return switchOff(j.rows(f), cmp.Or(claudeDrops(f), host.claudeStart(start, "user")))
}
