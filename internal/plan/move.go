package plan

import "errors"

var errUnread = errors.New("it is moved without being read")

// MoveUnread is Move for what is none of this tool's business, and may be of any size.
// It is not read, and so the history holds no copy of it.
func (d *Draft) MoveUnread(from, to, why string) error {
	if !d.files[from].planned {
		d.files[from] = view{exists: true, err: errUnread}
	}
	return d.Move(from, to, why)
}
