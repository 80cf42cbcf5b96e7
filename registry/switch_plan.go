package registry

import (
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/templates"
)

// SwitchPlanner disables or enables one specialist.
type SwitchPlanner struct {
	Name       string
	Disable    bool
	ResetStore bool
	Routing    Routing
	Templates  map[string]templates.Entry // the specialists that this account may be given, by name
}

// Plan does store, file and routing lines. Each half-way state is one that the
// same call finishes. It returns the errors of the lines alone, which fail nothing.
//
// Agents write under specialists/, so nothing there keeps a name out of the store: a file
// that cannot be parked fails by itself. Enabling changes store and file together or not at all.
func (s SwitchPlanner) Plan(d *plan.Draft) []error {
	r, listErr := Read(d)
	wasDisabled := r.Store.Names.Has(s.Name)
	disabledFiles, err := specialist.DisabledFiles(d)
	listErr = cmp.Or(listErr, err)
	switch {
	case listErr == nil:
		err = s.planStore(d, r, disabledFiles)
	case s.Disable:
		d.Fail(listErr)
		err = addToStore(d, s.Name)
	default:
		err = listErr
	}
	if err != nil {
		d.Steps, d.Notes = nil, nil
		d.Fail(err)
		return nil
	}
	if s.Disable && r.Live.Has(s.Name) {
		d.Fail(Park(d, s.Name, "disable"))
	}
	if s.Disable && !wasDisabled {
		s.Routing.fresh = s.Name
	}
	errs := s.Routing.Plan(d)
	if len(errs) == 0 && !s.Disable && !s.isWithheld() {
		if err := forgetLines(d, s.Name); err != nil {
			errs = append(errs, err)
		}
	}
	return errs
}

// planStore plans the store's entry, and before an enable's, the file.
func (s SwitchPlanner) planStore(d *plan.Draft, r Roster, disabledFiles map[string][]string) error {
	if err := s.checkName(d, r, disabledFiles); err != nil {
		return err
	}
	if r.Store.Fault != nil && s.ResetStore {
		if err := resetStore(d, r); err != nil {
			return err
		}
	}
	if s.Disable {
		return addToStore(d, s.Name)
	}
	store, err := soundStore(d)
	if err != nil {
		return err
	}
	if s.isWithheld() {
		d.Note("the account's tier does not have " + text.Printable(s.Name) + ", so it stays away until that changes")
	} else if err := s.bringBack(d, r, disabledFiles[s.Name]); err != nil {
		return err
	}
	return store.set(d, s.Name, false, "enable")
}

// isWithheld reports whether the account's tier takes the specialist away. A switch then changes only the store.
func (s SwitchPlanner) isWithheld() bool { return s.Routing.Withheld.Has(s.Name) }

func addToStore(d *plan.Draft, name string) error {
	store, err := soundStore(d)
	if err != nil {
		return err
	}
	return store.set(d, name, true, "disable")
}

// soundStore refuses a store that does not parse, since writing it would lose its names.
func soundStore(d *plan.Draft) (Store, error) {
	store, err := ReadStore(d)
	if store.Fault == nil {
		return store, err
	}
	refusal := *store.Fault
	refusal.Code = text.CodeStoreUnreadable
	refusal.Cure = "repair it, or give --reset-store to rebuild it from the parked files"
	return store, &refusal
}

// checkName refuses a name that is nowhere. Only disable can do without a file.
func (s SwitchPlanner) checkName(d *plan.Draft, r Roster, disabledFiles map[string][]string) error {
	names := slices.Concat(r.Live, slices.Collect(maps.Keys(disabledFiles)), slices.Collect(maps.Keys(s.Templates)))
	if slices.Contains(names, s.Name) {
		return nil
	}
	named := slices.Clone(r.Store.Names)
	if file, _, err := readRouting(d, ""); err == nil {
		named = append(named, routedNames(file)...)
	}
	fault := &text.Error{
		File:  specialist.LiveDir,
		Code:  text.CodeUnknownSpecialist,
		Cause: fmt.Sprintf("there is no specialist %q", s.Name),
		Cure:  "status lists the account's specialists",
	}
	switch near := text.Nearest(s.Name, append(names, named...)); {
	case near == s.Name && s.Disable:
		return nil
	case near == s.Name:
		fault.Cause = fmt.Sprintf("no folder under specialists/ and no template has %q", s.Name+".md")
		fault.Cure = "put the file back, or give a --platform that has it"
	case near != "":
		fault.Cure = fmt.Sprintf("the nearest name is %q", near)
	}
	return fault
}

// Park takes a live file out. A parked copy that differs stays under another name.
func Park(d *plan.Draft, name, why string) error {
	live, parked := specialist.PathIn(specialist.LiveDir, name), specialist.PathIn(specialist.ParkedDir, name)
	_, taken, err := d.Entry(parked)
	switch {
	case err != nil:
		return err
	case taken && sameFiles(d, live, parked):
		return d.Remove(live, why, plan.Main)
	case taken && isLink(d, live) && sameBytes(d, live, parked):
		// The link may lead to the parked file, which must then keep its name.
		return setAside(d, live, name, why)
	case taken:
		if err := setAside(d, parked, name, why); err != nil {
			return err
		}
	}
	return d.Move(live, parked, why)
}

// bringBack makes the name's file live, and leaves none in our folder of parked files.
func (s SwitchPlanner) bringBack(d *plan.Draft, r Roster, disabledFiles []string) error {
	const why = "enable"
	live, parked := specialist.PathIn(specialist.LiveDir, s.Name), specialist.PathIn(specialist.ParkedDir, s.Name)
	switch {
	case r.Live.Has(s.Name) && (!r.Parked.Has(s.Name) || isLink(d, live)):
		return nil
	case r.Live.Has(s.Name) && sameFiles(d, live, parked):
		return d.Remove(parked, why, plan.Main)
	case r.Live.Has(s.Name):
		return setAside(d, parked, s.Name, why)
	case len(disabledFiles) == 0 && s.Templates[s.Name].Err != nil:
		return s.Templates[s.Name].Err
	case len(disabledFiles) == 0:
		return d.Write(plan.Put{Path: live, Data: s.Templates[s.Name].Data, Why: why})
	}
	for _, other := range disabledFiles[1:] {
		if !sameBytes(d, disabledFiles[0], other) {
			return &text.Error{
				File: specialist.TopDir,
				Cause: "several files could be the one to enable, and they differ: " +
					text.Printable(strings.Join(disabledFiles, ", ")),
				Cure: "keep the one you want, and rename or remove the others",
			}
		}
	}
	return d.Move(disabledFiles[0], live, why)
}

// setAside moves a file to the folder of parked files, under a name that is no specialist's.
func setAside(d *plan.Draft, path, name, why string) error {
	for n := 1; ; n++ {
		aside := specialist.PathIn(specialist.ParkedDir, name) + "." + strconv.Itoa(n)
		_, taken, err := d.Entry(aside)
		if err != nil {
			return err
		}
		if !taken {
			return d.Move(path, aside, why)
		}
	}
}

func isLink(d *plan.Draft, path string) bool {
	entry, _, _ := d.Entry(path)
	return entry.Type == fs.ModeSymlink
}

func sameBytes(d *plan.Draft, a, b string) bool {
	first, _ := d.File(a)
	second, _ := d.File(b)
	return first != nil && second != nil && first.Data == second.Data
}

// sameFiles is sameBytes for two real files, of which one can go without loss.
func sameFiles(d *plan.Draft, a, b string) bool {
	return !isLink(d, a) && !isLink(d, b) && sameBytes(d, a, b)
}
