package guard

import (
	"slices"
	"strconv"
	"strings"
)

// commandKind is what one of this tool's commands does to accounts.
type commandKind uint8

const (
	writes       commandKind = iota // also any command that is not known here
	reads                           // changes no account
	group                           // only holds subcommands
	agentsWrites                    // checks by itself what an agent may change
	operatorOnly                    // changes what no agent may, whatever its account's role
)

// kindOfCommand and switches mirror the command line; a test in package cli compares them.
// "run" and "sandbox run" are missing because the shell reader follows what they start.
// A map would be built at every start of the guard.
func kindOfCommand(name string) commandKind {
	switch name {
	case "", "hooks", "settings", "plugin", "platform", "sandbox", "profile":
		return group
	case "help", "completion", "status", "history", "audit", "conflicts", "guard",
		"hooks status", "sandbox show", "platform lint", "platform diff", "platform list",
		"settings get", "settings list", "settings check", "settings lint":
		return reads
	case "settings set", "settings unset":
		return agentsWrites
	case "settings apply":
		return operatorOnly
	}
	return writes
}

// switches are the flags that take no value. Any other may swallow a --dry-run after it.
var switches = []string{
	"--all", "--check", "--diff", "--dry-run", "--fold", "--force", "--help", "--home", "--isolation", "--json",
	"--keep", "--keep-edits", "--no-isolation", "--no-sandbox", "--overwrite", "--prune", "--quiet",
	"--replace-legacy", "--reset-store", "--rollback-on-failure", "--sandbox", "--take", "--trust", "--version",
	"-h", "-q", "-v",
}

// findOwnCommand names the subcommand in args. Like cobra, it takes the word
// after a flag for that flag's value until it has found the command.
func findOwnCommand(args []string) (name string, does commandKind) {
	does = group
	for i := 0; i < len(args) && args[i] != "--" && does == group; i++ {
		if arg := args[i]; !strings.HasPrefix(arg, "-") {
			name = strings.TrimSpace(name + " " + arg)
			does = kindOfCommand(name)
		} else if mayTakeValue(arg) {
			i++
		}
	}
	return name, does
}

// mayTakeValue is false for "--flag=value", and for several short flags in one word.
func mayTakeValue(flag string) bool {
	return !strings.Contains(flag, "=") && (strings.HasPrefix(flag, "--") || len(flag) == 2)
}

// isPreview reports whether the flags in args keep a command from writing.
func isPreview(args []string) bool {
	on := map[string]bool{} // of a repeated flag, the last counts
	for i := 0; i < len(args) && args[i] != "--"; i++ {
		switch flag, value, attached := strings.Cut(args[i], "="); {
		case attached:
			on[flag], _ = strconv.ParseBool(value)
		case slices.Contains(switches, flag):
			on[flag] = true
		case strings.HasPrefix(flag, "-") && mayTakeValue(flag):
			i++
		}
	}
	return on["--dry-run"] || on["--diff"] || on["--fold"] || on["--check"] || on["--help"] || on["-h"]
}

// decideOwnCommand keeps an agent from using this tool to write what it
// may not write itself.
func (g *Guard) decideOwnCommand(args []string) Decision {
	name, does := findOwnCommand(args)
	if isPreview(args) {
		return Decision{}
	}
	if does == operatorOnly {
		return Decision{Path: "."}.block(AccountMachinery, 0,
			"\""+Program+" "+name+"\" can change guarded settings, which no agent may do",
			"Change one setting with \""+Program+" settings set KEY VALUE\", or ask the operator.")
	}
	if does != writes || !g.IsClient() {
		return Decision{}
	}
	return Decision{Path: "."}.block(AccountMachinery, 0,
		"\""+Program+" "+name+"\" rewrites the files that run an account, which a client's agent may not do",
		"Ask the operator to run it; with --dry-run you can see what it would change.")
}
