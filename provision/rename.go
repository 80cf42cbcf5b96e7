package provision

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/registry"
)

// rename follows the platform's renames. It returns the specialists of Base, by
// the names that they have from now on.
func (p *accountMerge) rename() (older map[string]string) {
	older, renames := p.Base.Specialists, p.renames()
	for _, from := range slices.Sorted(maps.Keys(renames)) {
		to := renames[from]
		done, err := p.renameOne(from, to)
		// Without its rename, a disabled specialist would arrive live under the new name.
		p.d.Abandon(err)
		if done && older[from] != "" {
			older = maps.Clone(older)
			older[to] = older[from]
			delete(older, from)
		}
	}
	return older
}

func (p *accountMerge) renameOne(from, to string) (done bool, err error) {
	f, err := readFolders(p.d)
	if err != nil {
		return false, err
	}
	oldKey, newKey := release.SpecialistKey(from), release.SpecialistKey(to)
	oldFiles, newFiles := f.files(from), f.files(to)
	oldKnown := cmp.Or(p.bases.Files[oldKey].Base, p.Base.Specialists[from]) != ""
	switch next := p.bases.Files[newKey]; {
	case len(oldFiles) > 0 && !oldKnown && next.Base != "":
		return false, nil // the operator has given the free name to a specialist of their own
	case len(oldFiles) == 0 && len(newFiles) > 0 && !oldKnown && next.Was != oldKey && next.Twin != from && !p.bases.CutShort:
		return false, nil // the account never had the old one
	case len(oldFiles) > 0 && len(newFiles) == 1 && next.Base != "" && p.isTemplate(newKey, newFiles[0], p.bases.Get(newKey)):
		// It arrived as a new specialist before the platform said that it is a renamed one.
		err = p.d.Remove(newFiles[0], registry.WhyRename, plan.Main)
		newFiles = nil
	case len(oldFiles) > 0 && len(newFiles) > 0:
		p.d.Report(
			plan.Renamed,
			oldFiles[0],
			0,
			fmt.Sprintf(
				"the platform renames it to %q, but the account has another specialist of that name; remove or rename one of the two",
				to,
			),
		)
		return false, nil
	}
	for _, file := range oldFiles {
		if err == nil {
			err = p.d.Move(file, specialist.PathIn(path.Dir(file), to), registry.WhyRename)
		}
	}
	if err != nil {
		return false, err
	}
	// A rename that was cut short may have moved the file, and left the rest under its earlier name.
	if was, ok := release.SpecialistOf(p.bases.Files[oldKey].Was); ok && p.bases.CutShort && was != to && len(f.files(was)) == 0 {
		if err := registry.Rename(p.d, was, from); err != nil {
			return false, err
		}
	}
	if len(newFiles) > 0 {
		p.bases.Set(oldKey, "")
	} else {
		p.bases.Rename(oldKey, newKey)
		if c, open := p.open[oldKey]; open {
			p.open[newKey] = c
		}
	}
	delete(p.open, oldKey)
	return true, registry.Rename(p.d, from, to)
}

// files lists a specialist's files, the live one first.
func (f folders) files(name string) []string {
	if f.Live.Has(name) {
		return append([]string{release.SpecialistKey(name)}, f.disabled[name]...)
	}
	return f.disabled[name]
}

// recordTwin notes a new specialist that has the prompt of one
// which is disabled and gone from the platform. Its operator meant it to be off.
func (p *accountMerge) recordTwin(f folders, name string, gone []string, older map[string]string) {
	for _, old := range gone {
		if f.Live.Has(old) || f.path(old) == release.SpecialistKey(old) {
			continue
		}
		prompt := promptOf(p.Platform.Texts().Specialists[name], name, old)
		if prompt != "" && prompt == promptOf(p.base(release.SpecialistKey(old), older[old]), name, old) {
			record := p.bases.Files[release.SpecialistKey(name)]
			record.Twin = old
			p.bases.Files[release.SpecialistKey(name)] = record
		}
	}
}

// forgetTwins ends the doubt about specialists whose twin is in the platform again.
func (p *accountMerge) forgetTwins() {
	for key, f := range p.bases.Files {
		if f.Twin != "" && p.Platform.Texts().Specialists[f.Twin] != "" {
			f.Twin = ""
			p.bases.Files[key] = f
		}
	}
}

// promptOf is a specialist's body, without either name, case or spacing.
func promptOf(raw, name, other string) string {
	s, _, _ := text.Decode(raw)
	names := []string{strings.ToLower(name), strings.ToLower(other)}
	slices.SortFunc(names, func(a, b string) int { return len(b) - len(a) }) // one may hold the other
	return text.OneLine(
		strings.NewReplacer(names[0], "", names[1], "").Replace(strings.ToLower(s[markdown.ReadFrontmatter(s).End:])),
	)
}
