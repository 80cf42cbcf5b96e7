package guard

import "github.com/sitedesk/sitedesk-account/internal/format/text"

// Admit decides whether the agent may work at all. It holds for every prompt and
// tool call. specialist is who is working, if the harness says so.
func (g *Guard) Admit(specialist string) Decision {
	switch {
	case g.own == nil:
		return Decision{}
	case g.accessErr != nil:
		return Failure(g.accessErr)
	case g.access.Suspended:
		return Decision{Path: "."}.block(Suspended, 0, "this account is suspended",
			"Stop here. Nothing works until the operator runs \""+Program+" resume\".")
	}
	return g.Dispatch(specialist)
}

// Prompt refuses a client's prompt while this process can open another account. The
// harness, its MCP servers and its mentions of files can then open it too.
func (g *Guard) Prompt(harness string) Decision {
	if g.own == nil || !g.access.NeedsPromptCheck() {
		return Decision{}
	}
	other, err := OpenableAccount(g.own.dir)
	if err != nil {
		return Failure(err)
	}
	if other == "" {
		return Decision{}
	}
	// The customer may see this, so it does not name the other account.
	return Decision{Path: "."}.block(NotIsolated, 0, "this agent was started where it can open other customers' accounts",
		"Start it with: "+Program+" run --account "+text.ShellQuote(g.own.dir)+" -- "+harness)
}
