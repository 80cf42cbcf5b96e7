// Package hookscript makes the JavaScript through which OpenCode and pi pass each call on to the guard.
package hookscript

import (
	_ "embed"
	"encoding/json"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

const (
	// Name is the script's file.
	Name   = "sitedesk-guard.js"
	header = "// Written by sitedesk-account. \"hooks install\" replaces this file.\nconst program = "
)

// ask calls the guard. Each harness's own part follows it.
//
//go:embed ask.js
var ask string

// Text is the script that runs a program, with a harness's own part.
func Text(program, own string) string {
	return header + jsonedit.Marshal(program) + ";\n\n" + ask + "\n" + own
}

// Program is the program that a script of this tool runs, or "".
func Program(script string) (program string) {
	if rest, ok := strings.CutPrefix(script, header); ok {
		_ = json.NewDecoder(strings.NewReader(rest)).Decode(&program) // a damaged script names none
	}
	return program
}

// Write plans a script, unless somebody else's has the name.
func Write(d *plan.Draft, name, script string) error {
	old, _, err := d.Read(name)
	if err != nil {
		return err
	}
	if mark, _, _ := strings.Cut(header, "\n"); !text.Blank(old) && !strings.Contains(old, mark) {
		return &text.Error{File: name, Cause: "this tool did not write it", Cure: "give it another name and run again"}
	}
	return d.Write(plan.Put{Path: name, Data: script, Why: hookfile.Why})
}
