package ops

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
)

// Setting is one key with its effective value.
type Setting struct {
	settings.Setting
	Warnings []error `json:"-"`
}

// GetSetting returns one key, or a group of keys as a map.
func GetSetting(paths SettingsPaths, key string) (s Setting, err error) {
	var view *settings.View
	if view, s.Warnings, err = viewSettings(paths, key); err == nil {
		s.Setting, err = view.Get(key)
	}
	return s, err
}

// SettingsList is every setting, sorted by key.
type SettingsList struct {
	Settings []settings.Setting `json:"settings"`
	Warnings []error            `json:"-"`
}

// ListSettings returns every setting.
func ListSettings(paths SettingsPaths) (list SettingsList, err error) {
	var view *settings.View
	if view, list.Warnings, err = viewSettings(paths, ""); err == nil {
		list.Settings = view.List()
	}
	return list, err
}

func viewSettings(paths SettingsPaths, key string) (*settings.View, []error, error) {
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

// SettingsVerdict is the result of CheckSettings.
type SettingsVerdict = settings.Verdict

// CheckSettings lists the guarded settings that differ between two files, of
// which one may be "-" for stdin.
func CheckSettings(paths SettingsPaths, before, after string, stdin io.Reader) (SettingsVerdict, error) {
	named := slices.DeleteFunc([]string{before, after}, func(name string) bool { return name == "-" })
	if len(named) == 0 {
		return SettingsVerdict{}, &text.Error{Cause: "only one of the two files can be standard input", Code: text.CodeUsage}
	}
	l, err := paths.locateFor(named...)
	if err != nil {
		return SettingsVerdict{}, err
	}
	verdict, err := settings.Check(l.read().Contract, readFileOrStdin(before, stdin), readFileOrStdin(after, stdin))
	verdict.Warnings = append(l.warnings, verdict.Warnings...)
	return verdict, err
}

func readFileOrStdin(name string, stdin io.Reader) settings.File {
	if name != "-" {
		return readSettingsFile(name)
	}
	f := settings.File{Name: "standard input"}
	raw, err := io.ReadAll(io.LimitReader(stdin, fileio.MaxFile+1))
	f.Raw, f.Err = string(raw), text.InFile(f.Name, err)
	if len(raw) > fileio.MaxFile {
		f.Err = &text.Error{File: f.Name, Cause: fmt.Sprintf("it is over the limit of %d MiB", fileio.MaxFile>>20)}
	}
	return f
}

// SettingsLint is every defect of a contract and its defaults.
type SettingsLint struct {
	Defects  []settings.Defect `json:"defects"`
	Warnings []error           `json:"-"`
}

// LintSettings checks a contract against its defaults.
func LintSettings(paths SettingsPaths) (SettingsLint, error) {
	locate := paths.locate
	if paths.Contract != "" && paths.Account == "" && paths.File == "" {
		locate = paths.withoutAccount // a template can be linted from inside an account too
	}
	l, err := locate()
	if err != nil {
		return SettingsLint{}, err
	}
	files := l.read()
	lint := SettingsLint{files.Lint(), l.warnings}
	if view, err := files.View(""); err == nil && len(lint.Defects) == 0 {
		lint.Warnings = append(lint.Warnings, view.Warnings...)
	}
	return lint, errors.Join(files.Contract.Err, files.Defaults.Err)
}
