package cli

import "github.com/spf13/cobra"

// switchFlags are --NAME and --no-NAME.
type switchFlags struct {
	name    string
	on, off bool
}

func (f *switchFlags) register(cmd *cobra.Command, name, onUsage, offUsage string) {
	f.name = name
	cmd.Flags().BoolVar(&f.on, name, false, onUsage)
	cmd.Flags().BoolVar(&f.off, "no-"+name, false, offUsage)
}

// value is nil if neither flag was given.
func (f *switchFlags) value() (*bool, error) {
	switch {
	case f.on && f.off:
		return nil, usagef("give --%s or --no-%[1]s, not both", f.name)
	case f.on || f.off:
		return &f.on, nil
	}
	return nil, nil
}

// privacyFlags say what keeps an account's agents in.
type privacyFlags struct{ sandbox, isolation switchFlags }

func (f *privacyFlags) register(cmd *cobra.Command) {
	f.sandbox.register(cmd, "sandbox",
		"run the agents' shell commands in the kernel's sandbox (default for a private client)",
		"switch the sandbox off, and remember that")
	f.isolation.register(cmd, "isolation",
		"take --no-isolation back",
		"let the agents start although they can open other accounts, and remember that")
}

func (f *privacyFlags) values() (sandbox, isolation *bool, err error) {
	if sandbox, err = f.sandbox.value(); err != nil {
		return nil, nil, err
	}
	isolation, err = f.isolation.value()
	return sandbox, isolation, err
}
