package sandbox

import (
	"cmp"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// realHome is the user's own home, also where HOME is a private one.
func realHome() string { return cmp.Or(os.Getenv(layout.UserHomeVariable), os.Getenv("HOME")) }

// userHome is the real path of realHome, or "".
func (r *Rules) userHome() string {
	if home := realHome(); path.IsAbs(home) {
		return r.disk.Real(home)
	}
	return ""
}

// outerHomes are the homes of what runs outside the sandbox: the user's, and under run the harness's.
func outerHomes() []string {
	homes := slices.Compact([]string{realHome(), os.Getenv("HOME")})
	return slices.DeleteFunc(homes, func(home string) bool { return !path.IsAbs(home) || inShellHome(home) })
}

func inShellHome(name string) bool { return strings.Contains(name+"/", "/"+layout.ShellHome+"/") }

// ShellHome is HOME for a client's commands, and "" for those that keep the user's.
func (r *Rules) ShellHome() string {
	if !r.client {
		return ""
	}
	return r.own.dir + "/" + layout.ShellHome
}

func (r *Rules) grantShellHome() {
	home := r.ShellHome()
	if home == "" {
		return
	}
	g := Grant{Path: home, Access: Write, Reason: "the shell's own home", Missing: !exists(home)}
	overlaps := func(c closedPath) bool { return c.overlap(home) != "" }
	switch i := slices.IndexFunc(r.closed, overlaps); {
	case r.disk.Real(home) != home:
		r.withhold(g, "a private home may not be a link")
	case i >= 0:
		r.withhold(g, r.closed[i].overlap(home))
	default:
		r.Grants = append(r.Grants, g)
	}
}

// prepareDisk makes what the rules count on. A command runs even if that fails, as in a read-only account.
func (r *Rules) prepareDisk() {
	r.makeFolders()
	if r.client {
		_ = r.makeHome(layout.ShellHome)
		for _, root := range r.roots {
			RememberLinks(root)
		}
	}
}

// MakeHomes makes both of a client's private homes, the place of its hand-overs and the
// missing folders, and shows the rows from ~ in the homes.
func (r *Rules) MakeHomes() error {
	r.makeFolders()
	if err := errors.Join(r.makeHome(layout.HarnessHome), r.makeHome(layout.ShellHome)); err != nil {
		return err
	}
	dir := r.own.dir + "/" + layout.HandoverDir
	return fileio.Fault(dir, "create", makeFolder(dir, 0o700))
}

const homesIgnoreFile = layout.HomesDir + "/.gitignore"

// makeHome makes a private home. It follows no link on the way there, and none out of the folder of the homes.
func (r *Rules) makeHome(home string) error {
	dir := r.own.dir + "/" + home
	if err := makeFolder(dir, 0o700); err != nil {
		return fileio.Fault(dir, "create", err)
	}
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return fileio.Fault(dir, "create", cmp.Or[error](err, syscall.ENOTDIR))
	}
	account, err := os.OpenRoot(r.own.dir)
	if err != nil {
		return err
	}
	defer account.Close()
	homes, err := account.OpenRoot(layout.HomesDir)
	if err != nil {
		return err
	}
	defer homes.Close()
	h := homesFolder{homes}
	if ignore := path.Base(homesIgnoreFile); h.read(ignore) != "*\n" {
		err = h.write(ignore, "*\n")
	}
	return fileio.Fault(dir, "write", cmp.Or(err, h.showRows(dir, r.homeLinks())))
}

// homeLinks maps places in a private home to the real paths that show there.
func (r *Rules) homeLinks() map[string]string {
	links := map[string]string{}
	for _, o := range r.openings {
		shownAlready := slices.ContainsFunc(r.openings, func(outer Opening) bool {
			return outer.InHome != "" && outer.InHome != o.InHome && within(o.InHome, outer.InHome)
		})
		if o.InHome != "" && !shownAlready {
			links[o.InHome] = o.Path
		}
	}
	return links
}

// homesFolder is an account's layout.HomesDir.
type homesFolder struct{ *os.Root }

// linkRecord says which links in a home are this tool's, so that each goes with its row.
type linkRecord struct {
	Format int               `json:"format"`
	Links  map[string]string `json:"links"`
}

// showRows brings the links in the home at dir in line.
func (h homesFolder) showRows(dir string, links map[string]string) error {
	name := path.Base(dir)
	home, err := h.OpenRoot(name)
	if err != nil {
		return err
	}
	defer home.Close()
	var record linkRecord
	_ = json.Unmarshal([]byte(h.read(name+".json")), &record) // Without one, no link is known to be ours.
	for place, target := range record.Links {
		if now, _ := home.Readlink(place); now == target && links[place] != target {
			err = errors.Join(err, home.Remove(place))
		}
	}
	if !maps.Equal(record.Links, links) {
		data, _ := json.Marshal(linkRecord{3, links}) // Strings cannot fail.
		err = errors.Join(err, h.write(name+".json", string(data)+"\n"))
	}
	for place, target := range links {
		if now, _ := home.Readlink(place); now != target {
			err = errors.Join(err, link(home, place, target))
		}
	}
	return err
}

// link makes a link in a home. What the agent has put at that place is kept under another name.
func link(home *os.Root, place, target string) error {
	if err := makeFolder(path.Join(home.Name(), path.Dir(place)), 0o700); err != nil {
		return err
	}
	err := home.Symlink(target, place)
	if now, _ := home.Readlink(place); !errors.Is(err, fs.ErrExist) || now == target {
		return ignoreExist(err)
	}
	if err := home.Rename(place, place+".moved-"+strconv.FormatInt(time.Now().UnixNano(), 10)); err != nil {
		return err
	}
	return ignoreExist(home.Symlink(target, place))
}

// ignoreExist passes over what a command that runs at the same time has made.
func ignoreExist(err error) error {
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// read returns a small file, or "" if it cannot be read.
func (h homesFolder) read(name string) string {
	data, _ := fileio.ReadFile(h.Name() + "/" + name)
	return data
}

// write replaces a file, which all who can enter the account may read.
func (h homesFolder) write(name, data string) error {
	temp := layout.TempPrefix + strconv.FormatInt(time.Now().UnixNano(), 10)
	f, err := h.OpenFile(temp, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return err
	}
	_, err = f.WriteString(data)
	if err = errors.Join(err, f.Chmod(0o644), f.Close()); err != nil {
		return errors.Join(err, h.Remove(temp))
	}
	return h.Rename(temp, name)
}
