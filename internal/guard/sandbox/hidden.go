package sandbox

import (
	"os"
	"os/user"
	"path"
	"slices"
	"strconv"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

const whySharedTemporary = "other accounts' agents share this temporary folder"

// findHidden lists what a client's commands cannot read. Any other command can read everything.
func (r *Rules) findHidden() {
	if !r.client {
		return
	}
	r.hideAccounts()
	r.closePrivate(r.own.dir+"/"+layout.HarnessHome, "it is the harness's home, with its logins and transcripts")
	for _, home := range r.realHomes() {
		for _, name := range namesIn(home, 0) {
			if path.Base(name)[0] == '.' && !slices.Contains(r.roots, name) {
				r.hide(name, "the dot-names in the user's real home hold keys and logins")
			}
		}
	}
	for _, c := range r.closed {
		if c.private {
			r.hidden = append(r.hidden, c)
		}
	}
	// Root could read every account from the disk's device.
	r.hide("/dev", "of the devices, only terminals and those such as /dev/null are open")
	r.hideSharedTemporary()

	var all []string
	for _, h := range r.hidden {
		all = append(all, h.path)
	}
	slices.Sort(all)
	for _, name := range all {
		// One in the account stays listed, because the account itself is open.
		inAccount := within(name, r.own.dir)
		covers := func(outer string) bool { return within(name, outer) && within(outer, r.own.dir) == inAccount }
		if !slices.ContainsFunc(r.Hidden, covers) {
			r.Hidden = append(r.Hidden, name)
		}
	}
}

func (r *Rules) hide(name, why string) { r.hidden = append(r.hidden, closedPath{path: name, why: why}) }

// hideAccounts hides the roots and the siblings that are linked into them, and finds out whether there is a sibling.
func (r *Rules) hideAccounts() {
	const whyRoot = "it is in the root of the accounts, where a client account reads and writes only its own"
	userHome := r.userHome()
	r.alone = true
	for _, root := range r.roots {
		// A root that is / or holds the home also holds the programs and settings that commands need.
		whole := root != "/" && (!within(userHome, root) || within(userHome, r.own.dir))
		if whole {
			r.hide(root, whyRoot)
		} else {
			r.hide(path.Join(root, layout.SharedDir), whyRoot)
			r.hide(path.Join(root, layout.ArchiveDir), whyRoot)
		}
		entries, err := readUnsorted(root)
		r.alone = r.alone && err == nil
		for _, e := range entries {
			linked := e.Type() == os.ModeSymlink
			if whole && !linked && !r.alone {
				continue
			}
			dir := path.Join(root, e.Name())
			if !r.isSibling(dir) && !isShut(dir, e) {
				continue
			}
			r.alone = false
			if resolved := r.disk.Real(dir); (!whole || !within(resolved, root)) && isAccount(resolved) {
				r.closePrivate(resolved, e.Name()+" is another account, and a client account reads only its own")
			}
		}
	}
}

// isShut reports a folder that cannot be entered. It may be an account with a user of its own.
func isShut(dir string, e os.DirEntry) bool {
	if e.Name()[0] == '.' || e.Name() == "lost+found" {
		return false
	}
	_, err := os.Lstat(dir + "/.")
	return os.IsPermission(err)
}

func readUnsorted(dir string) ([]os.DirEntry, error) {
	f, err := os.Open(dir)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.ReadDir(0)
}

// hideSharedTemporary hides the temporary folders from a client with a sibling in sight.
// Under run it has none, and the folders are its own.
func (r *Rules) hideSharedTemporary() {
	if r.alone {
		return
	}
	for _, name := range temporaryDirs() {
		dir := r.disk.Real(path.Clean(name))
		if dir != "/" && !within(dir, r.own.dir) && dir != r.userHome() && !slices.Contains(r.roots, dir) {
			r.hide(dir, whySharedTemporary)
		}
	}
}

// realHomes are the real paths of the user's home, as HOME and as the system's list of users give it.
func (r *Rules) realHomes() (homes []string) {
	candidates := []string{r.userHome()}
	if u, err := user.LookupId(strconv.Itoa(os.Geteuid())); err == nil && path.IsAbs(u.HomeDir) {
		candidates = append(candidates, r.disk.Real(u.HomeDir))
	}
	for _, home := range slices.Compact(candidates) {
		if home != "" && !within(home, r.own.dir) {
			homes = append(homes, home)
		}
	}
	return homes
}

// grantReads opens for a client what it needs in the hidden places, and all that lies outside them.
func (r *Rules) grantReads(programs []string) {
	if !r.client {
		return
	}
	r.grantRead(Grant{Path: r.own.dir, Reason: "the account"})
	r.grantHiddenRead(r.own.dir+"/"+homesIgnoreFile, "it keeps the private homes out of git")
	for _, root := range r.roots {
		shared := r.disk.Real(path.Join(root, layout.SharedDir))
		r.grantHiddenRead(shared+"/"+guard.Program, "the guard's copy")
		r.grantHiddenRead(shared+"/releases", "the platform's releases")
		r.grantHiddenRead(shared+"/plugins", "the platform's plugins")
	}
	r.grantHiddenRead(r.disk.Real(access.Locate(r.Account).EntryDir()), "what the root records of the account")
	if program, err := os.Executable(); err == nil {
		programs = append(slices.Clone(programs), program)
	}
	for _, program := range programs {
		if path.IsAbs(program) && !isDir(program) {
			r.grantHiddenRead(r.disk.Real(program), "this program")
		}
	}
	r.grantHarnessReads()
	if home := r.userHome(); home != "" && !within(home, r.own.dir) && !slices.ContainsFunc(r.hidden, func(h closedPath) bool {
		return within(home, h.path) && h.why != whySharedTemporary
	}) {
		// The folder above may be hidden, or one that cannot be listed.
		r.grantRead(Grant{Path: home, Reason: "the user's home"})
	}
	r.grantRead(Grant{Path: "/", Reason: "outside the hidden places"})
}

// grantHarnessReads opens the scripts that a harness has its shell run. A link there opens nothing.
func (r *Rules) grantHarnessReads() {
	for _, place := range [...][2]string{
		{Claude, "shell-snapshots"}, {Claude, "skills"}, {Claude, "plugins/cache"}, {Claude, "plugins/marketplaces"},
		{Codex, "skills"}, {OpenCode, "skills"}, {Pi, "skills"}, {Pi, "bin"},
	} {
		if dir, err := HarnessDir(place[0]); err == nil && exists(dir+"/"+place[1]) {
			r.grantHiddenRead(r.disk.Real(dir)+"/"+place[1], "the harness has its shell run what is there")
		}
	}
	if home := os.Getenv("HOME"); path.IsAbs(home) && exists(home+"/.agents/skills") {
		r.grantHiddenRead(r.disk.Real(home)+"/.agents/skills", "the harness has its shell run what is there")
	}
}

// grantHiddenRead opens a path for reading, if it would otherwise be hidden.
func (r *Rules) grantHiddenRead(name, reason string) {
	if !r.MayRead(name) {
		r.grantRead(Grant{Path: name, Reason: reason})
	}
}

// grantRead opens a real path for reading, around what is hidden below it.
func (r *Rules) grantRead(g Grant) {
	var holes []string
	for _, h := range r.hidden {
		if h.path != g.Path && within(h.path, g.Path) {
			holes = append(holes, h.path)
		}
	}
	g.Access, g.kind = Read, readGrant
	whole := g.Path
	around(whole, true, holes, func(name string, _ bool) {
		if name != whole {
			g.Path, g.Around = name, whole
		}
		if name == whole || !r.granted(name, Write, Add, WriteInPlace, Read) {
			r.Grants = append(r.Grants, g)
		}
	})
}
