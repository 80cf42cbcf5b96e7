package view

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// printFolded prints each change under a line that names its file and its accounts.
func (ui *Console) printFolded(changes []FoldedChange) {
	for _, c := range changes {
		ui.Printf("%s\n", ui.Out.Paint(Strong, text.Printable(c.Path)+" in "+sample(c.Accounts)))
		ui.PrintDiff(strings.Join(c.Blocks, " ...\n"))
		ui.Printf("\n")
	}
}
