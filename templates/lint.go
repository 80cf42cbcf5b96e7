package templates

import (
	"cmp"
	"slices"
	"strings"
)

// LintReport is what Lint found.
type LintReport struct {
	Release string   `json:"release,omitempty"` // its id, unless Load would refuse it
	Defects []Defect `json:"defects"`           // by file and line
	// Leftovers are the files of editors and systems, which no account gets. They are no defects.
	Leftovers []string `json:"leftovers,omitempty"`
	// Unused are the other names that reach no account, such as a README or a plugin's own code. They are no defects.
	Unused []string `json:"unused,omitempty"`
	// Values are those that the templates need of an account.
	Values []NeededValue `json:"values,omitempty"`
}

// Lint finds all that Load refuses, and also unknown keys, files that nothing
// reads, and specialists that a harness would misread. The error is for a
// directory that cannot be read at all.
func Lint(dir string) (LintReport, error) {
	l, p, err := load(dir)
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
