package hookfile

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/sitedesk/sitedesk-account/internal/guard"
)

// Call is a hook's command, apart from whether it runs before or after.
type Call struct {
	Program string
	Account string // empty in a user's own settings
	Harness string // empty for the default
}

// failClosed turns a missing or crashed program into a block: a harness lets
// the write through on any exit code but 2.
const failClosed = " || exit 2"

// Command is the shell command of an entry that runs before a call, or after it.
func (c Call) Command(after bool) string {
	var sub, harness, account string
	if after {
		sub = " bash-post"
	}
	if c.Harness != "" {
		harness = " --harness " + c.Harness
	}
	if c.Account != "" {
		account = " --account " + Quote(c.Account)
	}
	return Quote(c.Program) + " guard" + sub + harness + account + failClosed
}

// Quote always quotes, so that the command of a plain path has the same shape as any other.
func Quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// ParseCommand knows this tool's own commands by program name and subcommand.
// Under another name, the program counts only in the very form that it is written in.
func ParseCommand(command string) (c Call, own bool) {
	if !strings.Contains(command, "guard") || len(command) > maxCommand {
		return c, false
	}
	// The periodic pass mostly meets an account's command as Install wrote it, which needs no parser.
	if parts := strings.SplitN(command, "'", 6); len(parts) == 5 {
		if c := (Call{Program: parts[1], Account: parts[3]}); command == c.Command(parts[2] != " guard --account ") {
			return c, true
		}
	}
	words, err := shell.Fields(strings.TrimSuffix(command, failClosed), unexpanded)
	if err != nil || len(words) < 2 || words[1] != "guard" {
		return c, false
	}
	c.Program, words = words[0], words[2:]
	for i, word := range words {
		name, value, attached := strings.Cut(word, "=")
		if !attached && i+1 < len(words) {
			value = words[i+1]
		}
		switch name {
		case "check":
			return c, false
		case "--account":
			c.Account = value
		case "--harness":
			c.Harness = value
		}
	}
	// A line break outside quotes starts another command, which Fields does not show.
	oneCommand := strings.Count(command, "\n") == strings.Count(c.Program+c.Account, "\n")
	return c, oneCommand && path.Base(c.Program) == guard.Program || command == c.Command(slices.Contains(words, "bash-post"))
}

// maxCommand is far more than two quoted paths take. It bounds the parser's recursion.
const maxCommand = 64 << 10

// unexpanded leaves a variable as it is written.
func unexpanded(name string) string {
	if name == "IFS" {
		return ""
	}
	return "$" + name
}
