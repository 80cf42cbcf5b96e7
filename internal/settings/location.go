package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Paths say which files a settings operation works on. The zero value
// means the account that holds the working directory.
type Paths struct{ Account, Contract, Defaults, File string }

// location is where the files turned out to be.
type location struct {
	account            string // whose contract applies; empty if the caller named a contract
	contract, defaults string // used without an account
	inside             string // the settings file, from the account, if it is in there
	outside            string // else its path; both are empty if there is no such file
	warnings           []error
}

// locate finds the files for an operation that has one settings file.
func (p Paths) locate() (location, error) {
	if p.File != "" {
		return p.locateFor(p.File)
	}
	dir, err := p.AccountDir()
	switch {
	case err != nil:
		return location{}, err
	case dir == "":
		return p.withoutAccount()
	}
	return p.inAccount(dir, ValuesPath), nil
}

// locateFor finds the contract for settings files. If one lies in an account,
// that account's contract applies, whatever the caller named.
func (p Paths) locateFor(files ...string) (l location, err error) {
	for _, file := range files {
		if dir, inside := AccountHolding(file); dir != "" {
			return p.inAccount(dir, inside), nil
		}
	}
	if p.Contract == "" {
		if l.account, err = p.AccountDir(); err != nil {
			return l, err
		}
	}
	l.defaults = p.Defaults
	if l.account == "" {
		l, err = p.withoutAccount()
	}
	l.outside = files[0]
	return l, err
}

func (p Paths) inAccount(dir, inside string) location {
	l := location{account: dir, inside: inside}
	if p.Contract != "" || p.Defaults != "" {
		l.warnings = []error{
			fmt.Errorf("--contract and --defaults are ignored: %s is in an account, whose own contract governs it", l.valuesName()),
		}
	}
	return l
}

func (p Paths) withoutAccount() (location, error) {
	if p.Contract == "" {
		return location{}, &text.Error{
			Cause: "no account holds the working directory; name one with --account, or give --contract for files outside any account",
			Code:  text.CodeUsage,
		}
	}
	return location{
		contract: p.Contract,
		defaults: cmp.Or(p.Defaults, filepath.Join(filepath.Dir(p.Contract), DefaultsFile)),
	}, nil
}

// AccountDir is the named account, else the one that holds the working directory, else "".
func (p Paths) AccountDir() (string, error) {
	if p.Account == "" {
		wd, err := os.Getwd()
		if err != nil {
			return "", fmt.Errorf("cannot find the working directory: %w; name the account with --account", err)
		}
		return guard.AccountAt(wd), nil
	}
	return p.Account, readAccount(p.Account, func(d *plan.Draft) error {
		if d.IsAccount() {
			return nil
		}
		return &text.Error{
			File:  p.Account,
			Cause: "it is not an account: it has neither account.json nor SCHEMA.md",
			Cure:  "name an account's directory, or make it one with provision",
			Code:  text.CodeUnknownAccount,
		}
	})
}

// AccountHolding finds the account that a file is in: where its links lead, or
// else where it is named.
func AccountHolding(file string) (dir, inside string) {
	named, _ := filepath.Abs(file)
	for _, path := range [...]string{followLinks(named), named, filepath.Join(followLinks(filepath.Dir(named)), filepath.Base(named))} {
		dir = guard.AccountAt(filepath.Dir(path))
		if inside, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(inside) {
			return dir, inside
		}
	}
	return "", ""
}

// readAccount takes no lock, since writers replace each file whole.
func readAccount(path string, read func(*plan.Draft) error) error {
	abs, err := filepath.Abs(path)
	if err != nil {
		return err
	}
	dir, err := account.Open(abs, account.Options{Closed: guard.ClosedNames})
	if err != nil {
		return err
	}
	defer dir.Close()
	return read(plan.NewDraft(path, dir))
}

// read reads all four files. Each carries its own error.
func (l location) read() (files Files) {
	if l.account == "" {
		files = l.readFrom(nil)
	} else if err := readAccount(l.account, func(d *plan.Draft) error { files = l.readFrom(d); return nil }); err != nil {
		files.Contract.Err, files.Defaults.Err = err, err
	}
	if l.outside != "" {
		files.Values, files.Consents = readSettingsFile(l.outside), readSettingsFile(consentPath(followLinks(l.outside)))
	}
	return files
}

// readFrom reads the contract, the defaults, and a settings file inside the account.
func (l location) readFrom(d *plan.Draft) Files {
	read := func(named, name string) File {
		if named != "" {
			return readSettingsFile(named)
		}
		return readInstalled(d, name, filepath.Join(l.account, name))
	}
	files := Files{Contract: read(l.contract, ContractPath), Defaults: read(l.defaults, DefaultsPath)}
	if l.inside != "" {
		files.readValues(d, l.inside, l.valuesName())
	}
	return files
}

// valuesName is the settings file's name in messages.
func (l location) valuesName() string {
	return cmp.Or(l.outside, filepath.Join(l.account, l.inside))
}

func readSettingsFile(path string) File {
	raw, err := fileio.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = &text.Error{File: path, Cause: "there is no such file", Cure: "check the path", Err: err}
	}
	return File{Name: path, Raw: raw, Err: err}
}

// followLinks resolves as much of a path as exists.
func followLinks(path string) string {
	dir, rest, err := account.Locate(path)
	if err != nil {
		return path
	}
	return filepath.Join(dir, rest)
}
