package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/sitedesk/sitedesk-account/internal/cli/view"
	"github.com/sitedesk/sitedesk-account/internal/guard"
)

// The guard keeps its own table of commands and flags, in guard/owncommand.go,
// because building cobra's would slow every call.
func TestTheGuardKnowsEveryCommand(t *testing.T) {
	client := t.TempDir()
	for name, content := range map[string]string{"SCHEMA.md": "", "account.json": `{"role": "client"}`} {
		if err := os.WriteFile(client+"/"+name, []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	expect := func(command string, blocked bool) {
		g, err := guard.New(guard.Place{Account: client})
		if err != nil {
			t.Fatal(err)
		}
		if got := g.Command(command).Blocked(); got != blocked {
			t.Errorf("%s: blocked for a client's agent is %v, want %v; update guard/owncommand.go", command, got, blocked)
		}
	}
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		line := cmd.CommandPath()
		// settings set and unset check by themselves what an agent may change, and run is judged by what it starts.
		exempt := []string{"settings set", "settings unset", "run", "sandbox run"}
		writes := cmd.Annotations[writesKey] == "true" && !slices.Contains(exempt, strings.TrimPrefix(line, guard.Program+" "))
		expect(line, writes)
		expect(line+" --help", false)
		if !cmd.Runnable() {
			expect(line+" newer", true)
		}
		if writes && cmd.Flags().Lookup("dry-run") != nil {
			cmd.Flags().VisitAll(func(f *pflag.Flag) {
				takesValue := f.NoOptDefVal == ""
				expect(line+" --"+f.Name+" --dry-run", takesValue)
				if f.Shorthand != "" {
					expect(line+" -"+f.Shorthand+" --dry-run", takesValue)
				}
			})
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(NewRoot(view.NewConsole(nil, view.Stream{}, view.Stream{}), ""))
}
