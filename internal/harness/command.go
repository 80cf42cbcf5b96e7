package harness

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/shell"

	"github.com/sitedesk/sitedesk-account/internal/guard"
)

// hookCall is a hook's command, apart from whether it runs before or after.
type hookCall struct {
	program string
	account string  // empty in a user's own settings
	harness Harness // empty for the default
}

// failClosed turns a missing or crashed program into a block: a harness lets
// the write through on any exit code but 2.
const failClosed = " || exit 2"

func (c hookCall) command(after bool) string {
	var sub, harness, account string
	if after {
		sub = " bash-post"
	}
	if c.harness != "" {
		harness = " --harness " + string(c.harness)
	}
	if c.account != "" {
		account = " --account " + quote(c.account)
	}
	return quote(c.program) + " guard" + sub + harness + account + failClosed
}

// quote always quotes, so that the command of a plain path has the same shape as any other.
func quote(s string) string { return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'" }

// parseCommand knows this tool's own commands by program name and subcommand.
// Under another name, the program counts only in the very form that it is written in.
func parseCommand(command string) (c hookCall, own bool) {
	if !strings.Contains(command, "guard") || len(command) > maxCommand {
		return c, false
	}
	// The periodic pass mostly meets an account's command as Install wrote it, which needs no parser.
	if parts := strings.SplitN(command, "'", 6); len(parts) == 5 {
		if c := (hookCall{program: parts[1], account: parts[3]}); command == c.command(parts[2] != " guard --account ") {
			return c, true
		}
	}
	words, err := shell.Fields(strings.TrimSuffix(command, failClosed), unexpanded)
	if err != nil || len(words) < 2 || words[1] != "guard" {
		return c, false
	}
	c.program, words = words[0], words[2:]
	for i, word := range words {
		name, value, attached := strings.Cut(word, "=")
		if !attached && i+1 < len(words) {
			value = words[i+1]
		}
		switch name {
		case "check":
			return c, false
		case "--account":
			c.account = value
		case "--harness":
			c.harness = Harness(value)
		}
	}
	// A line break outside quotes starts another command, which Fields does not show.
	oneCommand := strings.Count(command, "\n") == strings.Count(c.program+c.account, "\n")
	return c, oneCommand && path.Base(c.program) == guard.Program || command == c.command(slices.Contains(words, "bash-post"))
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
