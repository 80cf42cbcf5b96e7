package main

import (
	"os"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestReferencePageIsCurrent(t *testing.T) {
	got, err := os.ReadFile("../../../docs/reference/commands.md")
	if err != nil {
		t.Fatal(err)
	}
	if string(got) != referencePage(referenceCommands("")) {
		t.Error("docs/reference/commands.md is not what the commands' help gives; run make docs")
	}
}

func TestEveryCommandHasAnExampleAndAManPageOfItsOwn(t *testing.T) {
	pages := map[string]bool{}
	for _, cmd := range referenceCommands("") {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s: its help has no example", cmd.CommandPath())
		}
		if pages[manName(cmd)] {
			t.Errorf("two commands share the page %s", manName(cmd))
		}
		pages[manName(cmd)] = true
	}
}

func TestReferencePageKeepsHelpAsText(t *testing.T) {
	got := markdownHelp.description(&cobra.Command{Long: "Takes <root>/*.md, as_is:\n  a  <b>\n\n  c\n- not a list"})
	want := "\nTakes \\<root\\>/\\*.md, as\\_is:\n\n```text\na  <b>\n\nc\n```\n\n\\- not a list\n"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestManPageKeepsHelpAsText(t *testing.T) {
	got := roffHelp.description(&cobra.Command{Long: "In\n.claude, --all\n\n  'a\\b' ~"})
	want := ".PP\nIn\n\\&.claude, \\-\\-all\n.PP\n.EX\n\\(aqa\\eb\\(aq \\(ti\n.EE\n"
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
