package launch

import (
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
)

// A view collects the mounts that make up the file system inside.
type view struct {
	account string // its real path
	disk    guard.Disk
	mounts  map[string]boundary.Mount // by real path
}

// add keeps the first mount that is asked for at a path.
func (v *view) add(name string, kind boundary.Kind, reason string) {
	if _, taken := v.mounts[name]; !taken && name != "/" {
		v.mounts[name] = boundary.Mount{Path: name, Kind: kind, Reason: reason}
	}
}

// kindAt is the kind of the innermost mount at or above a real path.
func (v *view) kindAt(name string) boundary.Kind {
	for ; name != "/"; name = path.Dir(name) {
		if m, ok := v.mounts[name]; ok {
			return m.Kind
		}
		if name == "/dev" { // The boundary makes its own.
			return boundary.Hidden
		}
	}
	return boundary.ReadOnly
}

// covered reports whether a real path cannot be seen inside, by the mounts so far.
func (v *view) covered(name string) bool {
	kind := v.kindAt(name)
	return kind == boundary.Hidden || kind == boundary.Private
}

// cover puts an empty folder over one that exists, unless that lies in the account.
func (v *view) cover(name string, kind boundary.Kind, reason string) {
	if !path.IsAbs(name) {
		return
	}
	dir := v.disk.Real(name)
	if isDir(dir) && !within(dir, v.account) && !v.leadsThroughAccount(name) {
		v.add(dir, kind, reason)
	}
}

// leadsThroughAccount reports a path whose end an agent could choose with a link.
func (v *view) leadsThroughAccount(name string) bool {
	return slices.ContainsFunc(v.linksTo(name), func(link boundary.Mount) bool { return within(link.Path, v.account) })
}

// show makes a real path readable, if it exists and is covered.
func (v *view) show(name, reason string) {
	if v.covered(name) && exists(name) {
		v.add(name, boundary.ReadOnly, reason)
	}
}

// showLinks repeats the covered links that lead to a path. It comes after all other mounts.
func (v *view) showLinks(name, reason string) {
	for _, link := range v.linksTo(name) {
		if within(link.Path, v.account) {
			return
		}
		if _, taken := v.mounts[link.Path]; !taken && v.covered(link.Path) {
			link.Reason = reason
			v.mounts[link.Path] = link
		}
	}
}

// linksTo lists the links that are followed on the way to an absolute path, in order.
func (v *view) linksTo(name string) (links []boundary.Mount) {
	const mostLinks = 40 // The kernel follows no more.
	dir, rest := "/", strings.Split(name, "/")
	for len(rest) > 0 && len(links) < mostLinks {
		next := path.Join(dir, rest[0])
		rest = rest[1:]
		target, err := os.Readlink(next)
		if err != nil {
			dir = next
			continue
		}
		links = append(links, boundary.Mount{Path: next, Kind: boundary.Link, Target: target})
		rest = append(strings.Split(target, "/"), rest...)
		if path.IsAbs(target) {
			dir = "/"
		}
	}
	return links
}

// protect keeps a file of the account as it is, and with it each folder and link that leads there.
func (v *view) protect(name, reason string) {
	pinAbove := func(name string) {
		for dir := path.Dir(name); within(dir, v.account); dir = path.Dir(dir) {
			v.add(dir, boundary.Pinned, "it holds "+path.Base(name))
		}
	}
	name = v.account + "/" + name
	for _, link := range v.linksTo(name) {
		if within(link.Path, v.account) {
			v.add(link.Path, boundary.Protected, reason)
			pinAbove(link.Path)
		}
	}
	name = v.disk.Real(name)
	if within(name, v.account) && exists(name) {
		v.add(name, boundary.Protected, reason)
		pinAbove(name)
	}
}

// list gives each folder before what lies in it.
func (v *view) list() []boundary.Mount {
	return slices.SortedFunc(maps.Values(v.mounts), func(a, b boundary.Mount) int { return strings.Compare(a.Path, b.Path) })
}

// within reports whether name is dir or lies below it.
func within(name, dir string) bool {
	_, ok := guard.Below(name, dir)
	return ok
}

func withinAny(name string, dirs []string) bool {
	return slices.ContainsFunc(dirs, func(dir string) bool { return within(name, dir) })
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
