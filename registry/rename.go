package registry

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// WhyRename is the reason that the steps of a rename give.
const WhyRename = "rename"

// RenameDisabled gives the store's entries their new names, once the files have
// moved. renames maps old names to new ones.
func RenameDisabled(d *plan.Draft, renames map[string]string) error {
	store, err := ReadStore(d)
	if err != nil {
		return err
	}
	old, added := map[string]bool{}, map[string]bool{}
	for _, name := range store.Names {
		to, isRenamed := renames[name]
		if isRenamed {
			old[name+".md"] = true
		}
		if isRenamed && !store.Names.Has(to) {
			added[jsonedit.Marshal(to+".md")] = true
		}
	}
	if len(old) == 0 {
		return nil
	}
	doc := store.doc
	list := func() jsonedit.Value { return jsonedit.Member(doc.Root(), specialist.StoreKey) }
	if len(added) > 0 {
		doc = doc.Append(list(), strings.Join(slices.Sorted(maps.Keys(added)), ","))
	}
	doc = doc.Remove(list(), func(_, v jsonedit.Value) bool { return old[v.Str] })
	return d.Write(plan.Put{Path: specialist.StoreFile, Data: doc.Raw(), Why: WhyRename, Mode: plan.PrivateMode})
}

// RenameLines gives routing lines their new names, and also the saved lines of
// disabled specialists. Each part is done only if it is still to do.
func RenameLines(d *plan.Draft, renames map[string]string) error {
	if len(renames) == 0 {
		return nil
	}
	written, err := readWordings(d)
	if err != nil {
		return err
	}
	err = renameRoutedLines(d, renames, written)
	if err != nil {
		return err
	}
	for _, from := range slices.Sorted(maps.Keys(renames)) {
		errSaved := renameSavedLines(d, from, renames[from])
		err = errors.Join(err, errSaved)
		if written[from] != nil {
			written[renames[from]] = written[from]
		}
		// Saved lines that stay are renamed again by the next run, which must still know who wrote them.
		if errSaved == nil {
			delete(written, from)
		}
	}
	return errors.Join(err, writeWordings(d, written, plan.Late))
}

// renameRoutedLines keeps the old lines' wording and places. They displace a line
// that the tool has made for the new name, but give way to one of the operator's.
func renameRoutedLines(d *plan.Draft, renames map[string]string, written map[string][]string) error {
	file, _, err := readRouting(d, "")
	if err != nil {
		return err
	}
	linesOf := indexLines(file)
	var remove []int
	entries := map[int]agentsmd.Entry{}
	taken := map[string]bool{}
	for _, from := range slices.Sorted(maps.Keys(renames)) {
		to := renames[from]
		isOperators := func(i int) bool {
			line := file.Entry(i).Text
			return !slices.Contains(written[to], wordingID(to, line)) && !generated(d, to, line)
		}
		if len(linesOf[from]) == 0 || taken[to] || slices.ContainsFunc(linesOf[to], isOperators) {
			continue
		}
		taken[to] = true
		remove = append(append(remove, linesOf[from]...), linesOf[to]...)
		for _, i := range linesOf[from] {
			entries[i] = renamed(file.Entry(i), to)
		}
	}
	slices.Sort(remove)
	var add []agentsmd.Entry
	for _, i := range slices.Sorted(maps.Keys(entries)) {
		add = append(add, entries[i])
	}
	return replaceLines(d, file, remove, add)
}

// renamed changes the name in a line of any form that agentsmd reads.
func renamed(e agentsmd.Entry, to string) agentsmd.Entry {
	const label = "specialists:"
	before, rest, _ := strings.Cut(e.Text, label)
	closer := before[len(before)-len("**"):] + ":"
	_, rest, _ = strings.Cut(rest, closer)
	e.Text = before + label + to + closer + rest
	return e
}

func renameSavedLines(d *plan.Draft, from, to string) error {
	saved, err := savedLines(d, from)
	if len(saved) == 0 {
		return err
	}
	for i := range saved {
		saved[i] = renamed(saved[i], to)
	}
	if err := writeSavedLines(d, to, saved, plan.Main); err != nil {
		return err
	}
	return d.Remove(withheldPath(from), WhyRename, plan.Main)
}
