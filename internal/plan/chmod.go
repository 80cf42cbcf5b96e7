package plan

import (
	"io/fs"
	"slices"
)

// Chmod plans the permission bits of a file or directory without reading it.
// "." is the account. It passes over what is absent, a link or a special file.
func (d *Draft) Chmod(name string, mode fs.FileMode, why string) error {
	// What the plan makes or rewrites anyway gets the mode in that step.
	for i, step := range slices.Backward(d.Steps) {
		if step.Path != name || step.After == nil || step.Op == Move {
			continue
		}
		d.Steps[i].After = &File{step.After.Data, mode}
		if v := d.files[name]; v.planned {
			v.Mode, v.parsed = mode, nil
			d.files[name] = v
		}
		return nil
	}
	now, err := d.src.Lstat(name)
	if err != nil || !now.IsDir() && !now.IsRegular() || now.Perm() == mode {
		return nil
	}
	if err := d.src.Writable(name); err != nil {
		return err
	}
	d.add(Step{Change: Change{Path: name, Op: Chmod}, Before: &File{Mode: now.Perm()}, After: &File{Mode: mode}, Phase: Late}, why)
	return nil
}
