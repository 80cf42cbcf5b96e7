package plan

import "github.com/sitedesk/sitedesk-account/internal/layout"

// parsed is what a parser made of a file's bytes.
type parsed[T any] struct {
	value T
	err   error
}

// Parse reads a file and parses it, once for each content that it has in the draft. A file that
// cannot be read gives the zero value and that error. All callers for one file must pass the same
// pure function, and none may change the value. file is nil if it is absent.
func Parse[T any](d *Draft, name string, parse func(file *File) (T, error)) (T, error) {
	if known, ok := d.files[name].parsed.(*parsed[T]); ok {
		return known.value, known.err
	}
	var p parsed[T]
	file, err := d.File(name)
	if err != nil {
		return p.value, err
	}
	p.value, p.err = parse(file)
	v := d.files[name]
	v.parsed = &p
	d.files[name] = v
	return p.value, p.err
}

// Profile is account.json. An absent file gives an empty one.
func (d *Draft) Profile() (layout.Profile, error) {
	return Parse(d, layout.AccountFile, func(file *File) (layout.Profile, error) {
		if file == nil {
			return layout.Profile{}, nil
		}
		return layout.ParseProfile(file.Data)
	})
}
