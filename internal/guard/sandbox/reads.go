package sandbox

import (
	"os"
	"path"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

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
	home := r.userHome()
	hidesHome := func(h closedPath) bool { return within(home, h.path) && h.why != whySharedTemporary }
	if home != "" && !within(home, r.own.dir) && !slices.ContainsFunc(r.hidden, hidesHome) {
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
