package fleet

import (
	"path/filepath"
	"slices"
)

// Roots lists the directories that hold the targets.
func (t Targets) Roots() []string {
	if t.root != "" {
		return []string{t.root}
	}
	var roots []string
	for _, dir := range t.names {
		roots = append(roots, filepath.Dir(dir))
	}
	slices.Sort(roots)
	return slices.Compact(roots)
}
