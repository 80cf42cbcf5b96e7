package sandbox

import (
	"cmp"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// MaxSiblings is the most siblings whose schemas are read before a command.
// Each adds a schema to parse and a rule for every one of its folders.
const MaxSiblings = 200

// A request is a path that a rule would open, before it is vetted.
type request struct {
	Grant
	folder bool         // it is to be made if it is missing
	before []string     // what the path was before each of its links
	row    *guard.Grant // the row that asks for it, if one does
}

func (r *Rules) request(kind grantKind, name, reason string, line int, folder bool) {
	resolved, before := r.disk.Follow(name)
	r.pending = append(r.pending, request{
		Grant: Grant{Path: resolved, Reason: reason, Line: line, kind: kind}, folder: folder, before: before,
	})
}

// looksLikeFolder judges a name that is not on disk.
func looksLikeFolder(name string) bool {
	name = path.Base(name)
	return name == layout.QuarantineDir || !strings.Contains(name, ".") && name == strings.ToLower(name)
}

func (r *Rules) requestOwn() {
	if r.Account == "" {
		return
	}
	r.requestIn(r.own, ownGrant)
}

// requestIn asks for the top-level names that a shell command may write in an account.
func (r *Rules) requestIn(account place, kind grantKind) {
	rows := account.policy.Allowed()
	if !account.policy.Limited() {
		rows = openRows(account.dir)
	}
	hasSecrets := false
	for _, row := range rows {
		d := account.policy.Shell(row.Name)
		if d.Blocked() || !layout.ValidPath(row.Name) || row.Name == "." || row.Name == layout.HomesDir ||
			strings.Contains(row.Name, "/") {
			continue
		}
		hasSecrets = hasSecrets || row.Name == layout.SecretsDir
		switch name := account.dir + "/" + row.Name; {
		case kind == ownGrant:
			r.request(kind, name, d.Rule, d.Line, row.Folder || looksLikeFolder(row.Name))
		case r.disk.Real(name) == name && account.whyClosed(row.Name) == "": // a link there may be its agent's choice
			r.request(kind, name, "the schema of "+path.Base(account.dir)+" allows it", 0, false)
		}
	}
	if !hasSecrets && kind == ownGrant {
		r.request(kind, account.dir+"/"+layout.SecretsDir, "a shell command may store a credential in "+layout.SecretsDir, 0, false)
	}
}

func (r *Rules) requestHome() {
	if r.home == "" {
		return
	}
	names := []string{"notes", "scratch", "work"}
	entries, _ := os.ReadDir(r.home) // a home that is missing is made with its folders
	for _, e := range entries {
		if e.Name()[0] != '.' && !slices.Contains(names, e.Name()) && isDir(r.home+"/"+e.Name()) {
			names = append(names, e.Name())
		}
	}
	for _, name := range names {
		r.request(ownGrant, r.home+"/"+name, "a folder of the agent's home", 0, true)
	}
}

func (r *Rules) requestSiblings() {
	if r.Account == "" {
		return
	}
	if r.client {
		r.Siblings = "their files can be neither read nor written, because this is a client's account"
		return
	}
	var names []string
	for _, root := range r.roots {
		names = append(names, namesIn(root, 2*MaxSiblings)...)
	}
	many := len(names) >= 2*MaxSiblings
	names = slices.DeleteFunc(names, func(dir string) bool { return many || !r.isSibling(dir) })
	if many || len(names) > MaxSiblings {
		r.Siblings = "read only, because there are more than " + strconv.Itoa(MaxSiblings) +
			"; an agent-writable row that names a sibling opens what its schema allows"
		return
	}
	r.Siblings = "each may be written as its own schema allows, in the folders that it has"
	slices.Sort(names)
	for _, dir := range names {
		r.requestSibling(dir, siblingGrant)
	}
}

func (r *Rules) requestSibling(dir string, kind grantKind) {
	if sibling, err := r.sibling(dir); err != nil {
		r.withhold(Grant{Path: dir}, err.Error())
	} else {
		r.requestIn(sibling, kind)
	}
}

func (r *Rules) isSibling(dir string) bool {
	return slices.Contains(r.roots, r.disk.Real(path.Dir(dir))) && isAccount(dir) && r.disk.Real(dir) != r.own.dir
}

// grantRequests turns the requests that pass every check into grants.
func (r *Rules) grantRequests() {
	var sound []request
	for _, req := range r.pending {
		info, err := os.Lstat(req.Path)
		switch {
		case err != nil && !req.folder:
			continue
		case err != nil || info.IsDir():
			req.Access, req.Missing = r.folderAccess(req), err != nil
		default:
			req.Access = WriteInPlace
		}
		if why := cmp.Or(r.whyClosed(req.Path), r.whyRowIsUnsafe(req)); why != "" {
			r.withhold(req.Grant, why)
		} else if req.Access == WriteInPlace && hardLinked(info) {
			r.withhold(req.Grant, "it has another name, a hard link, which would open with it")
		} else {
			sound = append(sound, req)
		}
	}
	// A link that a command can replace would let it choose where the next one may write.
	changeable := func(name string) bool {
		return r.writable(name) || within(name, r.ShellHome()) ||
			slices.ContainsFunc(sound, func(other request) bool { return within(name, other.Path) })
	}
	seen := make(map[string]bool, len(sound))
	for _, req := range sound {
		if i := slices.IndexFunc(req.before, changeable); i >= 0 {
			r.withhold(req.Grant, changeableLink(req.before[i]))
			continue
		}
		if req.row != nil && req.row.Outside {
			r.open(Opening{
				Path: req.Path, Via: req.before, Writable: true, InHome: inHome(req.row.Path), Reason: req.Reason, Line: req.Line,
			})
		}
		if !seen[req.Path] {
			seen[req.Path] = true
			r.Grants = append(r.Grants, req.Grant)
		}
	}
	// The schema's grants lead the list.
	slices.SortStableFunc(r.Grants, func(a, b Grant) int { return int(a.kind) - int(b.kind) })
}

func changeableLink(name string) string {
	return name + " leads there through a link that an agent can change"
}

// folderAccess is Write, but for an account's secrets: no history holds them, so none may be lost.
func (r *Rules) folderAccess(req request) Access {
	asked := slices.Concat(req.before, []string{req.Path})[0]
	if req.Path == r.secrets() || path.Base(asked) == layout.SecretsDir && isAccount(path.Dir(asked)) {
		return Add
	}
	return Write
}

// secrets is the real path of the account's secrets, or "" without an account.
func (r *Rules) secrets() string {
	if r.Account == "" {
		return ""
	}
	return r.disk.Real(r.own.dir + "/" + layout.SecretsDir)
}

func (r *Rules) withhold(g Grant, why string) {
	g.Access, g.Reason, g.Missing = NoAccess, why, false
	r.Withheld = append(r.Withheld, g)
}

func (r *Rules) grantDevices() {
	for _, name := range [...]string{"/dev/null", "/dev/zero", "/dev/full", "/dev/random", "/dev/urandom", "/dev/tty", "/dev/ptmx", "/dev/pts"} {
		r.Grants = append(r.Grants, Grant{Path: name, Access: WriteInPlace, Reason: "a device", kind: deviceGrant})
	}
}

// openRows stands in for an allowed fence that is absent or empty: the names
// that exist, and the folders that tools need.
func openRows(dir string) []schema.Row {
	rows := []schema.Row{{Name: "cache"}, {Name: "tmp"}, {Name: layout.SecretsDir}}
	for _, name := range namesIn(dir, 0) {
		rows = append(rows, schema.Row{Name: path.Base(name)})
	}
	return rows
}
