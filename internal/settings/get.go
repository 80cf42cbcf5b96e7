package settings

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Reading is one key with its effective value.
type Reading struct {
	Setting
	Warnings []error `json:"-"`
}

// Get returns one key, or a group of keys as a map.
func Get(paths Paths, key string) (s Reading, err error) {
	view, warnings, err := viewSettings(paths, key)
	s.Warnings = warnings
	if err == nil {
		s.Setting, err = view.Get(key)
	}
	return s, err
}

// Listing is every setting, sorted by key.
type Listing struct {
	Settings []Setting `json:"settings"`
	Warnings []error   `json:"-"`
}

// List returns every setting.
func List(paths Paths) (list Listing, err error) {
	view, warnings, err := viewSettings(paths, "")
	list.Warnings = warnings
	if err == nil {
		list.Settings = view.List()
	}
	return list, err
}

func viewSettings(paths Paths, key string) (*View, []error, error) {
	l, err := paths.locate()
	if err != nil {
		return nil, nil, err
	}
	view, err := l.read().View(key)
	if err != nil {
		return nil, l.warnings, err
	}
	return view, append(l.warnings, view.Warnings...), nil
}

// CheckFiles lists the guarded settings that differ between two files, of
// which one may be "-" for stdin.
func CheckFiles(paths Paths, before, after string, stdin io.Reader) (CheckReport, error) {
	named := slices.DeleteFunc([]string{before, after}, func(name string) bool { return name == "-" })
	if len(named) == 0 {
		return CheckReport{}, &text.Error{Cause: "only one of the two files can be standard input", Code: text.CodeUsage}
	}
	l, err := paths.locateFor(named...)
	if err != nil {
		return CheckReport{}, err
	}
	verdict, err := Check(l.read().Contract, readFileOrStdin(before, stdin), readFileOrStdin(after, stdin))
	verdict.Warnings = append(l.warnings, verdict.Warnings...)
	return verdict, err
}

func readFileOrStdin(name string, stdin io.Reader) File {
	if name != "-" {
		return readSettingsFile(name)
	}
	f := File{Name: "standard input"}
	raw, err := io.ReadAll(io.LimitReader(stdin, fileio.MaxFile+1))
	f.Raw, f.Err = string(raw), text.InFile(f.Name, err)
	if len(raw) > fileio.MaxFile {
		f.Err = &text.Error{File: f.Name, Cause: fmt.Sprintf("it is over the limit of %d MiB", fileio.MaxFile>>20)}
	}
	return f
}

// LintReport is every defect of a contract and its defaults.
type LintReport struct {
	Defects  []Defect `json:"defects"`
	Warnings []error  `json:"-"`
}

// LintFiles checks a contract against its defaults.
func LintFiles(paths Paths) (LintReport, error) {
	locate := paths.locate
	if paths.Contract != "" && paths.Account == "" && paths.File == "" {
		locate = paths.withoutAccount // a template can be linted from inside an account too
	}
	l, err := locate()
	if err != nil {
		return LintReport{}, err
	}
	files := l.read()
	lint := LintReport{files.Lint(), l.warnings}
	if view, err := files.View(""); err == nil && len(lint.Defects) == 0 {
		lint.Warnings = append(lint.Warnings, view.Warnings...)
	}
	return lint, errors.Join(files.Contract.Err, files.Defaults.Err)
}
