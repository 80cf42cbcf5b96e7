package release

import (
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// MergeInput is a base and a file to merge with a template, such that what
// differs between the two is what the operator did.
type MergeInput struct {
	Base, Ours string
	rules      *OperatorRules // the operator's in this file, if they were looked for
}

// PrepareMerge takes out of the difference between a base and a file what this
// tool put there, and puts in the operator's rules that the base hides.
func (r *RecordDraft) PrepareMerge(key, base, ours, template string, side merge.Side) MergeInput {
	if key == layout.SchemaFile {
		base, ours = r.Backfilled.apply(base, ours, template)
	}
	outdated := ours != base && side != merge.Ours && r.IsEarlierBase(key, ours)
	if base == template && !outdated {
		return MergeInput{Base: base, Ours: ours}
	}
	rules := r.findRules(key, base, ours)
	if outdated {
		base = ours
	}
	base, ours = rules.protect(key, base, ours, template)
	return MergeInput{base, ours, &rules}
}

// findRules is OperatorRules.find. It remembers the schemas of accounts that have recorded none.
func (r *RecordDraft) findRules(key, base, ours string) OperatorRules {
	known := r.OperatorRules
	find := func() OperatorRules { return known.find(key, base, ours) }
	if key != layout.SchemaFile || len(known.Rows)+len(known.Classes) > 0 {
		return find()
	}
	return r.cache.rules.Get([2]string{base, ours}, len(base)+len(ours), find)
}

// RecordRules follows a merge that changed a file or its base: it records the
// operator's rules that the new base hides.
func (r *RecordDraft) RecordRules(key string, in MergeInput, result merge.Result) {
	rules := r.OperatorRules
	if in.rules != nil && key == layout.SchemaFile {
		rules.Rows = in.rules.Rows
	} else if in.rules != nil {
		rules.Classes = in.rules.Classes
	}
	r.OperatorRules = rules.hiddenBy(key, result.Base, result.Text)
}

// RecordBackfill follows the merge of a file. A schema's base holds the backfilled
// rows from now on. Without a base, the deny rows that arrived count as backfilled too.
func (r *RecordDraft) RecordBackfill(key string, in MergeInput, result merge.Result, template string) {
	if key != layout.SchemaFile {
		return
	}
	if result.Base != "" {
		r.Backfilled = Backfill{}
	} else if docs, ok := schema.ParseAll(in.Ours, result.Text, template); ok {
		r.Backfilled = r.Backfilled.add(docs[0], docs[1], docs[2])
	}
}
