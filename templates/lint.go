package templates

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
	return lint(dir, Defaults())
}
