package provision

import (
	"cmp"
	"maps"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// reopenConflicts starts an upgrade with the last one's conflicts, which stay
// for each file that it cannot merge. Where an edit has settled one since, the
// base moves on, or the template's own text would count as the operator's.
func (p *accountMerge) reopenConflicts() {
	open, _ := release.ReadConflicts(p.d) // this run writes a damaged record again
	for key, c := range open {
		p.open[key] = c
		ours, _, err := p.d.Read(c.Path)
		if err != nil || c.Link || release.Digest(ours) == c.Digest || p.bases.Get(key) != string(c.Base) {
			continue
		}
		if result, err := c.Merge(p.d, key, merge.Report); err == nil && result.Text == ours && result.Base != "" {
			p.bases.Set(key, result.Base)
		}
	}
}

// saveUpgrade writes the pending file before the account's files, and the record after them.
func (p *accountMerge) saveUpgrade() error {
	b := p.bases
	writesFiles := slices.ContainsFunc(p.d.Steps, func(s plan.Step) bool { return !layout.IsState(s.Path) })
	if !b.CutShort && (!writesFiles || !b.Changed()) {
		return b.Save(plan.Late)
	}
	// An account that is not there yet appears whole, and needs none.
	if _, exists, _ := p.d.Type("."); exists {
		if err := state.WriteTexts(p.d, release.PendingFile, p.pendingTexts(), release.WhyTemplate, plan.Early); err != nil {
			p.d.Abandon(err) // what it wrote would pass for the operator's edits
			return err
		}
	}
	// Until the pending file goes, it and either base file hold every text between them.
	texts := b.TextsOf(&b.Record)
	if err := cmp.Or(b.Err, b.WriteRecord(plan.Late)); err != nil {
		return err
	}
	if err := state.WriteTexts(p.d, state.BaseTextsFile, texts, release.WhyTemplate, plan.Late); err != nil {
		return err
	}
	return b.RemoveReplaced()
}

func (p *accountMerge) pendingTexts() state.Texts {
	b := p.bases
	next := b.Clone()
	next.Own, next.Backfilled = next.Own.Union(p.found.Own), next.Backfilled.Union(p.found.Backfilled) // for either base
	for key, f := range p.found.Files {                                                                // a file that this run removes keeps its record until it is gone
		if _, kept := next.Files[key]; !kept {
			next.Files[key] = f
		}
	}
	texts := b.TextsOf(&next)
	for key, s := range p.steps {
		path := cmp.Or(release.Locate(p.d, key), key)
		after, _, _ := p.d.Read(path)
		s.After = b.Cache.TextID(after)
		if s.After != s.Before {
			s.Order = 1 + slices.IndexFunc(p.d.Steps, func(w plan.Step) bool { return w.Path == path && w.Op != plan.Move })
		}
		p.steps[key], texts[s.From] = s, b.Text(s.From)
	}
	maps.DeleteFunc(texts, func(id, text string) bool { return b.StoredTexts()[id] == text })
	texts[release.PendingRecord], texts[release.PendingSteps] = next.Marshal(), state.Marshal(
		release.StepsRecord{Versioned: state.Current(), Release: b.Loaded.Release, Steps: p.steps},
	)
	return texts
}
