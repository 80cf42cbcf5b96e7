// Package shellhook answers what package filehook could not, as soon as the
// shell parser is ready. Only the command may import it.
package shellhook

import (
	"os"

	"github.com/sitedesk/sitedesk-account/internal/guard/shell"
	"github.com/sitedesk/sitedesk-account/internal/startup/filehook"
)

func init() {
	if q := filehook.Unanswered; q != nil {
		os.Exit(q.Answer(shell.Analyse))
	}
}
