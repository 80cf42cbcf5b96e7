package guard

import (
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Reads decides on what a read or search tool takes in. The paths may be relative.
func (g *Guard) Reads(reads []effect.Read) Decision {
	if !g.IsClient() {
		return Decision{}
	}
	for _, read := range reads {
		written := g.abs(read.Path)
		names := g.disk.spellings(written, true)
		for i, name := range names {
			if d := g.decideRead(name, read.Tree); d.Blocked() {
				if i > 0 {
					d.Via = names[0]
				}
				return d
			}
		}
		if d := g.decideCredentials(g.disk.Real(written)); d.Blocked() {
			return d
		}
	}
	return Decision{}
}

// decideRead keeps a client from the other accounts' files and names.
func (g *Guard) decideRead(name string, search bool) Decision {
	if _, own := g.own.relative(name); own {
		return Decision{}
	}
	block := func(rule string) Decision {
		return Decision{Path: g.shown(name)}.block(OtherAccount, 0, rule+", and a client account reads only its own",
			"Work inside your own account, "+g.own.dir+".")
	}
	for _, root := range g.roots {
		fromRoot, ok := Below(name, root)
		switch first := firstSegment(fromRoot); {
		case !ok:
		case fromRoot == "" && !search:
			return block("it lists the other accounts")
		case first == layout.SharedDir && !within(fromRoot, pluginStore):
			return block("it holds the records of other accounts")
		case !g.disk.has(path.Join(root, first)):
			// The same answer as for an account, so that it does not tell which names exist.
			return block(first + " is another account")
		}
	}
	if other := g.otherAccountHolding(name); other != "" {
		return block(path.Base(other) + " is another account")
	}
	if !search {
		return Decision{}
	}
	switch holds, err := g.holdsOtherAccounts(name); {
	case err != nil:
		return failureAt(name, err)
	case holds:
		return block("the search would take in other accounts")
	}
	return Decision{}
}

// pluginStore is the part of a root's shared directory that every agent may read.
const pluginStore = layout.SharedDir + "/plugins"

// decideCredentials keeps a client's tools from the two places where its harness has
// the model's key. The sandbox hides both from its shell.
func (g *Guard) decideCredentials(resolved string) Decision {
	const cure = "Leave it; your work does not need it."
	rel, _ := Below(resolved, g.own.real)
	if inHome, ok := Below(rel, layout.HarnessHome); ok && !slices.ContainsFunc(strings.Split(inHome, "/"), isForTheAgent) {
		return Decision{Path: rel}.block(AccountMachinery, 0, "it is the harness's home, which holds its login", cure)
	}
	if g.confinement.Sandboxed && within(resolved, "/proc") && path.Base(resolved) == "environ" {
		return Decision{Path: resolved}.block(AccountMachinery, 0, "a harness's environment holds its login", cure)
	}
	return Decision{}
}

// isForTheAgent reports a folder of a harness's home that the harness tells its agent to read.
func isForTheAgent(name string) bool {
	return slices.Contains([]string{"agent-memory", "plans", "projects", "skills", "tool-output"}, name)
}
