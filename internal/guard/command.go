package guard

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
)

// Program is this tool's name.
const Program = "sitedesk-account"

// shellExempt may be written by a command: a redirect is the sanctioned way to
// store a credential.
const shellExempt = "secrets"

// Command judges what a shell command plainly does.
func (g *Guard) Command(command string, analyse effect.Analyser) Verdict {
	if g.own == nil && g.home == nil {
		return Verdict{}
	}
	env := map[string]string{}
	if g.place.Home != "" {
		env["HOME"] = g.place.Home
	}
	if g.place.Agent != "" {
		env[AgentVariable] = g.place.Agent
	}
	effects, err := analyse(command, effect.Setting{Dir: g.dir, Env: env, Watched: Program})
	if err != nil {
		return Failure(err)
	}
	for _, w := range effects.Writes {
		if v := g.judge(w, (*Guard).shellRules); v.Blocked() {
			return v
		}
	}
	if v := g.Files(effects.Patched); v.Blocked() {
		return v
	}
	for _, args := range effects.Runs {
		if v := g.judgeOwnCommand(args); v.Blocked() {
			return v
		}
	}
	return Verdict{}
}

// shellRules keep a command from the deny fence. New top-level names are left
// to the check after it, which sees what really appeared.
func (g *Guard) shellRules(a *account, rel string, w effect.Write) Verdict {
	v := a.verdict(rel)
	if rel == "" && !w.Tree {
		return v
	}
	doc, err := a.rules(&g.disk)
	if err != nil {
		return failureAt(v.Path, err)
	}
	first := firstSegment(rel)
	for _, row := range doc.Rows(schema.Denied) {
		switch {
		case row.Name == shellExempt:
		case row.Name == first:
			return v.denied(row)
		case rel == "" && g.disk.has(a.dir+"/"+row.Name):
			v = a.verdict(row.Name).denied(row)
			v.Rule = "the command takes in the whole account, and " + v.Rule
			return v
		}
	}
	return v
}

// judgeOwnCommand keeps a client's agent from using this tool to write what it
// may not write itself.
func (g *Guard) judgeOwnCommand(args []string) Verdict {
	name := writingCommand(args)
	if name == "" || g.own == nil {
		return Verdict{}
	}
	client, err := g.own.isClient()
	if err != nil {
		return Failure(err)
	}
	if !client {
		return Verdict{}
	}
	return Verdict{
		Path: ".", Reason: AccountMachinery,
		Rule: "\"" + Program + " " + name + "\" rewrites the files that run an account, which a client's agent may not do",
		Cure: "Ask the operator to run it; with --dry-run you can see what it would change.",
	}
}

// writingCommand names the subcommand in args if it would write an account.
func writingCommand(args []string) string {
	name := ""
	for i, arg := range args {
		if arg == "--" {
			break
		}
		flag, value, valued := strings.Cut(arg, "=")
		if on, _ := strconv.ParseBool(value); on || !valued {
			if slices.Contains([]string{"--dry-run", "--diff", "--check", "--help", "-h"}, flag) {
				return ""
			}
		}
		if name != "" {
			continue
		}
		switch arg {
		case "provision", "reconcile", "upgrade", "agents-md", "disable", "enable", "undo":
			name = arg
		case "hooks":
			if !slices.Contains(args[i+1:], "install") {
				return ""
			}
			name = "hooks install"
		case "settings", "status", "history", "guard", "run", "help", "completion":
			return ""
		}
	}
	return name
}
