package specialists

import "github.com/sitedesk/sitedesk-account/internal/plan"

// Survey reads the roster and the names in the routing lines, in file order,
// and reports every finding about them. It plans nothing.
func Survey(d *plan.Draft) (r Roster, routed []string) {
	r, err := Read(d)
	if err != nil {
		d.Fail(err)
		return r, nil
	}
	r.noteParity(d)
	for _, fault := range r.faults {
		d.Fail(fault)
	}
	for _, name := range r.Live {
		_, err := describe(d, name)
		d.Fail(err)
	}
	file, _, err := readRouting(d, "")
	if err != nil {
		d.Fail(err)
		return r, nil
	}
	noteInexact(d, file)
	for _, line := range file.Lines {
		routed = append(routed, line.Name)
	}
	return r, routed
}

// Present reports whether a directory has anything of a roster.
func Present(d *plan.Draft) bool {
	for _, path := range [...]string{RoutingFile, topDir, StoreFile} {
		if _, exists, _ := d.Type(path); exists {
			return true
		}
	}
	return false
}
