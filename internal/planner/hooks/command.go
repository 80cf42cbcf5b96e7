package hooks

import (
	"path"
	"strings"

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
func parseCommand(command string) (c hookCall, after, own bool) {
	if !strings.Contains(command, "guard") {
		return c, false, false
	}
	words, ok := splitWords(strings.TrimSuffix(command, failClosed))
	if !ok || len(words) < 2 || words[1] != "guard" {
		return c, false, false
	}
	c.program, words = words[0], words[2:]
	for i, word := range words {
		name, value, attached := strings.Cut(word, "=")
		if !attached && i+1 < len(words) {
			value = words[i+1]
		}
		switch name {
		case "check":
			return c, false, false
		case "bash-post":
			after = true
		case "--account":
			c.account = value
		case "--harness":
			c.harness = Harness(value)
		}
	}
	return c, after, path.Base(c.program) == guard.Program || command == c.command(after)
}

// splitWords unquotes a simple command. It fails on anything more than that.
func splitWords(s string) (words []string, ok bool) {
	var word []byte
	var open byte
	started := false
	for i := 0; i < len(s); i++ {
		switch c := s[i]; {
		case open != 0 && c == open:
			open = 0
		case c == '\\' && open != '\'' && i+1 < len(s):
			i++
			word, started = append(word, s[i]), true
		case open != 0:
			word = append(word, c)
		case c == '\'' || c == '"':
			open, started = c, true
		case strings.IndexByte(";&|<>()`\n", c) >= 0:
			return nil, false
		case c != ' ' && c != '\t':
			word, started = append(word, c), true
		case started:
			words, word, started = append(words, string(word)), word[:0], false
		}
	}
	if started {
		words = append(words, string(word))
	}
	return words, open == 0
}
