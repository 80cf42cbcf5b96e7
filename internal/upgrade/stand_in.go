package upgrade

import (
	"errors"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/templates"
)

// withoutPlatform is the merge of an account that was not made from the built-in templates, in a run that names
// no others. A wrong schema locks agents out, so it gets nothing but the settings that it may lack.
func (m *accountMerge) withoutPlatform() {
	d := m.d
	d.Note("its templates were not refreshed, since it was not made from the embedded defaults; give --platform")
	d.NotRefreshed = true
	if m.Provision && !hasFile(d, settings.ContractPath) && !hasFile(d, settings.DefaultsPath) {
		m.to.Release = ""
		d.Fail(m.mergeSettings())
		d.Abandon(m.record.Save(plan.Late))
	}
}

// checkStandIns fails an account for each file that came from a platform, and that the built-in one must not replace.
func (m *accountMerge) checkStandIns() (err error) {
	for _, key := range templates.RequiredFiles() {
		entry := m.wanted[key]
		if m.standsIn(key, entry) && entry.Kind.StandIn == templates.StandInRefused && m.wouldReplace(key, entry) {
			err = errors.Join(err, &text.Error{
				File: key,
				Cause: "it came from a platform, but this one has no " + templates.SourceOf(key) +
					", and the built-in file must not replace it",
				Cure: "copy the platform directory again, whole",
				Code: text.CodeInvalidPlatform,
			})
		}
	}
	return err
}

// standsIn reports whether a built-in template fills a gap in the platform, for a file that is not known to be built in.
func (m *accountMerge) standsIn(key string, entry templates.Entry) bool {
	return entry.BuiltIn && !m.Platform.IsBuiltIn() && !m.record.Files[key].BuiltIn
}

// wouldReplace reports whether merging a template would replace another one's text.
func (m *accountMerge) wouldReplace(key string, entry templates.Entry) bool {
	if m.record.Files[key].Base != "" {
		return !m.record.HasBase(key, entry.Data)
	}
	ours, exists, _ := m.d.Read(key)
	if !exists || m.record.SameAsTemplate(key, entry.Data, ours) {
		return false
	}
	// With no base, the merge itself replaces nothing unless it is told to.
	_, hasOlderBase := m.Base[key]
	return hasOlderBase || m.Side == merge.Theirs
}

// yields reports whether an existing file stays as it is, because it came from a platform and its template is built in.
func (m *accountMerge) yields(key string, entry templates.Entry) bool {
	if entry.Kind.StandIn != templates.StandInYields || !m.standsIn(key, entry) {
		return false
	}
	base, hasBase := m.base(key)
	return hasBase && base != entry.Data
}
