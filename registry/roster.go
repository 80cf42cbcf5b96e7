package registry

import (
	"errors"
	"slices"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// Roster is an account's specialists as a draft has them.
type Roster struct {
	Live, Parked specialist.Names
	Store        Store
	faults       []error // entries that cannot be specialists; the rest still count
}

// Read lists both folders and reads the store.
func Read(d *plan.Draft) (r Roster, err error) {
	if r.Store, err = ReadStore(d); err != nil {
		return r, err
	}
	live, err := d.List(specialist.LiveDir)
	if err != nil {
		return r, err
	}
	r.Live = make(specialist.Names, 0, len(live))
	for _, e := range live {
		if name, ok := specialist.NameOf(e.Name); ok && (e.Type == 0 || r.isFile(d, e)) {
			r.Live = append(r.Live, name)
		}
	}
	slices.Sort(r.Live)
	r.Parked, err = specialist.NamesIn(d, specialist.ParkedDir)
	return r, err
}

// isFile follows a link. One that leads nowhere is no live specialist.
func (r *Roster) isFile(d *plan.Draft, e plan.Entry) bool {
	path := specialist.LiveDir + "/" + e.Name
	typ, exists, err := d.Type(path)
	if err == nil && exists && typ != 0 {
		err = fileio.NotAFile(path, typ)
	}
	if err != nil {
		r.faults = append(r.faults, err)
	}
	return exists && err == nil
}

// noteParity reports where the store and the folders disagree.
func (r *Roster) noteParity(d *plan.Draft) {
	if r.Store.Fault != nil {
		const cure = "repair it, or give --reset-store to disable or enable"
		d.Report(plan.StoreUnreadable, specialist.StoreFile, r.Store.Fault.Line, r.Store.Fault.Cause+", so nothing is withheld; "+cure)
		return
	}
	for _, name := range r.Store.Names {
		if r.Live.Has(name) {
			d.Report(plan.AgentParity, specialist.PathIn(specialist.LiveDir, name), 0,
				"the store disables it, but its file is live; run disable or enable for it")
		}
	}
	for _, name := range r.Parked {
		if !r.Store.Names.Has(name) {
			d.Report(plan.AgentParity, specialist.PathIn(specialist.ParkedDir, name), 0,
				"it is parked, but the store does not name it; run disable or enable for it")
		}
	}
}

// inspect returns a live specialist's file, and reports where a harness would
// misread it. A link that may not be followed reads as empty.
func inspect(d *plan.Draft, name string) (string, error) {
	path := specialist.PathIn(specialist.LiveDir, name)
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
	for _, path := range [...]string{specialist.RoutingFile, specialist.TopDir, specialist.StoreFile} {
		if _, exists, _ := d.Type(path); exists {
			return true
		}
	}
	return false
}
