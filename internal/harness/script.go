package harness

import (
	"embed"
	"encoding/json"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// OpenCode and pi load JavaScript, which passes each call on to the guard.

const (
	scriptName   = "sitedesk-guard.js"
	scriptHeader = "// Written by sitedesk-account. \"hooks install\" replaces this file.\nconst program = "
)

//go:embed scripts
var scripts embed.FS

func (h Harness) scripted() bool { return h == OpenCode || h == Pi }

func (h Harness) script(program string) string {
	shared, _ := scripts.ReadFile("scripts/ask.js") // both are embedded
	own, _ := scripts.ReadFile("scripts/" + string(h) + ".js")
	return scriptHeader + jsonedit.Marshal(program) + ";\n\n" + string(shared) + "\n" + string(own)
}

// scriptProgram is the program that a script of this tool runs, or "".
func scriptProgram(script string) (program string) {
	if rest, ok := strings.CutPrefix(script, scriptHeader); ok {
		_ = json.NewDecoder(strings.NewReader(rest)).Decode(&program) // a damaged script names none
	}
	return program
}

func (h Harness) writeScript(d *plan.Draft, name, program string) error {
	old, _, err := d.Read(name)
	if err != nil {
		return err
	}
	if mark, _, _ := strings.Cut(scriptHeader, "\n"); !text.Blank(old) && !strings.Contains(old, mark) {
		return &text.Error{File: name, Cause: "this tool did not write it", Cure: "give it another name and run again"}
	}
	return d.Write(plan.Put{Path: name, Data: h.script(program), Why: WhyHooks})
}

func (host *Host) scriptStatus(h Harness, file, script, cure string, start Start) []Row {
	program := scriptProgram(script)
	switch {
	case script == "":
		return allRows(h, NotInstalled, cure)
	case script != h.script(program):
		return allRows(h, NotInstalled, file+" was edited, or is from another version; "+cure)
	}
	rows := host.programRows(h, program, cure)
	if h == Pi {
		return switchOff(rows, piSkips(file, start))
	}
	return switchOff(rows, openCodeSkips(start))
}
