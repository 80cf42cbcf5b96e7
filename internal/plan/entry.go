package plan

import (
	"io/fs"

	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Entry is a name in a directory. Type is 0 for a regular file, and a link is
// not followed.
type Entry struct {
	Name string
	Type fs.FileMode
}

func (e Entry) isTemp() bool { return e.Name[0] == '.' && layout.IsTemp(e.Name) }
