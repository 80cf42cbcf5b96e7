package settings

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
)

// The kinds of defect.
const (
	unreadable     = "unreadable"
	noRow          = "no-row"
	noDefault      = "no-default"
	badClass       = "bad-class"
	duplicateKey   = "duplicate-key"
	wrongCount     = "wrong-count"
	consentDefault = "consent-default"
)

// Defect is one finding of the lint. It is an error that reads "file:line: message".
type Defect struct {
	Kind    string `json:"kind"`
	File    string `json:"file"`
	Line    int    `json:"line"`
	Message string `json:"message"`

	path []string // of the key, for the kinds that compare the two files
}

func (d Defect) Error() string {
	return (&text.Error{File: d.File, Line: d.Line, Cause: d.Message}).Error()
}

// Lint returns every defect of a contract and its defaults, given as they were
// saved. Each names ContractFile or DefaultsFile as its file.
func Lint(contract, defaults string) []Defect {
	return Files{Contract: File{Name: ContractFile, Raw: contract}, Defaults: File{Name: DefaultsFile, Raw: defaults}}.Lint()
}

// Lint returns every defect of the contract and its defaults, by file and line,
// and whatever makes the settings file unreadable.
func (f Files) Lint() []Defect {
	l := linter{Files: f, defects: []Defect{}}
	c, cerr := f.Contract.contract()
	l.unreadable(f.Contract, cerr)
	l.rows(c)
	if defaults := l.yaml(f.Defaults); defaults != nil && cerr == nil {
		l.compare(c, defaults)
	}
	l.yaml(f.Values.optional())
	order := []string{f.Contract.Name, f.Defaults.Name, f.Values.Name}
	slices.SortStableFunc(l.defects, func(a, b Defect) int {
		return cmp.Or(cmp.Compare(slices.Index(order, a.File), slices.Index(order, b.File)), cmp.Compare(a.Line, b.Line))
	})
	return l.defects
}

type linter struct {
	Files
	defects []Defect
}

func (l *linter) report(kind string, f File, line int, path []string, format string, args ...any) {
	l.defects = append(l.defects, Defect{kind, f.Name, line, text.Printable(fmt.Sprintf(format, args...)), path})
}

func (l *linter) unreadable(f File, err error) {
	if fault, ok := errors.AsType[*text.Error](err); ok {
		l.fault(unreadable, f, fault)
	} else if err != nil {
		l.report(unreadable, f, 0, nil, "%v", err)
	}
}

func (l *linter) fault(kind string, f File, fault *text.Error) {
	l.report(kind, f, fault.Line, nil, "%v", &text.Error{Cause: fault.Cause, Cure: fault.Cure})
}

func (l *linter) yaml(f File) *yamledit.Value {
	doc, err := f.parse()
	if err != nil {
		l.unreadable(f, err)
		return nil
	}
	for _, fault := range doc.Duplicates {
		l.fault(duplicateKey, f, fault)
	}
	return doc.Root
}

func (l *linter) rows(c *contract) {
	seen := map[string]int{}
	for _, r := range c.rows {
		if !r.class.valid() {
			l.report(badClass, l.Contract, r.No, nil, "`%s` has class %+q, so it is guarded; use A, B or C", r.key, r.class)
		}
		if first := seen[r.key]; first > 0 {
			l.report(duplicateKey, l.Contract, r.No, nil, "`%s` already has a row, on line %d; keep one", r.key, first)
		} else {
			seen[r.key] = r.No
		}
	}
	for _, r := range c.malformedRows {
		const cure = "start it with a key in backticks and a bare A, B or C"
		l.report(badClass, l.Contract, r.No, nil,
			"this row cannot be read, so its key is guarded; %s, as in | `%s` | C |", cure, r.key)
	}
	tally := c.tally()
	for _, n := range c.counts {
		if actual := tally[n.class]; actual != n.declared {
			what := "the total"
			if n.class != "" {
				what = "the count of class " + string(n.class)
			}
			l.report(wrongCount, l.Contract, n.line, nil,
				"%s is declared as %d, but the rows give %d; correct it",
				what, n.declared, actual)
		}
	}
}

func (l *linter) compare(c *contract, defaults *yamledit.Value) {
	listed := map[string]bool{}
	for _, r := range c.rows {
		if path := strings.Split(r.key, "."); !listed[r.key] && defaults.Get(path...) == nil {
			l.report(noDefault, l.Contract, r.No, path,
				"`%s` has no default; add it to %s, or delete the row", r.key, l.Defaults.Name)
		}
		listed[r.key] = true
	}
	for _, r := range c.malformedRows {
		listed[r.key] = true
	}
	leaves(defaults, nil, func(path []string, f yamledit.Field) {
		switch r, key := c.governing(path), join(path); {
		case r == nil && hasDottedName(path):
			l.report(noRow, l.Defaults, f.Line, path,
				"`%s` has a dot inside one YAML key, so no row reaches it; write it as nested keys", key)
		case r == nil && !listed[key]: // a row with a bad class is reported as that
			l.report(noRow, l.Defaults, f.Line, path, "`%s` has no row; add one to %s, or delete the default", key, l.Contract.Name)
		case classOf(r) == consent && !f.Value.IsZero():
			l.report(consentDefault, l.Defaults, f.Line, path,
				"`%s` needs consent, but its default %v acts without it; use false, \"\", 0, [], null or {}", key, f.Value)
		}
	})
}

func hasDottedName(path []string) bool {
	return slices.ContainsFunc(path, func(name string) bool { return strings.Contains(name, ".") })
}
