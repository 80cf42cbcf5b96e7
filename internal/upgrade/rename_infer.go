package upgrade

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
)

// inferRenames takes a new specialist that has the prompt of a dropped one for
// that one, renamed. Where several have one prompt, the description must tell them apart.
func (m *accountMerge) inferRenames(known map[string]string) map[string]string {
	dropped := m.droppedSpecialists(known)
	if len(dropped) == 0 {
		return nil
	}
	added := m.addedSpecialists(known)
	names := slices.Collect(maps.Keys(added))
	for name := range dropped {
		// A base may still have the name from before a rename that was interrupted.
		names = append(names, name)
		names = append(names, specialistNames(m.record.Files[release.SpecialistKey(name)].FormerKeys())...)
	}
	plain := withoutNames(names)
	prompt := func(raw string) string {
		s, _, _ := text.Decode(raw)
		return plain(s[markdown.ReadFrontmatter(s).End:])
	}
	promptAndDescription := func(raw string) string {
		_, description := agentsmd.Describe(raw)
		if prompt(raw) == "" {
			return ""
		}
		return prompt(raw) + "\n" + plain(description)
	}
	renames := map[string]string{}
	for _, identify := range [...]func(string) string{promptAndDescription, prompt} {
		addedByID := groupBy(added, identify)
		for id, olds := range groupBy(dropped, identify) {
			if news := addedByID[id]; len(olds) == 1 && len(news) == 1 {
				renames[olds[0]] = news[0]
				delete(dropped, olds[0])
				delete(added, news[0])
			}
		}
	}
	m.reportUnclearRenames(dropped, groupBy(added, prompt), prompt)
	return renames
}

// droppedSpecialists returns the bases of those that the platform no longer has under any known name.
func (m *accountMerge) droppedSpecialists(known map[string]string) map[string]string {
	dropped := map[string]string{}
	for _, key := range slices.AppendSeq(m.record.Keys(), maps.Keys(m.Base)) {
		name, isSpecialist := release.SpecialistOf(key)
		if _, wanted := m.wanted[key]; isSpecialist && !wanted && known[name] == "" {
			dropped[name], _ = m.base(key)
		}
	}
	return dropped
}

// addedSpecialists returns the templates of those that the account has never had under any known name.
func (m *accountMerge) addedSpecialists(known map[string]string) map[string]string {
	added := map[string]string{}
	for key, entry := range m.wanted {
		name, isSpecialist := release.SpecialistOf(key)
		_, isRecorded := m.record.Files[key]
		_, inBase := m.Base[key]
		if isSpecialist && !isRecorded && !inBase && len(m.specialists.of(name)) == 0 {
			added[name] = entry.Data
		}
	}
	for from, to := range known {
		if _, has := m.base(release.SpecialistKey(from)); has {
			delete(added, to)
		}
	}
	return added
}

// withoutNames returns a function that strips a text of these names, and of its case and spacing.
func withoutNames(names []string) func(string) string {
	slices.SortFunc(names, func(a, b string) int { return len(b) - len(a) }) // one may hold another
	pairs := make([]string, 0, 2*len(names))
	for _, name := range names {
		pairs = append(pairs, strings.ToLower(name), "")
	}
	remover := strings.NewReplacer(pairs...)
	return func(s string) string { return text.OneLine(remover.Replace(strings.ToLower(s))) }
}

// groupBy lists names by what identifies their texts. It leaves out those that nothing identifies.
func groupBy(texts map[string]string, identify func(string) string) map[string][]string {
	groups := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if id := identify(texts[name]); id != "" {
			groups[id] = append(groups[id], name)
		}
	}
	return groups
}

// reportUnclearRenames reports a disabled specialist that may be among the new ones, which go live.
func (m *accountMerge) reportUnclearRenames(
	dropped map[string]string, added map[string][]string, prompt func(string) string,
) {
	for _, name := range m.specialists.Store.Names {
		if candidates := added[prompt(dropped[name])]; len(candidates) > 0 {
			const twin = "it is new and live, but has the prompt of %q, which is disabled here, and others have that prompt too; " +
				`run disable for it, or add "renamed" to the platform's release.json`
			m.d.Report(plan.Renamed, release.SpecialistKey(candidates[0]), 0, fmt.Sprintf(twin, name))
		}
	}
}
