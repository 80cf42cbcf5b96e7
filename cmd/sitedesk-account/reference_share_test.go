package main

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"
)

var shareDir = flag.String("share", "", "keep the man pages and completions in this `directory`, laid out like /usr/share")

// TestReferenceShare makes the man pages and completions for the .deb. It is a test so that
// cobra/doc stays out of the binary: its start-up cost would fall on every guard call.
func TestReferenceShare(t *testing.T) {
	share := *shareDir
	if share == "" {
		share = t.TempDir()
	}
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	place := func(name string) string {
		name = filepath.Join(share, name)
		must(os.MkdirAll(filepath.Dir(name), 0o755))
		return name
	}

	commands := referenceCommands()
	root := commands[0]
	must(root.GenBashCompletionFileV2(place("bash-completion/completions/"+programName), true))
	must(root.GenZshCompletionFile(place("zsh/vendor-completions/_" + programName)))
	must(root.GenFishCompletionFile(place("fish/vendor_completions.d/"+programName+".fish"), true))

	// cobra/doc reads help as Markdown, and would drop <name> as HTML.
	for _, cmd := range commands {
		cmd.Long, cmd.Short = description(cmd), escapeMarkdown(cmd.Short)
		cmd.Example, cmd.DisableAutoGenTag = indent.ReplaceAllString(cmd.Example, ""), true
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			_, usage := pflag.UnquoteUsage(f)
			f.Usage = escapeMarkdown(usage)
		})
	}
	header := &doc.GenManHeader{Section: "1", Source: programName + " " + root.Version, Manual: "General Commands Manual"}
	man := filepath.Dir(place("man/man1/any"))
	must(doc.GenManTree(root, header, man))

	for _, cmd := range commands {
		page, err := os.ReadFile(filepath.Join(man, strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1"))
		must(err)
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if !f.Hidden && !strings.Contains(string(page), "--"+f.Name) {
				t.Errorf("the man page of %s lacks --%s", cmd.CommandPath(), f.Name)
			}
		})
	}
}
