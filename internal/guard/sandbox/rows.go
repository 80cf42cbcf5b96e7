package sandbox

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Opening is a place outside the account that stays open wherever it lies.
type Opening struct {
	Path     string   // real
	Via      []string // what the path was before each of its links
	Writable bool
	InHome   string // where it also shows in the private homes, or ""
	Reason   string
	Line     int // of the row in SCHEMA.md, if it is a row's
}

// Openings lists, by path, what the rows of both fences open outside the account, a fleet
// agent's home, and the folders on PATH with what they need. It has only what passed every
// check, and nothing that an agent could have redirected. MakeHomes makes those that are missing.
func (r *Rules) Openings() []Opening {
	return slices.SortedStableFunc(slices.Values(r.openings), func(a, b Opening) int { return cmp.Compare(a.Path, b.Path) })
}

func (r *Rules) open(o Opening) {
	same := func(other Opening) bool {
		return other.Path == o.Path && other.Writable == o.Writable && other.InHome == o.InHome
	}
	if !within(o.Path, r.own.dir) && !slices.ContainsFunc(r.openings, same) {
		r.openings = append(r.openings, o)
	}
}

// inHome is a row's path from the user's home, or "" if the row does not start with ~/.
func inHome(row string) string {
	rel, ok := strings.CutPrefix(row, "~/")
	rel = path.Clean(strings.TrimLeft(rel, "/"))
	if !ok || rel == "." || !layout.ValidPath(rel) {
		return ""
	}
	return rel
}

// rowPath makes a row's path absolute. It withholds a row that can open nothing.
func (r *Rules) rowPath(row guard.Grant) (name string, ok bool) {
	rest, fromHome := strings.CutPrefix(row.Path, "~")
	switch {
	case row.Refused != "":
		r.withhold(Grant{Path: row.Path, Line: row.Line}, row.Refused)
	case !row.Outside:
		return r.own.dir + "/" + row.Path, true
	case !fromHome:
		return path.Clean(row.Path), true
	case path.IsAbs(realHome()):
		return path.Clean(realHome() + rest), true
	default:
		r.withhold(Grant{Path: row.Path, Line: row.Line}, "HOME is not an absolute path")
	}
	return "", false
}

func rowReason(row guard.Grant) string {
	if row.Why == "" {
		return row.Fence.String()
	}
	return row.Fence.String() + ": " + row.Why
}

func (r *Rules) rowsOf(fence schema.FenceKind) []guard.Grant {
	if r.Account == "" {
		return nil
	}
	return slices.DeleteFunc(r.own.policy.Grants(), func(row guard.Grant) bool { return row.Fence != fence })
}

// requestRows asks for what the agent-writable rows name.
func (r *Rules) requestRows() {
	for _, row := range r.rowsOf(schema.Writable) {
		name, ok := r.rowPath(row)
		// Outside the account, a name like a folder's is as often a socket or a file that its program makes.
		folder := row.Folder || !row.Outside && looksLikeFolder(name)
		switch {
		case !ok:
		case !folder && !exists(name):
			r.withhold(Grant{Path: name, Line: row.Line}, "it does not exist; if it is a folder, end it with / to have it made")
		case !r.client && r.isSibling(name):
			r.requestSibling(name, namedSiblingGrant)
		default:
			r.request(ownGrant, name, rowReason(row), row.Line, folder)
			r.pending[len(r.pending)-1].row = &row
		}
	}
}

// whyRowIsUnsafe says why a row may not open a path that an allowed name could, or "".
// An allowed folder is the agent's own, also while its node_modules/.bin is on PATH.
func (r *Rules) whyRowIsUnsafe(req request) string {
	if req.row == nil {
		return ""
	}
	for _, dir := range pathFolders() {
		resolved, before := r.disk.Follow(dir)
		if slices.ContainsFunc(append(before, resolved), func(dir string) bool { return within(dir, req.Path) }) ||
			path.Dir(req.Path) == resolved && req.Access == WriteInPlace {
			return "the programs in " + dir + ", which is on PATH, are also run outside the sandbox"
		}
	}
	if program, err := os.Executable(); err == nil && within(program, req.Path) {
		return "it holds this program, " + program
	}
	if req.row.Outside {
		return whyRedirectable(req.before, func(name string) bool { return within(name, r.own.dir) })
	}
	return ""
}

// whyRedirectable refuses a path that went through a link in a place that can be changed.
func whyRedirectable(before []string, changeable func(string) bool) string {
	if i := slices.IndexFunc(before, changeable); i >= 0 {
		return changeableLink(before[i])
	}
	return ""
}

// changeable reports a place that a confined command, or a harness under run, can write.
func (r *Rules) changeable(name string) bool { return within(name, r.own.dir) || r.writable(name) }

// openReadableRows opens what the agent-readable rows name. All that may be written must be granted first.
func (r *Rules) openReadableRows() {
	for _, row := range r.rowsOf(schema.Readable) {
		name, ok := r.rowPath(row)
		if !ok {
			continue
		}
		resolved, before := r.disk.Follow(name)
		why := cmp.Or(r.whyPrivate(resolved), whyRedirectable(before, r.changeable))
		if why == "" && !exists(resolved) {
			why = "it does not exist"
		}
		g := Grant{Path: resolved, Access: Read, Reason: rowReason(row), Line: row.Line, kind: readGrant}
		if why != "" {
			r.withhold(g, why)
			continue
		}
		r.open(Opening{Path: resolved, Via: before, InHome: inHome(row.Path), Reason: g.Reason, Line: g.Line})
		r.grantRead(g)
	}
}

// whyPrivate says why no row may open a real path for reading, or "".
func (r *Rules) whyPrivate(name string) string {
	if why := r.whyOthers(name); why != "" {
		return why
	}
	for _, c := range r.closed {
		if why := c.overlap(name); why != "" && c.private {
			return why
		}
	}
	return ""
}

// whyOthers says why a real path holds or lies in what is other customers', or "".
func (r *Rules) whyOthers(name string) string {
	if why := r.whyPartOfARoot(name); why != "" {
		return why
	}
	if slices.ContainsFunc(r.roots, func(root string) bool { return within(name, path.Join(root, layout.SharedDir)) }) {
		return "it holds the records of every account here"
	}
	if dir, _ := r.otherAccountHolding(name); dir != "" && r.client {
		return path.Base(dir) + " is another account, and a client account reads only its own"
	}
	return ""
}

// openAgentHome keeps a fleet agent's home open, and at its place below ~.
func (r *Rules) openAgentHome() {
	if r.home == "" || !r.client || r.whyOthers(r.home) != "" {
		return
	}
	place, _ := guard.Below(r.Home, path.Clean(realHome()))
	if place != "" {
		r.open(Opening{Path: r.home, InHome: place, Reason: "the agent's home"})
	}
	for _, g := range r.Grants {
		if g.Access != Write || path.Dir(g.Path) != r.home {
			continue
		}
		o := Opening{Path: g.Path, Writable: true, Reason: g.Reason}
		if r.home == r.userHome() { // A launcher has pointed HOME at it.
			o.InHome = path.Base(g.Path)
		}
		r.open(o)
	}
	r.grantRead(Grant{Path: r.home, Reason: "the agent's home"})
}
