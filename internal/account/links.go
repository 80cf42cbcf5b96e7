package account

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

const maxLinks = 40

// target is where a path leads.
type target struct {
	path    string   // free of links: from the account, or absolute if outside
	outside bool     // it is not in the account
	links   []string // the links on the way that stand in the account
	foreign bool     // one of them belongs to a user other than root and us
}

// resolve follows links by hand, dangling and absolute ones too. Its answer is
// only ever opened without following links, so a link that is swapped in
// afterwards makes that open fail.
func (a *Dir) resolve(name string) (target, error) {
	if !layout.ValidPath(name) {
		return target{}, &text.Error{
			File:  name,
			Cause: "it is not a path inside the account",
			Cure:  "name a file below the account's directory",
		}
	}
	if a.isLinkFree(name) {
		return target{path: name}, nil
	}
	var st unix.Stat_t
	if err := lstatBeneath(a.fd, name, &st); (err == nil && fileio.TypeOf(&st) != fs.ModeSymlink) || errors.Is(err, unix.ENOENT) {
		return target{path: name}, nil
	}
	home, err := filepath.EvalSymlinks(a.path)
	if err != nil {
		return target{}, err
	}
	var to target
	at, err := followLinks(home, name, func(link string, uid int) {
		if inside, ok := within(home, link); ok {
			to.links = append(to.links, inside)
			to.foreign = to.foreign || (uid != 0 && uid != os.Geteuid())
		}
	})
	inside, ok := within(home, at)
	to.path, to.outside = inside, !ok
	if to.outside {
		to.path = at
	}
	return to, err
}

// followLinks is filepath.EvalSymlinks for a path from the directory at that
// need not exist. It calls found with each link and its owner.
func followLinks(at, name string, found func(link string, uid int)) (string, error) {
	for hops, todo := 0, strings.Split(name, "/"); len(todo) > 0; {
		next := filepath.Join(at, todo[0])
		todo = todo[1:]
		var st unix.Stat_t
		err := unix.Lstat(next, &st)
		if err != nil && !errors.Is(err, unix.ENOENT) {
			return "", err
		}
		if err != nil || fileio.TypeOf(&st) != fs.ModeSymlink {
			at = next
			continue
		}
		hops++
		if hops > maxLinks {
			return "", unix.ELOOP
		}
		link, err := os.Readlink(next)
		if err != nil {
			return "", err
		}
		found(next, int(st.Uid))
		if filepath.IsAbs(link) {
			at = "/"
		}
		todo = append(strings.Split(link, "/"), todo...)
	}
	return at, nil
}

// Locate splits the path of a file outside any account into the nearest
// directory that exists and the rest, for opening as Plain. Links are followed,
// so that a file kept in a dotfiles repository stays linked.
func Locate(path string) (dir, rest string, err error) {
	if dir, err = filepath.Abs(path); err == nil {
		dir, err = followLinks("/", dir, func(string, int) {})
	}
	for err == nil && (rest == "" || errors.Is(unix.Access(dir, unix.F_OK), unix.ENOENT)) {
		dir, rest = filepath.Dir(dir), filepath.Join(filepath.Base(dir), rest)
	}
	return dir, rest, fileio.Fault(path, "find", err)
}

// lstatBeneath fails with ELOOP or ENOTDIR if a directory on the way is a link.
func lstatBeneath(dir int, name string, st *unix.Stat_t) error {
	parent, base := filepath.Split(name)
	if parent != "" {
		fd, err := fileio.OpenBeneath(dir, strings.TrimSuffix(parent, "/"), unix.O_DIRECTORY)
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		dir = fd
	}
	return fileio.Retry(func() error { return unix.Fstatat(dir, base, st, unix.AT_SYMLINK_NOFOLLOW) })
}

// mayRead follows a link out of the account only into the platform directory,
// or when no agent can have made it. Otherwise an agent could have root copy
// any file on the machine into the account.
func (a *Dir) mayRead(name string, to target) error {
	if _, ok := within(a.opts.Platform, to.path); to.outside && ok {
		return nil
	}
	if to.outside && !to.foreign && !slices.ContainsFunc(to.links, func(link string) bool { return !layout.IsProtected(link) }) {
		return nil
	}
	if name == layout.SchemaFile && !to.outside && !layout.IsProtected(to.path) {
		return nil // the rest of the rule is read from this very file
	}
	return a.mayWrite(name, to)
}

func (a *Dir) mayWrite(name string, to target) error {
	refuse := func(where string) error {
		cause := "it leads " + where + ", to " + text.Printable(to.path)
		if len(to.links) > 0 && to.links[0] != name {
			cause += ", through the link " + text.Printable(to.links[0])
		} else {
			cause = "it is a link and " + cause
		}
		return &text.Error{
			File:  name,
			Cause: cause,
			Cure:  "replace the link with a real file or directory",
			Code:  text.CodeLinkRefused,
			Err:   plan.ErrLink,
		}
	}
	if to.outside {
		return refuse("out of the account")
	}
	if len(to.links) > 0 && !a.opts.Plain && a.denied(to.path) &&
		slices.ContainsFunc(to.links, func(link string) bool { return !layout.IsProtected(link) && !a.denied(link) }) {
		return refuse("from where agents may write into a denied entry")
	}
	return nil
}

func (a *Dir) denied(name string) bool {
	top, _, _ := strings.Cut(name, "/")
	if layout.IsProtected(name) || strings.EqualFold(top, layout.HomesDir) {
		return true
	}
	if a.closed == nil && a.opts.Closed != nil {
		a.closed = []string{}
		if schema, err := a.Read(layout.SchemaFile); err == nil {
			a.closed = append(a.closed, a.opts.Closed(schema.Data)...)
		}
	}
	return slices.Contains(a.closed, top)
}

// Writable says why the writer would refuse a path, so that a dry run refuses it too.
func (a *Dir) Writable(name string) error {
	if a.fd < 0 {
		return nil
	}
	if err := a.writeErrs[name]; err != nil {
		return err
	}
	if err := a.checkFormat(); err != nil {
		return err
	}
	_, err := a.destination(name)
	return err
}

// destination is the link-free path that a write to name lands on.
func (a *Dir) destination(name string) (string, error) {
	to, err := a.resolve(name)
	if err != nil {
		return "", a.noteTransient(fileio.Fault(name, "find", err))
	}
	return to.path, a.mayWrite(name, to)
}
