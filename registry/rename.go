package registry

import (
	"errors"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// WhyRename is the reason that the steps of a rename give.
const WhyRename = "rename"

// Rename gives a specialist's entry in the store and its routing lines a new
// name, once its files have moved. Each part is done only if it is still to do.
func Rename(d *plan.Draft, from, to string) error {
	store, err := ReadStore(d)
	if err == nil && store.Names.Has(from) {
		if err = store.set(d, to, true, WhyRename); err == nil {
			store, _ = ReadStore(d)
			err = store.set(d, from, false, WhyRename)
		}
	}
	if err != nil {
		return err
	}
	return errors.Join(renameLines(d, from, to), renameSavedLines(d, from, to), renameWording(d, from, to))
}

// renameLines keeps the old lines' wording and places. They displace a line that
// the tool has made for the new name, but give way to one of the operator's.
func renameLines(d *plan.Draft, from, to string) error {
	file, _, err := readRouting(d, "")
	if err != nil {
		return err
	}
	var remove []int
	var add []agentsmd.Entry
	for i, line := range file.Lines {
		switch {
		case line.Name == from:
			remove, add = append(remove, i), append(add, renamed(file.Entry(i), to))
		case line.Name == to && madeByTool(d, to, file.Entry(i).Text):
			remove = append(remove, i)
		case line.Name == to:
			return nil
		}
	}
	if len(add) == 0 {
		return nil
	}
	return replaceLines(d, file, remove, add)
}

func madeByTool(d *plan.Draft, name, line string) bool {
	written, _ := readWordings(d, writtenFile)
	return slices.Contains(written[name], wordingID(name, line)) || generated(d, name, line)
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

func renameWording(d *plan.Draft, from, to string) error {
	written, err := readWordings(d, writtenFile)
	if written[from] == nil {
		return err
	}
	written[to] = written[from]
	delete(written, from)
	return writeWordings(d, writtenFile, written, plan.Late)
}
