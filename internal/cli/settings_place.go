package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
)

// settingsFlags say which files a settings command works on.
type settingsFlags struct{ account, contract, defaults, file string }

func (f *settingsFlags) registerPair(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.account, "account", "", "the account's `DIR` (default: the one that holds the working directory)")
	cmd.Flags().StringVar(&f.contract, "contract", "", "the contract `FILE`, for settings outside any account")
	cmd.Flags().StringVar(&f.defaults, "defaults", "", "the defaults `FILE` (default: "+settings.DefaultsFile+" beside the contract)")
	_ = cmd.MarkFlagDirname("account") // the flag exists
	// An empty variable in a script must not pick the working directory's account.
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		for _, name := range []string{"account", "contract", "defaults", "file"} {
			if flag := cmd.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
				return usagef("--%s is empty; give it a path, or leave it out", name)
			}
		}
		return nil
	}
}

func (f *settingsFlags) register(cmd *cobra.Command) {
	f.registerPair(cmd)
	cmd.Flags().StringVar(&f.file, "file", "", "the settings `FILE` (default: the account's "+settings.ValuesPath+")")
}

// settingsPlace is where the files are.
type settingsPlace struct {
	account            string // whose contract governs; empty if the flags name one
	contract, defaults string // without an account
	inside             string // the settings file from the account, if it is in there
	outside            string // else its path; both are empty if there is no such file
	ignored            []error
}

// place finds the files for a command that has one settings file.
func (f *settingsFlags) place() (settingsPlace, error) {
	if f.file != "" {
		return f.placeOf(f.file)
	}
	dir, err := f.chosenAccount()
	switch {
	case err != nil:
		return settingsPlace{}, err
	case dir == "":
		return f.named()
	}
	return f.governed(dir, settings.ValuesPath), nil
}

// placeOf finds the contract for settings files. The first that lies in an
// account is governed by that account's, whatever the flags say.
func (f *settingsFlags) placeOf(files ...string) (p settingsPlace, err error) {
	for _, file := range files {
		if dir, inside := accountHolding(file); dir != "" {
			return f.governed(dir, inside), nil
		}
	}
	if f.contract == "" {
		if p.account, err = f.chosenAccount(); err != nil {
			return p, err
		}
	}
	if p.defaults = f.defaults; p.account == "" {
		p, err = f.named()
	}
	p.outside = files[0]
	return p, err
}

func (f *settingsFlags) governed(dir, inside string) settingsPlace {
	p := settingsPlace{account: dir, inside: inside}
	if f.contract != "" || f.defaults != "" {
		p.ignored = []error{fmt.Errorf("--contract and --defaults are ignored: %s is in an account, whose own contract governs it", filepath.Join(dir, inside))}
	}
	return p
}

// named is the pair that the flags name.
func (f *settingsFlags) named() (settingsPlace, error) {
	if f.contract == "" {
		return settingsPlace{}, usagef("no account holds the working directory; name one with --account, or give --contract for files outside any account")
	}
	return settingsPlace{contract: f.contract, defaults: cmp.Or(f.defaults, filepath.Join(filepath.Dir(f.contract), settings.DefaultsFile))}, nil
}

// chosenAccount is --account, else the account that holds the working directory, else "".
func (f *settingsFlags) chosenAccount() (string, error) {
	if f.account == "" {
		wd, err := os.Getwd()
		if err != nil {
			return "", fmt.Errorf("cannot find the working directory: %w; name the account with --account", err)
		}
		return guard.AccountAt(wd), nil
	}
	dir, err := openSettingsAccount(f.account)
	if err != nil {
		return "", err
	}
	defer dir.Close()
	if !plan.NewDraft(f.account, dir).IsAccount() {
		return "", &text.Error{File: f.account, Cause: "it is not an account: it has neither account.json nor SCHEMA.md", Cure: "name an account's directory, or make it one with provision"}
	}
	return f.account, nil
}

// accountHolding finds the account that a file is in: where its links lead, or
// else where it is named.
func accountHolding(file string) (dir, inside string) {
	named, _ := filepath.Abs(file)
	for _, path := range [...]string{resolved(named), named, filepath.Join(resolved(filepath.Dir(named)), filepath.Base(named))} {
		dir = guard.AccountAt(filepath.Dir(path))
		if inside, err := filepath.Rel(dir, path); err == nil && filepath.IsLocal(inside) {
			return dir, inside
		}
	}
	return "", ""
}

func openSettingsAccount(dir string) (*account.Dir, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	return account.Open(abs, account.Options{Closed: schema.Closed})
}

// read takes no lock: each file is replaced whole.
func (p settingsPlace) read() settings.Files {
	var own *plan.Draft
	if p.account != "" {
		dir, err := openSettingsAccount(p.account)
		if err != nil {
			return settings.Files{Contract: settings.File{Err: err}, Defaults: settings.File{Err: err}}
		}
		defer dir.Close()
		own = plan.NewDraft(p.account, dir)
	}
	files := p.pair(own)
	if p.inside != "" {
		files.Values, files.Consents = readValues(own, p.inside, p.shown())
	} else if p.outside != "" {
		files.Values, files.Consents = readNamed(p.outside), readNamed(settings.ConsentPath(resolved(p.outside)))
	}
	return files
}

// shown is the settings file's name in messages.
func (p settingsPlace) shown() string { return cmp.Or(p.outside, filepath.Join(p.account, p.inside)) }

// pair reads the contract and its defaults: the account's through own, unless they are named.
func (p settingsPlace) pair(own *plan.Draft) settings.Files {
	read := func(named, name string) settings.File {
		if named != "" {
			return readNamed(named)
		}
		f := readDraft(own, name, filepath.Join(p.account, name))
		if errors.Is(f.Err, fs.ErrNotExist) {
			f.Err = &text.Error{File: f.Name, Cause: "this account does not have it yet", Cure: "the operator adds it with provision or upgrade", Err: f.Err}
		}
		return f
	}
	return settings.Files{Contract: read(p.contract, settings.ContractPath), Defaults: read(p.defaults, settings.DefaultsPath)}
}

func readValues(d *plan.Draft, name, shown string) (values, consents settings.File) {
	return readDraft(d, name, shown), readDraft(d, settings.ConsentPath(name), settings.ConsentPath(shown))
}

func readDraft(d *plan.Draft, name, shown string) settings.File {
	raw, exists, err := d.Read(name)
	if !exists {
		err = fs.ErrNotExist
	}
	return settings.File{Name: shown, Raw: raw, Err: err}
}

func readNamed(path string) settings.File {
	raw, err := account.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = &text.Error{File: path, Cause: "there is no such file", Cure: "check the path", Err: err}
	}
	return settings.File{Name: path, Raw: raw, Err: err}
}

// resolved follows a path's links as far as they lead.
func resolved(path string) string {
	dir, rest, err := account.Locate(path)
	if err != nil {
		return path
	}
	return filepath.Join(dir, rest)
}
