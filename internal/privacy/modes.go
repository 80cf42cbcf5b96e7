package privacy

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// The permission bits of other users.
const (
	others      fs.FileMode = 0o007
	othersEnter fs.FileMode = 0o001
)

// servedDirs are the folders that a web server, which runs as another user, may read.
var servedDirs = []string{"public", "sites"}

// closedFile remembers the bits that an upgrade cleared, for a rollback.
const closedFile = layout.StateDir + "/closed.json"

type closedRecord struct {
	state.Versioned
	Names []closedName `json:"names"`
}

type closedName struct {
	Name state.Bytes `json:"name"`
	Bits fs.FileMode `json:"bits"`
}

// openName is the account or one of its top-level names, with the bits that it must lose.
type openName struct {
	name       string
	mode, bits fs.FileMode
}

func secretsAreOpen(d *plan.Draft) bool {
	mode, ok := d.Perm(layout.SecretsDir)
	return ok && mode&others != 0
}

// reportLinkedSecrets reports whether the open secrets/ is a link, which no write follows.
func reportLinkedSecrets(d *plan.Draft) bool {
	entry, _, _ := d.Entry(layout.SecretsDir)
	if entry.Type == fs.ModeSymlink {
		d.Report(plan.OpenToOthers, layout.SecretsDir, 0, "it links to a folder that other users can open; give that the mode 700")
	}
	return entry.Type == fs.ModeSymlink
}

// closeSecrets leaves a folder that only a group may open, since that is somebody's choice.
func closeSecrets(d *plan.Draft) {
	if secretsAreOpen(d) && !reportLinkedSecrets(d) {
		mode, _ := d.Perm(layout.SecretsDir)
		d.Fail(chmodAll(d, []openName{{layout.SecretsDir, mode, 0o077}}))
	}
}

// closeNew gives a new account its mode. A directory that was prepared with a
// mode of its own keeps its group's bits.
func closeNew(d *plan.Draft, mode fs.FileMode) error {
	d.NewDirMode = mode
	now, exists := d.Perm(".")
	if !exists {
		return nil
	}
	open := openToOthers(d, true)
	if now == plan.DirMode && len(open) > 0 && open[0].bits&othersEnter != 0 {
		open[0].bits = now &^ mode
	}
	return chmodAll(d, open)
}

// openToOthers lists what other users can open, the account first. They keep the
// way to a served folder that has files. Once the account has been closed, a way
// that lets them only pass stays too, or a site would go down when it is rebuilt.
func openToOthers(d *plan.Draft, firstTime bool) (open []openName) {
	mode, ok := d.Perm(".")
	if !ok || mode&others == 0 {
		return nil
	}
	keepsWay := mode&others == othersEnter && !firstTime
	if mode&othersEnter == 0 || !keepsWay && !slices.ContainsFunc(servedDirs, func(dir string) bool { return hasFiles(d, dir) }) {
		return []openName{{".", mode, mode & others}}
	}
	if bits := mode & others &^ othersEnter; bits != 0 {
		open = append(open, openName{".", mode, bits})
	}
	entries, err := d.List(".")
	d.Fail(err)
	passed := linkedFromServed(d.Dir())
	for _, e := range entries {
		if slices.Contains(servedDirs, e.Name) || !e.Type.IsRegular() && !e.Type.IsDir() {
			continue
		}
		mode, _ := d.Perm(e.Name)
		bits := mode & others
		if slices.Contains(passed, e.Name) {
			bits &^= othersEnter
		}
		// The account's owner reads another user's file by the bits of others.
		if bits != 0 && hasSameOwner(d.Dir(), e.Name) {
			open = append(open, openName{e.Name, mode, bits})
		}
	}
	slices.SortStableFunc(open, compareOpen)
	return open
}

func compareOpen(a, b openName) int {
	return strings.Compare(strings.TrimPrefix(a.name+"/", "./"), strings.TrimPrefix(b.name+"/", "./"))
}

func hasFiles(d *plan.Draft, dir string) bool {
	entries, _ := d.List(dir) // What is no folder serves nothing.
	return len(entries) > 0
}

// linkedFromServed lists the top-level names on the way to where a served folder links.
func linkedFromServed(account string) (names []string) {
	for _, dir := range servedDirs {
		if _, err := os.Readlink(filepath.Join(account, dir)); err != nil {
			continue
		}
		home, _ := filepath.EvalSymlinks(account)
		target, _ := filepath.EvalSymlinks(filepath.Join(account, dir))
		if rel, inside := strings.CutPrefix(target, home+"/"); inside {
			top, _, _ := strings.Cut(rel, "/")
			names = append(names, top)
		}
	}
	return names
}

// hasSameOwner also holds for a name that is only planned.
func hasSameOwner(account, name string) bool {
	var dir, file unix.Stat_t
	return unix.Stat(account, &dir) != nil || unix.Lstat(account+"/"+name, &file) != nil || dir.Uid == file.Uid
}

// chmodAll clears the bits. What belongs to another user is reported, and left to them or to root.
func chmodAll(d *plan.Draft, open []openName) (err error) {
	for _, o := range open {
		var st unix.Stat_t
		if uid := os.Geteuid(); uid != 0 && unix.Stat(d.Dir()+"/"+o.name, &st) == nil && int(st.Uid) != uid {
			d.Report(plan.OpenToOthers, o.name, 0, "other users can open it; run reconcile as its owner or as root")
			continue
		}
		err = errors.Join(err, d.Chmod(o.name, o.mode&^o.bits, why))
	}
	return err
}

// closeAgain is for an account that is private already. The upgrade that made it so
// may have been cut short before it had noted the modes.
func closeAgain(d *plan.Draft, byUpgrade bool) error {
	open := openToOthers(d, false)
	if byUpgrade && len(open) > 0 && !d.Has(closedFile) {
		return closeAndRemember(d, open)
	}
	return chmodAll(d, open)
}

func closeAndRemember(d *plan.Draft, open []openName) error {
	if len(open) == 0 {
		return nil
	}
	record := closedRecord{Versioned: state.Current()}
	for _, o := range open {
		record.Names = append(record.Names, closedName{state.Bytes(o.name), o.bits})
	}
	if err := d.Write(plan.Put{Path: closedFile, Data: state.Marshal(record), Why: why, Phase: plan.Early}); err != nil {
		return err
	}
	return chmodAll(d, open)
}

// reopen gives back the bits that the upgrade cleared.
func reopen(d *plan.Draft) error {
	var record closedRecord
	if err := state.Read(d, closedFile, &record, "remove it, and set the account's mode yourself"); err != nil {
		return err
	}
	for _, closed := range record.Names {
		name := string(closed.Name)
		mode, exists := d.Perm(name)
		if !exists || strings.Contains(name, "/") || name == ".." || name == layout.SecretsDir {
			continue
		}
		if err := d.Chmod(name, mode|closed.Bits&others, why); err != nil {
			return err
		}
	}
	return d.Remove(closedFile, why, plan.Late)
}
