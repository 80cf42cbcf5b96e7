package registry

import (
	"cmp"
	"slices"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/memo"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/templates"
)

// WhyRouting is the reason that the steps on routing lines give.
const WhyRouting = "routing"

// Routing says how to reconcile the routing lines.
type Routing struct {
	Template templates.Entry  // what a missing AGENTS.md starts as
	Pruned   specialist.Names // these lose their lines as a disabled specialist does
	Withheld specialist.Names // the account's tier takes these away, so they get no line
	fresh    string           // the name that this very run puts in the store
}

// RoutingFor is the Routing of an account with this record, whose missing files come from a platform.
func RoutingFor(d *plan.Draft, record *release.Record, from *templates.Platform) Routing {
	routing := Routing{Withheld: record.Withheld()}
	if _, exists, _ := d.Read(specialist.RoutingFile); !exists {
		routing.Template = record.Wanted(d, from, specialist.RoutingFile)
	}
	return routing
}

// Plan reconciles the lines and reports the specialists' findings. It sets
// d.Routing unless the file had to be left alone. It returns its errors, since
// they do not fail a disable or an enable.
func (o Routing) Plan(d *plan.Draft) []error {
	r, err := Read(d)
	if err != nil {
		return []error{err}
	}
	r.noteParity(d)
	if err := o.plan(d, &r); err != nil {
		return append(r.faults, err)
	}
	return r.faults
}

func readRouting(d *plan.Draft, template string) (file *agentsmd.File, exists bool, err error) {
	raw, exists, err := d.Read(specialist.RoutingFile)
	if err != nil {
		return nil, exists, err
	}
	if !exists {
		raw = template
	}
	parsed := routingFiles.Get(raw, 3*len(raw), func() (p parsedRouting) {
		p.file, p.err = agentsmd.Parse(raw)
		return p
	})
	return parsed.file, exists, text.InFile(specialist.RoutingFile, parsed.err)
}

type parsedRouting struct {
	file *agentsmd.File
	err  error
}

// routingFiles holds the latest ones parsed: several planners of one account need the same.
var routingFiles = memo.New[string, parsedRouting](256 << 10)

func (o Routing) plan(d *plan.Draft, r *Roster) error {
	file, exists, err := readRouting(d, o.Template.Data)
	if err != nil {
		return err
	}
	if !exists && o.Template.Err != nil {
		return o.Template.Err
	}
	counts := plan.Routing{Withheld: r.Store.Names, StoreUnreadable: r.Store.Fault != nil}
	if counts.Withheld == nil {
		counts.Withheld = []string{}
	}
	var remove []int
	routed := make([]bool, len(r.Live))
	for i, line := range file.Lines {
		name := line.Name
		if r.Store.Names.Has(name) || o.Pruned.Has(name) || o.Withheld.Has(name) {
			remove = append(remove, i)
		} else if at, live := slices.BinarySearch(r.Live, name); live {
			routed[at] = true
		}
	}
	add := additions{written: map[string][]string{}}
	for i, name := range r.Live {
		if routed[i] {
			counts.Existing++
		} else if !r.Store.Names.Has(name) && !o.Withheld.Has(name) {
			if err := add.linesFor(d, name); err != nil {
				r.faults = append(r.faults, err)
			}
		}
	}
	counts.Appended = len(add.returning) + len(add.written)
	changes := !exists || len(remove) > 0 || len(add.entries) > 0
	if changes {
		if err := o.write(d, remove, add); err != nil {
			return err
		}
		if err := recordWritten(d, add.written); err != nil {
			r.faults = append(r.faults, err)
		}
		if file, _, err = readRouting(d, ""); err != nil {
			return err
		}
	}
	counts.Specialists, counts.Kept = counts.Appended+counts.Existing, len(file.Lines)
	noteInexact(d, file)
	d.Routing = &counts
	return nil
}

// routedNames lists the name in each routing line.
func routedNames(file *agentsmd.File) (names []string) {
	for _, line := range file.Lines {
		names = append(names, line.Name)
	}
	return names
}

// additions are the routing lines that a run puts in.
type additions struct {
	entries   []agentsmd.Entry
	returning []string            // the names whose saved lines come back
	written   map[string][]string // the wording of each new line
}

// linesFor gives a live specialist its saved lines, or else a new one.
func (a *additions) linesFor(d *plan.Draft, name string) error {
	raw, err := inspect(d, name)
	if err != nil || specialist.IsDocument(name, raw) {
		return err
	}
	saved, err := savedLines(d, name)
	if len(saved) > 0 {
		a.entries, a.returning = append(a.entries, saved...), append(a.returning, name)
	}
	if len(saved) > 0 || err != nil {
		return err
	}
	// A line without its record would pass for the operator's.
	if err := d.Writable(writtenFile); err != nil {
		return err
	}
	line := lineFor(name, raw)
	a.entries, a.written[name] = append(a.entries, line), []string{wordingID(name, line.Text)}
	return nil
}

// write plans the edit, between saving what it takes out and forgetting what
// it puts back.
func (o Routing) write(d *plan.Draft, remove []int, add additions) error {
	file, _, err := readRouting(d, o.Template.Data)
	if err = cmp.Or(err, d.Writable(specialist.RoutingFile)); err != nil {
		return err
	}
	if err := saveLines(d, file, remove, o.fresh); err != nil {
		return err
	}
	if err := d.Write(plan.Put{Path: specialist.RoutingFile, Data: file.Edit(remove, add.entries), Why: WhyRouting}); err != nil {
		return err
	}
	for _, name := range add.returning {
		if err := forgetLines(d, name); err != nil {
			return err
		}
	}
	return nil
}

func noteInexact(d *plan.Draft, file *agentsmd.File) {
	if i := slices.IndexFunc(file.Lines, func(l agentsmd.Line) bool { return !l.Exact }); i >= 0 {
		d.Report(plan.LegacyUnreadable, specialist.RoutingFile, file.Lines[i].Number,
			"the older scripts would miss this routing line; write it as - **specialists:NAME**: in UTF-8 with no mark before it")
	}
}
