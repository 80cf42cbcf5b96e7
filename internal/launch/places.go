package launch

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/harness"
	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// places works out what an isolated command sees. That has two halves, because root
// may have chosen programs that lie where the account's owner cannot go, while all that
// the account's own files ask for is looked at only as the owner.
type places struct {
	view
	location access.Location
	guard    string            // the program that the hooks run
	roots    []string          // real paths
	outlying []string          // real paths that belong to a root, and that hiding it does not hide
	homes    []string          // the real homes that are hidden
	ways     map[string]string // paths whose links must lead on inside, with the reason
}

// newPlaces is the caller's half.
func (s *start) newPlaces(user runner, rules *sandbox.Rules) *places {
	p := &places{view: view{mounts: map[string]boundary.Mount{}}, location: s.location, ways: map[string]string{}}
	p.account = p.disk.Real(s.Account)
	p.coverTemporary()
	_, registered := harness.Registered(s.Account)
	p.coverRoots(registered)
	p.coverHomes(user.homes, s.Unset)
	p.showShared()

	for _, name := range []string{s.Account, s.Dir, s.location.BackLink, registered} {
		if name != "" && within(p.disk.Real(name), p.account) {
			p.ways[name] = "it leads to the account"
		}
	}
	p.guard = s.guardProgram()
	p.showProgram(ownProgram(), "this program")
	if s.Program != "" {
		for _, name := range rules.Installation(s.Program) {
			p.showProgram(name, "the command's program needs it")
		}
		p.showProgram(s.Program, "the command's program")
	}
	return p
}

func (p *places) coverTemporary() {
	for _, dir := range []string{"/tmp", "/var/tmp", "/dev/shm", os.Getenv("TMPDIR"), os.Getenv("XDG_RUNTIME_DIR")} {
		p.cover(dir, boundary.Private, "a temporary folder")
		p.ways[dir] = "it leads to a temporary folder"
	}
	p.cover("/run/user", boundary.Hidden, "a session's sockets start programs outside")
}

// coverRoots hides more than one folder for an account that is a link: where it is, and where
// it is named. A caller may know only the first, but the account's hooks name the second.
func (p *places) coverRoots(registered string) {
	p.roots = []string{p.disk.Real(p.location.Root), path.Dir(p.account)}
	if path.IsAbs(registered) && p.disk.Real(registered) == p.account && !p.leadsThroughAccount(registered) {
		p.roots = append(p.roots, p.disk.Real(path.Dir(registered)))
	}
	slices.Sort(p.roots)
	p.roots = slices.Compact(p.roots)
	for _, root := range p.roots {
		p.add(root, boundary.Hidden, "the root")
		for _, name := range outlyingPlaces(root) {
			if dir := p.disk.Real(name); !within(p.account, dir) && !within(dir, p.account) && isDir(dir) {
				p.outlying = append(p.outlying, dir)
			}
		}
	}
	p.add(p.account, boundary.Writable, "the account")
}

// outlyingPlaces lists the paths in a root that hiding the root may not hide: what
// is linked from elsewhere, and in a root at "/", which cannot be hidden, every account.
func outlyingPlaces(root string) []string {
	places := append(sandbox.LinkedAccounts(root), path.Join(root, layout.SharedDir), path.Join(root, layout.ArchiveDir))
	if root != "/" {
		return places
	}
	entries, _ := os.ReadDir(root) // What cannot be listed cannot be found from inside either.
	for _, entry := range entries {
		if sandbox.HasAccountFiles(root + entry.Name()) {
			places = append(places, root+entry.Name())
		}
	}
	return places
}

// inRoot reports a real path that a root hides.
func (p *places) inRoot(name string) bool {
	return withinAny(name, p.outlying) ||
		slices.ContainsFunc(p.roots, func(root string) bool { return root != "/" && within(name, root) })
}

// coverHomes also hides the folders that the variables named in place of a home's.
func (p *places) coverHomes(homes, variables []string) {
	for _, home := range homes {
		dir := p.disk.Real(home)
		if _, taken := p.mounts[dir]; taken || dir == "/" || p.inRoot(dir) {
			continue
		}
		p.cover(home, boundary.Hidden, "a real home, whose dot-names hold keys, logins and transcripts")
		if _, hidden := p.mounts[dir]; hidden {
			p.homes = append(p.homes, dir)
			p.ways[home] = "it leads to a real home"
		}
	}
	for _, name := range variables {
		if dir := os.Getenv(name); !p.inRoot(p.disk.Real(dir)) {
			p.cover(dir, boundary.Hidden, name+" named it")
		}
	}
}

// showShared shows of a root's own folder what names no other customer.
func (p *places) showShared() {
	show := func(root, name, reason string) {
		// Only the folder itself may be a link. One below it could lead anywhere.
		shared := path.Join(root, layout.SharedDir)
		p.ways[shared] = "it leads to the root's own folder"
		name = path.Join(p.disk.Real(shared), name)
		if p.disk.Real(name) == name && exists(name) {
			p.add(name, boundary.ReadOnly, reason)
		}
	}
	for _, root := range p.roots {
		show(root, guard.Program, "the guard")
		show(root, "plugins", "the platform's plugins")
		show(root, "releases", "the platform's releases")
	}
	show(p.location.Root, path.Join(path.Base(access.RecordDir), p.location.Name), "what the root allows this account")
	if access.HasRecord(p.location.Root) && !exists(p.location.EntryDir()) {
		record := path.Join(p.location.Root, access.RecordDir)
		p.add(p.disk.Real(record), boundary.Hidden, "the root's record, which allows this account nothing")
	}
}

// showProgram shows a program or a part of one, unless it is another customer's.
func (p *places) showProgram(name, reason string) {
	realPath := p.disk.Real(name)
	if p.leadsThroughAccount(name) || p.isOthers(realPath) {
		return
	}
	p.show(realPath, reason)
	p.ways[name] = reason
}

// isOthers reports a real path in another account, or in a dot-name of the root.
func (p *places) isOthers(name string) bool {
	for _, root := range p.roots {
		for dir := name; dir != root && within(dir, root); dir = path.Dir(dir) {
			if path.Dir(dir) == root && (path.Base(dir)[0] == '.' || sandbox.HasAccountFiles(dir)) {
				return true
			}
		}
	}
	return withinAny(name, p.outlying)
}

// finish is the owner's half, and returns the mounts.
func (p *places) finish(openings []sandbox.Opening) []boundary.Mount {
	for _, home := range p.homes {
		p.showHome(home)
	}
	p.showProgram(p.guard, "the guard")
	for _, o := range openings {
		p.showOpening(o)
	}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		if path.IsAbs(dir) && !p.covered(p.disk.Real(dir)) {
			p.ways[dir] = "it is on PATH"
		}
	}
	for _, dir := range p.outlying {
		if !p.covered(dir) {
			p.add(dir, boundary.Hidden, "it belongs to the root")
		}
	}
	p.protectRules()
	p.coverHandOver()
	for _, name := range slices.Sorted(maps.Keys(p.ways)) {
		if path.IsAbs(name) {
			p.showLinks(name, p.ways[name])
		}
	}
	return p.list()
}

// showHome shows a real home but for its dot-names. Covering each of those would not
// do: a cover falls off when its file is replaced, and new names would have none.
func (p *places) showHome(home string) {
	entries, _ := os.ReadDir(home) // What the owner cannot list stays hidden.
	for _, entry := range entries {
		name := path.Join(home, entry.Name())
		switch {
		case entry.Name()[0] == '.' || p.inRoot(name):
		case entry.Type() == os.ModeSymlink:
			p.ways[name] = "it is in a real home"
		default:
			p.add(name, boundary.ReadOnly, "it is in a real home")
		}
	}
}

func (p *places) showOpening(o sandbox.Opening) {
	reason := o.Reason
	if o.Line > 0 {
		reason += " (" + layout.SchemaFile + ":" + strconv.Itoa(o.Line) + ")"
	}
	for _, name := range o.Via {
		p.ways[name] = reason // The sandbox inside reads the same row, and must arrive at the same place.
	}
	switch {
	case p.isOthers(o.Path) || within(o.Path, p.account):
	case o.Line > 0 && !exists(o.Path): // A row opens nothing that the owner cannot reach.
	case o.Line > 0 && p.touchesHarness(o.Path):
	case o.Writable && p.mounts[o.Path].Kind != boundary.Private:
		p.mounts[o.Path] = boundary.Mount{Path: o.Path, Kind: boundary.Writable, Reason: reason}
	case p.covered(o.Path):
		p.add(o.Path, boundary.ReadOnly, reason)
	}
}

// touchesHarness reports a real path that holds or lies in a harness's folder. The
// sandbox vets rows against the home that ~ names, and the owner may have another.
func (p *places) touchesHarness(name string) bool {
	for _, home := range p.homes {
		for _, dir := range sandbox.HarnessPlacesIn(home) {
			if within(name, dir) || within(dir, name) {
				return true
			}
		}
	}
	return false
}

// coverHandOver keeps the files of a hand-over in memory, and from the starts that overlap with this one.
func (p *places) coverHandOver() {
	dir := path.Join(p.account, layout.HandoverDir)
	if p.disk.Real(dir) == dir { // The hand-over refuses a link there.
		p.add(dir, boundary.Private, "it holds what is handed over")
	}
}

// protectRules keeps the command from changing what decides about the next one.
func (p *places) protectRules() {
	p.protect(layout.SchemaFile, "it holds the rules")
	for _, name := range []string{
		layout.ClaudeDir + "/settings.json", layout.ClaudeDir + "/settings.local.json",
		sandbox.ShellFile, sandbox.SwitchFile, access.ClaimFile,
	} {
		p.protect(name, "it sets up the guard")
	}
	if !access.HasRecord(p.location.Root) {
		p.protect(layout.AccountFile, "it sets the role until the root has a record")
	}
}
