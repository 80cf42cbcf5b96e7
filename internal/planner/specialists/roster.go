// Package specialists plans what concerns an account's specialists: their files,
// the disabled store and their routing lines.
package specialists

import (
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Paths in an account.
const (
	topDir      = "specialists"
	LiveDir     = topDir + "/agents"
	ParkedDir   = topDir + "/agents-disabled"
	StoreFile   = layout.StoreFile
	RoutingFile = "agents/admin/AGENTS.md"
)

// Names is a sorted set of specialists' names.
type Names []string

// Has reports whether a name is in the set.
func (n Names) Has(name string) bool {
	_, found := slices.BinarySearch(n, name)
	return found
}

// Roster is an account's specialists as a draft has them.
type Roster struct {
	Live, Parked Names
	Store        Store
	faults       []error // entries that cannot be specialists; the rest still count
}

// Read lists both folders and reads the store.
func Read(d *plan.Draft) (r Roster, err error) {
	if r.Store, err = ReadStore(d); err != nil {
		return r, err
	}
	live, err := d.List(LiveDir)
	if err != nil {
		return r, err
	}
	r.Live = make(Names, 0, len(live))
	for _, e := range live {
		if name, ok := NameOf(e.Name); ok && (e.Type == 0 || r.isFile(d, e)) {
			r.Live = append(r.Live, name)
		}
	}
	slices.Sort(r.Live)
	r.Parked, err = namesIn(d, ParkedDir)
	return r, err
}

// NameOf returns the specialist that a file's name stands for. Editors' and
// systems' leftovers stand for none.
func NameOf(file string) (string, bool) {
	name, ok := strings.CutSuffix(file, ".md")
	return name, ok && file[0] != '.' && !strings.HasPrefix(file, "~$")
}

// PathIn is the path of a specialist's file in a folder.
func PathIn(dir, name string) string { return dir + "/" + name + ".md" }

// isFile follows a link. One that leads nowhere is no live specialist.
func (r *Roster) isFile(d *plan.Draft, e plan.Entry) bool {
	path := LiveDir + "/" + e.Name
	typ, exists, err := d.Type(path)
	if err == nil && exists && typ != 0 {
		err = fileio.NotAFile(path, typ)
	}
	if err != nil {
		r.faults = append(r.faults, err)
	}
	return exists && err == nil
}

// namesIn does not follow links: a relative one may dangle while it is parked.
func namesIn(d *plan.Draft, dir string) (Names, error) {
	entries, err := d.List(dir)
	var names Names
	for _, e := range entries {
		if name, ok := NameOf(e.Name); ok && (e.Type == 0 || e.Type == fs.ModeSymlink) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names, err
}

// DisabledFiles maps each name to its files outside the live folder, ours first: the
// platform's older route parks in other folders under specialists/.
func DisabledFiles(d *plan.Draft) (map[string][]string, error) {
	entries, err := d.List(topDir)
	if err != nil {
		return nil, err
	}
	var others []string
	for _, e := range entries {
		if dir := topDir + "/" + e.Name; e.Type == fs.ModeDir && e.Name[0] != '.' && dir != LiveDir && dir != ParkedDir {
			others = append(others, dir)
		}
	}
	slices.Sort(others)
	found := map[string][]string{}
	for _, dir := range slices.Insert(others, 0, ParkedDir) {
		names, err := namesIn(d, dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			found[name] = append(found[name], PathIn(dir, name))
		}
	}
	return found, nil
}

// noteParity reports where the store and the folders disagree.
func (r *Roster) noteParity(d *plan.Draft) {
	if r.Store.Fault != nil {
		d.Report(
			plan.StoreUnreadable,
			StoreFile,
			r.Store.Fault.Line,
			r.Store.Fault.Cause+", so nothing is withheld; repair it, or give --reset-store to disable or enable",
		)
		return
	}
	for _, name := range r.Store.Names {
		if r.Live.Has(name) {
			d.Report(
				plan.AgentParity,
				PathIn(LiveDir, name),
				0,
				"the store disables it, but its file is live; run disable or enable for it",
			)
		}
	}
	for _, name := range r.Parked {
		if !r.Store.Names.Has(name) {
			d.Report(
				plan.AgentParity,
				PathIn(ParkedDir, name),
				0,
				"it is parked, but the store does not name it; run disable or enable for it",
			)
		}
	}
}

// inspect returns a live specialist's file, and reports where a harness would
// misread it. A link that may not be followed reads as empty.
func inspect(d *plan.Draft, name string) (string, error) {
	path := PathIn(LiveDir, name)
	if err := agentsmd.CheckName(name); err != nil {
		return "", text.InFile(path, err)
	}
	raw, _, err := d.Read(path)
	if err != nil && !errors.Is(err, plan.ErrLink) {
		return "", err
	}
	reportMisreadings(d, name, raw)
	return raw, nil
}

// Survey reads the roster and the names in the routing lines, in file order,
// and reports every finding about them. It plans nothing.
func Survey(d *plan.Draft) (r Roster, routed []string) {
	r, err := Read(d)
	if err != nil {
		d.Fail(err)
		return r, nil
	}
	r.noteParity(d)
	d.Fail(errors.Join(r.faults...))
	for _, name := range r.Live {
		_, err := inspect(d, name)
		d.Fail(err)
	}
	file, _, err := readRouting(d, "")
	if err != nil {
		d.Fail(err)
		return r, nil
	}
	noteInexact(d, file)
	return r, routedNames(file)
}

// Present reports whether a directory has anything of a roster.
func Present(d *plan.Draft) bool {
	for _, path := range [...]string{RoutingFile, topDir, StoreFile} {
		if _, exists, _ := d.Type(path); exists {
			return true
		}
	}
	return false
}
