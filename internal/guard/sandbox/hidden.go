package sandbox

import (
	"errors"
	"io"
	"os"
	"os/user"
	"path"
	"slices"
	"strconv"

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

func (r *Rules) isHidden(name string) bool {
	return slices.ContainsFunc(r.hidden, func(h closedPath) bool { return within(name, h.path) })
}

// hideAccounts hides the roots and the accounts that are linked into them, and finds out whether there is a sibling.
func (r *Rules) hideAccounts() {
	const whyRoot = "it is in the root of the accounts, where a client account reads and writes only its own"
	userHome := r.userHome()
	r.alone = !slices.ContainsFunc(r.roots, r.mayHoldSibling)
	for _, root := range r.roots {
		// A root that is / or holds the home also holds the programs and settings that commands need.
		if root == "/" || within(userHome, root) && !within(userHome, r.own.dir) {
			for _, dir := range namesIn(root, 0) {
				if r.isSibling(dir) {
					r.hideAccount(dir)
				}
			}
		} else {
			r.hide(root, whyRoot)
		}
		for _, name := range [...]string{layout.SharedDir, layout.ArchiveDir} {
			// Each may be a link to another disk.
			dir := r.disk.Real(path.Join(root, name))
			if !r.isHidden(dir) {
				r.hide(dir, whyRoot)
			}
		}
		for _, link := range LinkedAccounts(root) {
			r.hideAccount(link)
		}
	}
}

func (r *Rules) hideAccount(dir string) {
	resolved := r.disk.Real(dir)
	if resolved != r.own.dir {
		r.closePrivate(resolved, path.Base(dir)+" is another account, and a client account reads only its own")
	}
}

// mayHoldSibling lists a root no further than to its first sibling.
func (r *Rules) mayHoldSibling(root string) bool {
	folder, err := os.Open(root)
	if err != nil {
		return true
	}
	defer folder.Close()
	for {
		names, err := folder.Readdirnames(1)
		if err != nil {
			return !errors.Is(err, io.EOF)
		}
		dir := path.Join(root, names[0])
		if r.isSibling(dir) || isShut(dir) {
			return true
		}
	}
}

// isShut reports a folder that cannot be entered. It may be an account with a user of its own.
func isShut(dir string) bool {
	if name := path.Base(dir); name[0] == '.' || name == "lost+found" {
		return false
	}
	_, err := os.Lstat(dir + "/.")
	return os.IsPermission(err)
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
