package guard

import (
	"cmp"

	"github.com/sitedesk/sitedesk-account/internal/guard/shell"
)

// Program is this tool's name.
const Program = "sitedesk-account"

// Command decides on what a shell command plainly does.
func (g *Guard) Command(command string) Decision {
	if g.own == nil && g.home == nil {
		return Decision{}
	}
	env := map[string]string{"HOME": cmp.Or(g.confinement.ShellHome, g.place.Home), AgentVariable: g.place.Agent}
	effects, err := shell.Analyse(command, shell.Start{Dir: g.dir, Env: env, Watched: Program})
	if err != nil {
		return Failure(err)
	}
	for _, w := range effects.Writes {
		if d := g.decide(w, g.shellRules, g.confinement.Outside); d.Blocked() {
			return d
		}
	}
	if d := g.Files(effects.Patched); d.Blocked() {
		return d
	}
	for _, w := range effects.IfCdFails {
		if d := g.decide(w, g.shellRules, g.confinement.Outside); d.Blocked() {
			d.Rule = "if its cd fails, the command goes on where it was, and " + d.Rule
			d.Cure = "Put && after the cd, so that the rest runs only in that folder."
			return d
		}
	}
	for _, args := range effects.Runs {
		if d := g.decideOwnCommand(args); d.Blocked() {
			return d
		}
	}
	return Decision{}
}
