package guard

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
)

// Allowed lists the rows of the allowed fence. Folder is also set for a name
// that a region lists as a folder.
func (p Policy) Allowed() []schema.Row {
	rows := slices.Clone(p.doc.Rows(schema.Allowed))
	folders := map[string]bool{}
	for _, e := range slices.Concat(p.doc.Listed(schema.OwnedDirs), p.doc.Listed(schema.Buckets)) {
		folders[e.Name] = true
	}
	for i, row := range rows {
		rows[i].Folder = row.Folder || folders[row.Name]
	}
	return rows
}

// Disk resolves absolute paths that need not exist, and remembers what it has seen.
type Disk struct{ disk disk }

// Real is the path with its links resolved, dangling ones too.
func (d *Disk) Real(name string) string { return d.disk.real(name) }

// Follow is Real, and also gives what the path was before each of its links.
func (d *Disk) Follow(name string) (resolved string, before []string) {
	resolved, _ = d.disk.resolve(name, true, func(next string) { before, name = append(before, name), next })
	return resolved, before
}
