package guard

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Grant is a row of the agent-writable or the agent-readable fence.
type Grant struct {
	Fence   schema.FenceKind
	Path    string // cleaned, if it is in the account
	Why     string
	Line    int
	Folder  bool   // it was written with a slash at its end
	Outside bool   // Path is absolute or starts with ~: it is for the sandbox alone, which vets it
	Refused string // why the row opens nothing on any machine, as a clause
}

// Grants lists the rows of both fences. Write, Shell and Remove honour those
// that are neither Outside nor Refused.
func (p Policy) Grants() (grants []Grant) {
	for _, fence := range [...]schema.FenceKind{schema.Writable, schema.Readable} {
		for _, row := range p.doc.Rows(fence) {
			grants = append(grants, newGrant(fence, row))
		}
	}
	return grants
}

func newGrant(fence schema.FenceKind, row schema.Row) Grant {
	g := Grant{Fence: fence, Path: row.Name, Why: row.Value, Line: row.Line, Folder: row.Folder}
	g.Outside = path.IsAbs(g.Path) || firstSegment(g.Path) == "~"
	if !g.Outside {
		g.Path = path.Clean(g.Path)
	}
	switch {
	case strings.ContainsAny(row.Name, "*?[{") && !strings.Contains(row.Name, "$"):
		g.Refused = "a wildcard is not expanded; a folder's row covers all below it"
	case strings.ContainsAny(row.Name, "$`"):
		g.Refused = "a variable is not expanded; write the path out, from / or ~"
	case g.Outside:
	case strings.HasPrefix(row.Name, "~"):
		g.Refused = "only a ~ that stands alone is expanded; write another user's home from /"
	case fence == schema.Readable:
		g.Refused = "this fence is for paths outside the account; write one from / or ~"
	default:
		g.Refused = NeverWritable(g.Path)
	}
	return g
}

// GrantedNames lists the top-level names that grants and the private homes lie in. They are no strays.
func (p Policy) GrantedNames() []string {
	names := []string{layout.HomesDir}
	for _, g := range p.Grants() {
		if !g.Outside && g.Refused == "" {
			names = append(names, firstSegment(g.Path))
		}
	}
	return names
}

// grantFor finds an agent-writable row at or above a path, and prefers one that counts.
func (p Policy) grantFor(rel string) (found Grant, ok bool) {
	for _, row := range p.doc.Rows(schema.Writable) {
		g := newGrant(schema.Writable, row)
		if _, covers := Below(rel, g.Path); !g.Outside && (covers || g.Path == ".") && (!ok || found.Refused != "") {
			found, ok = g, true
		}
	}
	return found, ok
}

// refusal ends a rule, if a row was meant to be an exception to it.
func (g Grant) refusal() string {
	if g.Refused == "" {
		return ""
	}
	return " (the " + schema.Writable.String() + " row at line " + strconv.Itoa(g.Line) + " does not count: " + g.Refused + ")"
}

// NeverWritable says why no grant may open a clean path from the account, or
// returns "". Such a path is, holds or lies in something that sets the rules, or
// that a harness or git later runs outside any sandbox.
func NeverWritable(rel string) string {
	// Some file systems ignore case.
	first, rest, _ := strings.Cut(strings.ToLower(rel), "/")
	second := firstSegment(rest)
	switch first {
	case ".":
		return "it is the whole account"
	case "..":
		return "it leads out of the account; write such a path from / or ~"
	case strings.ToLower(layout.SchemaFile), layout.AccountFile, layout.StoreFile:
		return "that file holds the operator's decisions"
	case layout.HomesDir:
		if first+"/"+second != layout.ShellHome {
			return "the harness keeps its settings and logins there"
		}
	case layout.GitDir:
		return "git runs what the repository's settings and hooks say"
	case ".mcp.json", ".codex", ".agents", ".opencode", "opencode.json", "opencode.jsonc", ".pi", layout.WorktreeFile:
		return "a harness runs what is there"
	case layout.ClaudeDir:
		if strings.HasPrefix(second, "sitedesk") || strings.HasPrefix(second, "agent-settings") ||
			strings.HasPrefix(second, "settings-") {
			return "this tool keeps its settings and records there"
		}
		if strings.HasPrefix(second, "settings") ||
			slices.Contains([]string{"", "agents", "commands", "hooks", "plugins", "skills", "worktrees"}, second) {
			return "a harness runs what is there"
		}
	}
	return ""
}
