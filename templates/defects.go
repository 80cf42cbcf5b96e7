package templates

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Defect is one finding of the lint.
type Defect struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
	Refused bool   `json:"refused"` // loading refuses the platform for it; otherwise it only warns
}

func lint(dir string, defaults *Platform) (LintReport, error) {
	l, p, err := load(dir, defaults)
	if err != nil {
		return LintReport{}, err
	}
	unused, meantForAgents := findUnused(l.dir, p)
	report := LintReport{Defects: []Defect{}, Leftovers: l.leftovers, Unused: unused, Values: p.NeededValues()}
	for i, err := range slices.Concat(l.faults, l.warnings, meantForAgents) {
		d := defectOf(err)
		d.Refused = i < len(l.faults)
		report.Defects = append(report.Defects, d)
	}
	slices.SortStableFunc(report.Defects, func(a, b Defect) int {
		return cmp.Or(strings.Compare(a.File, b.File), a.Line-b.Line)
	})
	if len(l.faults) == 0 {
		report.Release = p.id
	}
	return report, nil
}

func defectOf(err error) Defect {
	fault, ok := errors.AsType[*text.Error](err)
	if !ok {
		return Defect{Message: err.Error()}
	}
	return Defect{File: fault.File, Line: fault.Line, Message: (&text.Error{Cause: fault.Cause, Cure: fault.Cure}).Error()}
}

func causeOf(err error) string {
	if fault, ok := errors.AsType[*text.Error](err); ok {
		return fault.Cause
	}
	return err.Error()
}

func cureOf(err error) string {
	if fault, ok := errors.AsType[*text.Error](err); ok {
		return fault.Cure
	}
	return ""
}
