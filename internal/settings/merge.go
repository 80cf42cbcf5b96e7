package settings

import (
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
)

// Pair is a contract and its defaults, as they were saved.
type Pair struct{ Contract, Defaults string }

// MergePair runs MergeContract and MergeDefaults, and settles what neither can
// see alone, so that the pair gains no lint defect: a default that survives keeps
// its row, a row that survives keeps its default, and a key that became B is off.
// An error about ours names ContractFile or DefaultsFile.
func MergePair(base, ours, theirs Pair, side merge.Side) (contract, defaults merge.Result, err error) {
	m := fixups{rows: map[string]bool{}}
	// One fixup can call for another: a row that is kept may be a B row.
	for range 4 {
		if contract, err = mergeContract(base.Contract, ours.Contract, theirs.Contract, side, m.rows); err != nil {
			return contract, defaults, text.InFile(ContractFile, err)
		}
		if defaults, err = mergeDefaults(base.Defaults, ours.Defaults, theirs.Defaults, side, m.values); err != nil {
			return contract, defaults, text.InFile(DefaultsFile, err)
		}
		if merged := (Pair{contract.Text, defaults.Text}); merged == ours || merged == theirs || !m.add(merged, ours, theirs) {
			break
		}
	}
	return contract, defaults, nil
}

// fixups are what the two merges must keep, whatever they would do by themselves.
type fixups struct {
	rows   map[string]bool
	values []pin
}

type pin struct {
	path  []string
	value *yamledit.Value
}

// add finds a fixup for each defect that the merge made, and reports whether
// there was any. All three pairs are known to parse.
func (m *fixups) add(merged, ours, theirs Pair) (found bool) {
	defects := Lint(merged.Contract, merged.Defaults)
	if len(defects) == 0 {
		return false
	}
	inherited := map[[2]string]bool{}
	var contracts []*contract
	var defaults []*yamledit.Value
	for _, p := range []Pair{ours, theirs} {
		for _, d := range Lint(p.Contract, p.Defaults) {
			inherited[[2]string{d.Kind, join(d.path)}] = true
		}
		c, _ := File{Raw: p.Contract}.contract()
		doc, _ := File{Raw: p.Defaults}.parse()
		contracts, defaults = append(contracts, c), append(defaults, doc.Root)
	}
	for _, d := range defects {
		if d.path == nil || inherited[[2]string{d.Kind, join(d.path)}] {
			continue
		}
		for i, c := range contracts {
			v, r := defaults[i].Get(d.path...), c.governing(d.path)
			if v == nil || r == nil || d.Kind == consentDefault && !v.IsZero() {
				continue
			}
			found = true
			if d.Kind == noRow {
				m.rows[r.key] = true
			} else {
				m.values = append(m.values, pin{d.path, v})
			}
			break
		}
	}
	return found
}
