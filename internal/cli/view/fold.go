package view

import (
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/diff"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// FoldedChange is a change that some accounts of a preview have in common.
type FoldedChange struct {
	Path     string      `json:"path"`
	Accounts plan.Sample `json:"accounts"`
	Blocks   []string    `json:"blocks"` // runs of changed lines, each line with its + or -
}

// Fold gathers the diffs of a preview, and keeps each distinct change once.
type Fold struct {
	byBlock map[diff.Block]*foldedBlock
	blocks  []*foldedBlock // as first seen
}

type foldedBlock struct {
	diff.Block
	accounts plan.Sample
	members  [sha256.Size]byte // a digest of all their names
	last     string
}

// Add takes one account's diff.
func (f *Fold) Add(r plan.Result) {
	if f.byBlock == nil {
		f.byBlock = map[diff.Block]*foldedBlock{}
	}
	for _, block := range diff.Blocks(r.Diff) {
		b := f.byBlock[block]
		if b == nil {
			block.Path = strings.Clone(block.Path) // or it would hold the whole diff
			b = &foldedBlock{Block: block}
			f.byBlock[block], f.blocks = b, append(f.blocks, b)
		}
		if b.last != r.Dir {
			b.last, b.members = r.Dir, sha256.Sum256(append(b.members[:], r.Dir...))
			b.accounts.AddIf(true, r.Account)
		}
	}
}

// Changes lists the commonest first. The blocks of a file that the same accounts have are one change.
func (f *Fold) Changes() []FoldedChange {
	type key struct {
		path    string
		members [sha256.Size]byte
	}
	changes, index := []FoldedChange{}, map[key]int{}
	for _, b := range f.blocks {
		i, known := index[key{b.Path, b.members}]
		if !known {
			i = len(changes)
			index[key{b.Path, b.members}] = i
			changes = append(changes, FoldedChange{Path: b.Path, Accounts: b.accounts})
		}
		changes[i].Blocks = append(changes[i].Blocks, b.Lines)
	}
	slices.SortStableFunc(changes, func(a, b FoldedChange) int {
		return cmp.Or(b.Accounts.Count-a.Accounts.Count, strings.Compare(a.Path, b.Path))
	})
	return changes
}

// printFolded prints each change under a line that names its file and its accounts.
func (ui *Console) printFolded(changes []FoldedChange) {
	for _, c := range changes {
		ui.Printf("%s\n", ui.Out.Paint(Strong, text.Printable(c.Path)+" in "+sample(c.Accounts)))
		ui.PrintDiff(strings.Join(c.Blocks, " ...\n"))
		ui.Printf("\n")
	}
}
