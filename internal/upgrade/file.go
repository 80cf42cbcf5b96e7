package upgrade

import (
	"errors"
	"io/fs"

	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/templates"
)

// fileMerge is the merge of one wanted file.
type fileMerge struct {
	key, path string
	entry     templates.Entry
	input     release.MergeInput
	hasBase   bool
	// disputed is set if it is not known which of two bases the file is on, and that matters.
	disputed *release.OpenConflict
}

// mergeFile creates a wanted file, or merges its template into it.
func (m *accountMerge) mergeFile(key string, entry templates.Entry) error {
	f := fileMerge{key: key, path: m.pathOf(key), entry: entry}
	if f.path == "" {
		return nil
	}
	ours, exists, err := m.readOurs(key, f.path)
	switch {
	case errors.Is(err, plan.ErrLink) && !entry.Kind.Required:
		m.reportLink(f)
		return nil
	case err != nil:
		return err
	case !exists || entry.Kind.CountsAsAbsent(ours):
		return m.create(f)
	case m.yields(key, entry) || m.leavesWithoutBase(f, ours):
		return nil
	}
	m.prepare(&f, ours)
	result, err := m.merge(f)
	if err != nil {
		return text.InFile(f.path, err)
	}
	return m.put(f, result)
}

// create writes a file that is absent. Deleting one is an edit, so only provision brings it back.
func (m *accountMerge) create(f fileMerge) error {
	kind := f.entry.Kind
	if !kind.Required && m.wasDeleted(f.key, kind) {
		if !m.Provision {
			return m.recordBase(f, f.entry.Data)
		}
		message := "it had been deleted, and provision has brought it back"
		if kind.Switchable {
			message += "; to keep it away, run disable for it"
		}
		m.d.Report(plan.Restored, f.path, 0, message)
	}
	return m.put(f, merge.Result{Text: f.entry.Data, Base: f.entry.Data})
}

// wasDeleted reports whether the account was once given a file that it lacks.
// The older scripts are known to have copied every specialist, and no other optional file.
func (m *accountMerge) wasDeleted(key string, kind *templates.Kind) bool {
	if recorded, isKnown := m.record.Files[key]; isKnown {
		return recorded.ShouldExist()
	}
	_, inBase := m.Base[key]
	return inBase && kind.Switchable
}

// base is the template that a file was last merged with, or else the older platform's.
func (m *accountMerge) base(key string) (string, bool) {
	if base, ok := m.record.Base(key); ok {
		return base, true
	}
	older, ok := m.Base[key]
	return older.Data, ok
}

// leavesWithoutBase reports whether a file stays as it is, since nothing tells its edits from an older template.
func (m *accountMerge) leavesWithoutBase(f fileMerge, ours string) bool {
	if !f.entry.Kind.LeftWithoutBase || m.Side == merge.Ours {
		return false
	}
	if _, hasBase := m.base(f.key); hasBase {
		return false
	}
	result, err := m.Cache.Merge(f.entry.Kind, "", ours, f.entry.Data, merge.Report)
	if err != nil || len(result.Conflicts) == 0 {
		return false
	}
	if !f.entry.BuiltIn || m.Platform.IsBuiltIn() {
		m.d.Note(text.Printable(f.key) + " stays as it is, since no earlier template of it is known; " +
			"give --base to merge it, or --keep-edits to take only later changes")
	}
	return true
}

// reportLink makes a conflict of a link that may not be written through.
func (m *accountMerge) reportLink(f fileMerge) {
	base, _ := m.base(f.key)
	earlier := m.conflicts[f.key]
	c := release.NewConflict(f.path, f.entry.Data, merge.Result{Base: base})
	c.Link = true
	c.Kept = m.Side == merge.Ours || earlier.Kept && earlier.Template == c.Template
	m.conflicts[f.key] = c
}

// prepare chooses what to merge the template with.
func (m *accountMerge) prepare(f *fileMerge, ours string) {
	var base string
	base, f.hasBase = m.base(f.key)
	if other, ok := m.record.Text(m.record.Files[f.key].OtherBase); ok {
		base = m.chooseBase(f, ours, base, other)
	}
	f.input = m.record.PrepareMerge(f.key, base, ours, f.entry.Data, m.Side)
}

// chooseBase is for a file that has some changes of an interrupted run and lacks others.
// If the two possible bases lead to different texts, only the operator can decide.
func (m *accountMerge) chooseBase(f *fileMerge, ours, base, other string) string {
	template := f.entry.Data
	first, errFirst := m.Cache.Merge(f.entry.Kind, base, ours, template, merge.Theirs)
	second, errSecond := m.Cache.Merge(f.entry.Kind, other, ours, template, merge.Theirs)
	if errFirst != nil || errSecond != nil || first.Text == second.Text {
		return base
	}
	if first.Text == ours {
		base = other // the conflict shows what the template would change
	}
	switch m.Side {
	case merge.Theirs:
		return base
	case merge.Report:
		f.disputed = new(release.NewConflict(f.path, template, merge.Result{Base: base}))
	}
	return template // nothing is merged in
}

// merge is the kind's merge, for which an empty base is none. Here it is a text like any other.
func (m *accountMerge) merge(f fileMerge) (merge.Result, error) {
	base, ours, template := f.input.Base, f.input.Ours, f.entry.Data
	switch {
	case ours == template && base == template, f.hasBase && base == "" && ours == "":
		return merge.Result{Text: template, Base: template}, nil
	case f.hasBase && base == "" && template == "":
		return merge.Result{Text: ours}, nil
	}
	return m.Cache.Merge(f.entry.Kind, base, ours, template, m.Side)
}

// put plans a merged file, and records its new base and its conflicts.
func (m *accountMerge) put(f fileMerge, result merge.Result) error {
	if f.disputed != nil {
		m.conflicts[f.key] = *f.disputed
		return nil
	}
	// A file that had no base gets none while it has conflicts.
	getsBase := len(result.Conflicts) == 0 || result.Base != "" || f.hasBase
	if getsBase {
		if err := m.record.CheckBase(f.key, result.Base); err != nil {
			return err
		}
	}
	before, _ := m.d.File(f.path)
	recorded, isKnown := m.record.Files[f.key]
	mode := modeAfter(before, recorded.Executable, f.entry.Executable)
	if err := m.d.Write(plan.Put{Path: f.path, Data: result.Text, Mode: mode, Why: release.WhyTemplate}); err != nil {
		return err
	}
	delete(m.conflicts, f.key)
	if len(result.Conflicts) > 0 {
		m.conflicts[f.key] = release.NewConflict(f.path, f.entry.Data, result)
	}
	m.record.RecordBackfill(f.key, f.input, result, f.entry.Data)
	if !getsBase {
		m.record.Forget(f.key)
		return nil
	}
	if before == nil || before.Data != result.Text || !m.record.HasBase(f.key, result.Base) {
		m.record.RecordRules(f.key, f.input, result)
		m.reached = true
	}
	if before == nil && !isKnown {
		m.record.Update(f.key, func(r *release.FileRecord) { r.Since = m.to.Release })
	}
	err := m.recordBase(f, result.Base)
	if m.Side == merge.Ours {
		m.record.CountAsEdit(f.key, result.Text)
	}
	return err
}

// recordBase records that a file has been through its template.
func (m *accountMerge) recordBase(f fileMerge, base string) error {
	if err := m.record.CheckBase(f.key, base); err != nil {
		return err
	}
	moved := !m.record.HasBase(f.key, base)
	m.reached = m.reached || moved || m.record.Files[f.key].Executable != f.entry.Executable
	m.givesBack = m.givesBack || m.record.Files[f.key].Withheld != ""
	m.record.SetBase(f.key, base)
	m.record.Update(f.key, func(r *release.FileRecord) {
		r.BuiltIn = f.entry.BuiltIn && f.entry.Kind.StandIn != templates.StandInMerges && (r.BuiltIn || moved)
		r.Executable, r.Withheld, r.Pruned = f.entry.Executable, "", false
	})
	return nil
}

// modeAfter merges the executable bit: it follows the template where that has
// changed, and otherwise stays as the operator has it. Zero is for plan.Put's default.
func modeAfter(file *plan.File, wasExecutable, executable bool) fs.FileMode {
	switch {
	case file == nil && executable:
		return plan.FileMode | 0o111
	case file == nil || executable == wasExecutable:
		return 0
	case executable:
		return file.Mode | (file.Mode&0o444)>>2 // for whoever may read it
	}
	return file.Mode &^ 0o111
}
