package release

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Interruption is what the runs that did not finish may have left half done
// besides the files, for the run that finishes them.
type Interruption struct {
	// Renames maps the key that a file had to the one that it was moved to.
	Renames map[string]string
	// Texts lists, by key, what a file held before and after each of those runs.
	Texts map[string][]string
}

// fileChange is all that an interrupted run was to do to one file. A nil side is absent.
type fileChange struct {
	from          string // the file's key before the run
	before, after *plan.File
}

// interruptedRun is such a run, by file.
type interruptedRun struct {
	state.InterruptedRun
	before, after *fullRecord
	changes       map[string]*fileChange // by the key that the file was to have
	found         map[string]*plan.File  // what the run found, for each key that it was to touch
}

// recovery finds out how far the interrupted runs of one account came.
type recovery struct {
	*RecordDraft
	disk  *plan.Draft
	files locator
	later []*interruptedRun // those after the one in hand
}

// IsUnfinished reports whether an upgrade or a rollback has reached only some of the account's files.
func (r *Record) IsUnfinished(d *plan.Draft) bool {
	if len(r.Unfinished) > 0 {
		return true
	}
	if len(state.InterruptedRuns(d)) == 0 {
		return false
	}
	recovered, err := OpenRecord(d, Cache{})
	return err == nil && recovered.Interruption != nil
}

// recover brings the record up to what interrupted runs really did. Without
// that, the next merge would take their text for the operator's edits.
func (r *RecordDraft) recover() {
	var runs []*interruptedRun
	for _, found := range state.InterruptedRuns(r.d) {
		before, errBefore := r.cache.parseFull(found.Before)
		after, errAfter := r.cache.parseFull(found.After)
		if errBefore == nil && errAfter == nil {
			run := &interruptedRun{InterruptedRun: found, before: before, after: after}
			run.indexSteps()
			runs = append(runs, run)
		}
	}
	if len(runs) == 0 {
		return
	}
	untouched := r.clone()
	if first := runs[0].before; len(first.Files) > 0 {
		r.Files = maps.Clone(first.Files)
	}
	r.Interruption = &Interruption{Renames: map[string]string{}, Texts: map[string][]string{}}
	disk := r.d.OnDisk()
	leftTraces := false
	for i, run := range runs {
		for _, text := range run.Texts {
			r.AddText(text)
		}
		reached := recovery{r, disk, newLocator(disk), runs[i+1:]}.follow(run)
		leftTraces = leftTraces || reached || run.MustFinish
	}
	if !leftTraces {
		r.fullRecord, r.Interruption = untouched, nil
	}
}

// indexSteps joins the run's steps on each file that has a template.
func (run *interruptedRun) indexSteps() {
	run.changes, run.found = map[string]*fileChange{}, map[string]*plan.File{}
	note := func(key string, f *plan.File) {
		if _, seen := run.found[key]; !seen {
			run.found[key] = f
		}
	}
	for _, s := range run.Steps {
		key := KeyOf(s.Path)
		if templates.KindOf(key) == nil {
			continue
		}
		from := KeyOf(s.From)
		switch s.Op {
		case plan.Move:
			if from == key {
				continue
			}
			note(from, s.After)
			note(key, nil)
			// An undo rewrites a file before it moves it back.
			run.changes[key] = cmp.Or(run.changes[from], &fileChange{from: from, before: s.After, after: s.After})
			delete(run.changes, from)
		case plan.Create, plan.Update, plan.Remove:
			note(key, s.Before)
			if c := run.changes[key]; c != nil && c.after != nil {
				c.after = s.After
			} else {
				run.changes[key] = &fileChange{from: key, before: s.Before, after: s.After}
			}
		}
	}
}

// follow records what one run did, and reports whether it reached any file.
func (v recovery) follow(run *interruptedRun) (reached bool) {
	next := run.after
	v.MarkUnfinished(slices.Concat(next.Unfinished, []string{run.before.Release, next.Release})...)
	v.OperatorRules = v.OperatorRules.union(next.OperatorRules)
	v.Backfilled = v.Backfilled.union(next.Backfilled)
	v.Source = cmp.Or(v.Source, next.Source)
	v.Created = v.Created || next.Created
	v.InitialRegions = cmp.Or(v.InitialRegions, next.InitialRegions)
	if v.InitialBases == nil {
		v.InitialBases = next.InitialBases
	}
	if run.Steps == nil {
		return false
	}
	// What the run was to record without a write holds whether or not it came that far.
	untouched := func(key string) bool {
		_, touched := run.found[key]
		return !touched
	}
	if len(next.Files) > 0 {
		maps.DeleteFunc(v.Files, func(key string, _ FileRecord) bool { return untouched(key) })
	}
	for key, f := range next.Files {
		if untouched(key) {
			v.Files[key] = f
		}
	}
	for _, key := range slices.Sorted(maps.Keys(run.changes)) {
		reached = v.followFile(run, key, run.changes[key]) || reached
	}
	return reached
}

// followFile records what became of one file, and reports whether the run reached it.
func (v recovery) followFile(run *interruptedRun, key string, c *fileChange) (reached bool) {
	planned, isPlanned := run.after.Files[key]
	if c.from != key && v.fileAfter(c.from) != nil {
		// It was not moved, and so keeps what the record says of its names.
		key = c.from
		planned.RenamedFrom, planned.EarlierKeys = v.Files[key].RenamedFrom, v.Files[key].EarlierKeys
		if c.before == c.after {
			return false
		}
	}
	now := v.fileAfter(key)
	if c.from != key {
		if now == nil {
			return false
		}
		reached = true
		v.Rename(c.from, key)
		v.Interruption.Renames[c.from] = key
	}
	for _, side := range [...]*plan.File{c.before, c.after} {
		if side != nil {
			v.Interruption.Texts[key] = append(v.Interruption.Texts[key], side.Data)
		}
	}
	_, isKnown := v.Files[key]
	oldBase, _ := v.Text(v.Files[key].Base)
	newBase, _ := v.Text(planned.Base)
	verdict := c.judge(now, oldBase, newBase)
	if run.Undone && now != nil && (c.after == nil || now.Data != c.after.Data) {
		verdict = notWritten // an undo leaves no edited file behind, so the edit came after it
	}
	switch {
	case verdict == notWritten:
		return reached
	case verdict == partlyWritten:
		if isKnown && planned.Base != v.Files[key].Base {
			v.Update(key, func(f *FileRecord) { f.OtherBase = planned.Base })
		}
	case isPlanned:
		v.Files[key] = planned
	case isKnown && c.after == nil:
		v.Update(key, func(f *FileRecord) { f.Pruned = true })
	default:
		v.Forget(key)
	}
	return true
}

// fileAfter returns a file as the next run found it, or else as it is now.
func (v recovery) fileAfter(key string) *plan.File {
	for _, run := range v.later {
		if f, touched := run.found[key]; touched {
			return f
		}
	}
	path := v.files.find(key)
	if path == "" {
		return nil
	}
	f, err := v.disk.File(path)
	if err != nil {
		return &plan.File{} // whoever merges it reports why it cannot be read
	}
	return f
}

// verdict says whether a file has been through a run.
type verdict int

const (
	notWritten verdict = iota
	written
	partlyWritten
)

// judge decides by the template's changes that the run was to bring. A file that
// has all of them was written, and one that has none was not, however it has been edited since.
func (c *fileChange) judge(now *plan.File, oldBase, newBase string) verdict {
	switch {
	case c.after == nil:
		return writtenIf(now == nil)
	case now == nil || c.before == nil:
		return writtenIf(now != nil)
	case c.before.Data == c.after.Data:
		return writtenIf(now.Mode == c.after.Mode)
	case now.Data == c.after.Data || now.Data == c.before.Data:
		return writtenIf(now.Data == c.after.Data)
	case oldBase == newBase:
		return written
	}
	before, after, present := countLines(c.before.Data), countLines(c.after.Data), countLines(now.Data)
	oldLines, newLines := countLines(oldBase), countLines(newBase)
	hasAny, lacksAny := false, false
	for _, lines := range [...]map[string]int{before, after} {
		for line := range lines {
			change := after[line] - before[line]
			if change == 0 || oldLines[line] == newLines[line] {
				continue // the other changes are reconcile's, which the job may have made since
			}
			hasAny = hasAny || (present[line]-before[line])*change > 0
			lacksAny = lacksAny || (after[line]-present[line])*change > 0
		}
	}
	if hasAny == lacksAny {
		return partlyWritten
	}
	return writtenIf(hasAny)
}

func writtenIf(holds bool) verdict {
	if holds {
		return written
	}
	return notWritten
}

// countLines counts the lines that are not blank, whatever their ends and encoding.
func countLines(raw string) map[string]int {
	counts := map[string]int{}
	decoded, _, _ := text.Decode(raw) // what is not text has no lines
	for line := range strings.Lines(decoded) {
		if line = text.Trim(line); line != "" {
			counts[line]++
		}
	}
	return counts
}
