package upgrade

import (
	"errors"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/settings"
)

// mergeSettings merges the contract and its defaults together, so that they stay a pair.
func (m *accountMerge) mergeSettings() error {
	contract, errContract := m.preparePaired(settings.ContractPath)
	defaults, errDefaults := m.preparePaired(settings.DefaultsPath)
	if err := errors.Join(errContract, errDefaults); err != nil || contract == nil || defaults == nil {
		return err
	}
	base := settings.Pair{Contract: contract.input.Base, Defaults: defaults.input.Base}
	ours := settings.Pair{Contract: contract.input.Ours, Defaults: defaults.input.Ours}
	theirs := settings.Pair{Contract: contract.entry.Data, Defaults: defaults.entry.Data}
	newContract := merge.Result{Text: theirs.Contract, Base: theirs.Contract}
	newDefaults := merge.Result{Text: theirs.Defaults, Base: theirs.Defaults}
	if ours != theirs {
		var err error
		newContract, newDefaults, err = m.Cache.MergePair(base, ours, theirs, m.Side)
		if err != nil {
			return text.InDir(m.d.Dir()+"/"+layout.ClaudeDir, err)
		}
	}
	return errors.Join(m.put(*contract, newContract), m.put(*defaults, newDefaults))
}

// preparePaired reads one file of the pair. One that is absent merges as if it were its
// template. The result is nil if the platform has no such template.
func (m *accountMerge) preparePaired(key string) (*fileMerge, error) {
	entry, wanted := m.wanted[key]
	if !wanted || entry.Err != nil {
		return nil, entry.Err
	}
	f := &fileMerge{key: key, path: key, entry: entry, input: release.MergeInput{Base: entry.Data, Ours: entry.Data}}
	ours, exists, err := m.d.Read(key)
	if exists && err == nil {
		m.prepare(f, ours)
	}
	return f, err
}
