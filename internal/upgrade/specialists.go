package upgrade

import (
	"errors"
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/registry"
)

// specialistFiles is where an account's specialists are.
type specialistFiles struct {
	registry.Roster
	disabled map[string][]string // each name's files outside the live folder
}

// readSpecialists finds them. If it cannot, every specialist is held back.
func (m *accountMerge) readSpecialists() (err error) {
	f := &m.specialists
	f.Roster, err = registry.Read(m.d)
	if err == nil {
		f.disabled, err = specialist.DisabledFiles(m.d)
	}
	if err == nil {
		return nil
	}
	*f = specialistFiles{}
	for _, key := range m.keys() {
		if _, ok := release.SpecialistOf(key); ok {
			m.heldBack[key] = true
		}
	}
	return err
}

// of lists a specialist's files, the live one first.
func (f specialistFiles) of(name string) []string {
	if f.Live.Has(name) {
		return append([]string{release.SpecialistKey(name)}, f.disabled[name]...)
	}
	return f.disabled[name]
}

// pathOf is where a file is or belongs. It is "" for a disabled specialist that has no file.
func (m *accountMerge) pathOf(key string) string {
	f := m.specialists
	name, isSpecialist := release.SpecialistOf(key)
	if !isSpecialist || f.Live.Has(name) {
		return key
	}
	parked, isDisabled := f.disabled[name], f.Store.Names.Has(name)
	switch {
	case len(parked) > 0 && (isDisabled || f.Parked.Has(name) || f.Store.Fault != nil):
		// A parked file counts even if a damaged store fails to name it: a new live copy would later displace its edits.
		return parked[0]
	case isDisabled && m.record.Files[key].Withheld != "":
		return specialist.PathIn(specialist.ParkedDir, name)
	case isDisabled:
		return ""
	}
	return key
}

// unroute takes away the routing line of a file that has one.
func (m *accountMerge) unroute(key string) {
	if name, ok := release.SpecialistOf(key); ok {
		m.unrouted = append(m.unrouted, name)
	}
}

// parkDisabled takes out each live file that the store names.
func (m *accountMerge) parkDisabled() (err error) {
	const why = "disabled"
	f, moved := m.specialists, false
	for _, name := range f.Store.Names {
		if !f.Live.Has(name) {
			continue
		}
		moved = true
		key := release.SpecialistKey(name)
		var templates []string
		if entry, wanted := m.wanted[key]; wanted {
			templates = append(templates, entry.Data)
		}
		// A plain copy of the template must not displace a parked file, which may be edited.
		if f.Parked.Has(name) && m.holdsTemplate(key, key, templates...) {
			err = errors.Join(err, m.d.Remove(key, why, plan.Main))
		} else {
			err = errors.Join(err, registry.Park(m.d, name, why))
		}
	}
	if moved {
		err = errors.Join(err, m.readSpecialists())
	}
	return err
}

// describeSpecialists notes, before the merge, the texts that each routing line may have been made from.
func (m *accountMerge) describeSpecialists() map[string]registry.Described {
	described, unrecorded := map[string]registry.Described{}, m.record.UnrecordedTexts()
	names := slices.Concat(m.specialists.Live, m.specialists.Parked)
	for _, name := range slices.AppendSeq(names, maps.Keys(m.Platform.Specialists())) {
		key := release.SpecialistKey(name)
		file := m.pathOf(key)
		if _, done := described[name]; done || file == "" || m.heldBack[key] {
			continue
		}
		ours, _, _ := m.d.Read(file) // the merge reports a file that cannot be read
		base, _ := m.base(key)
		earlier := []string{ours, base}
		if m.record.Interruption != nil {
			earlier = append(earlier, m.record.Interruption.Texts[key]...)
		}
		described[name] = registry.Described{
			Path: file, Earlier: earlier,
			Older: func() []string { return append(slices.Clip(unrecorded(name)), m.Base[key].Data) },
		}
	}
	return described
}
