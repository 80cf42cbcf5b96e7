package harness

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/state"
)

// formatMark stands in every build's bytes, so that another build can tell which
// state format it writes without running it. Builds that write format 1 have none.
const formatMark = "sitedesk-account writes state format " + string(rune('0'+state.Format)) + ";"

// buildMark is in the build information of every release, and tells one from an operator's own program.
const buildMark = "path\tgithub.com/sitedesk/sitedesk-account/cmd/sitedesk-account\n"

// formatOf is the state format that the program with these bytes writes.
func formatOf(program string) int {
	format := 1
	for after := range strings.SplitSeq(program, strings.TrimRight(formatMark, "0123456789;")) {
		digits, _, _ := strings.Cut(after[:min(len(after), 4)], ";")
		if n, err := strconv.Atoi(digits); err == nil {
			format = max(format, n)
		}
	}
	return format
}

// CopyIsCurrent reports whether a root's copy of the guard writes this state
// format or a later one. Agents change settings through it, and an older one
// refuses an account that has been migrated.
func CopyIsCurrent(root string) bool {
	program, err := readProgram(CopyIn(root))
	return err == nil && formatOf(program) >= state.Format
}

// wasDowngraded reports whether a root that has releases, and so accounts of this
// format, has a copy that cannot write them. An older program's upgrade leaves
// one, though it is refused by every account. Equal sizes spare the usual pass the read.
func (g GuardCopy) wasDowngraded(root string) bool {
	there, err := os.Stat(CopyIn(root))
	source, sourceErr := os.Stat(ownFile(g.Source))
	if err != nil || sourceErr != nil || there.Size() == source.Size() ||
		!exists(filepath.Join(filepath.Dir(CopyIn(root)), "releases")) {
		return false
	}
	program, _ := readProgram(CopyIn(root))
	return strings.Contains(program, buildMark) && formatOf(program) < state.Format
}

// ReplaceOutdatedCopy returns a function for fleet.Options.BeforeMigration. Once
// for each root, it replaces a copy that is there and is not current. One account
// is told of that, and each of a failure.
func ReplaceOutdatedCopy(source string) func(accountDir string) (note string) {
	var roots sync.Map
	return func(accountDir string) (note string) {
		root := filepath.Dir(accountDir)
		replace, _ := roots.LoadOrStore(root, sync.OnceValue(func() (err error) {
			if exists(CopyIn(root)) && !CopyIsCurrent(root) {
				note = "the guard's copy in the root wrote an older state format, and was replaced"
				_, err = GuardCopy{Source: source}.Write(context.Background(), CopyIn(root), false)
			}
			return err
		}))
		if err := replace.(func() error)(); err != nil {
			return "agents cannot change settings until hooks install replaces the older guard in the root: " + err.Error()
		}
		return note
	}
}
