package reconcile

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

const whyQuarantine = "quarantine"

// Quarantine moves an account's strays, or those that are named, to .quarantine/RUN/ in the
// account. It copies and deletes nothing, and follows no link. It reports as Root does.
func Quarantine(ctx context.Context, dir string, names []string, opts Options) (Summary, error) {
	targets, err := fleet.Dirs(dir)
	if err != nil {
		return Summary{}, err
	}
	return runQuarantine(ctx, targets, names, opts)
}

// QuarantineAll is Quarantine for the accounts under a root, as one run. A name that
// is a stray in none of them is an error.
func QuarantineAll(ctx context.Context, root string, names []string, opts Options) (Summary, error) {
	targets, err := opts.Targets(root)
	if err != nil {
		return Summary{}, err
	}
	return runQuarantine(ctx, targets, names, opts)
}

func runQuarantine(ctx context.Context, targets fleet.Targets, names []string, opts Options) (Summary, error) {
	names, err := topLevelNames(names)
	if err != nil {
		return Summary{}, err
	}
	if err := checkStraysExist(targets, names); err != nil {
		return Summary{}, err
	}
	run := opts.Fleet("quarantine")
	run.RunID, run.Subject = fleet.NewRunID(), strings.Join(names, " ")
	q := quarantine{folder: path.Join(layout.QuarantineDir, run.RunID), names: names}
	return fleet.Run(ctx, targets, run, fleet.Plain(q.plan), func(result plan.Result, _ struct{}) {
		if opts.Report != nil {
			opts.Report(result)
		}
	})
}

// topLevelNames takes the names as a shell completes them, and returns each once.
func topLevelNames(given []string) (names []string, err error) {
	for _, arg := range given {
		name := path.Clean(arg)
		if name == "." || name == ".." || strings.Contains(name, "/") {
			return nil, &text.Error{
				Code: text.CodeUsage, Cause: fmt.Sprintf("%q is not a top-level name", arg),
				Cure: "give a stray's name as status shows it, without the account's path",
			}
		}
		names = append(names, name)
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// checkStraysExist refuses, before any write, a name that is a stray in no account.
func checkStraysExist(targets fleet.Targets, names []string) error {
	if len(names) == 0 {
		return nil
	}
	missing, seen := slices.Clone(names), map[string]bool{}
	read := 0
	for d := range targets.Drafts() {
		for _, name := range movableStrays(d) {
			seen[name] = true
		}
		if len(d.Errors) == 0 {
			read++
		}
		missing = slices.DeleteFunc(missing, func(name string) bool { return seen[name] })
		if len(missing) == 0 {
			return nil
		}
	}
	if read == 0 {
		return nil // The run says why no account can be read.
	}
	cure := "status lists the strays"
	if near := text.Near(missing[0], slices.Sorted(maps.Keys(seen))); near != "" {
		cure = fmt.Sprintf("did you mean %q?", near)
	}
	return &text.Error{Code: text.CodeUsage, Cause: fmt.Sprintf("there is no stray named %q", missing[0]), Cure: cure}
}

// quarantine plans the moves in one account.
type quarantine struct {
	folder string
	names  []string // sorted; none is all
}

func (q quarantine) plan(d *plan.Draft) {
	strays := slices.DeleteFunc(movableStrays(d), func(name string) bool {
		_, named := slices.BinarySearch(q.names, name)
		return len(q.names) > 0 && !named
	})
	if len(strays) == 0 {
		return
	}
	if err := q.makeFolder(d); err != nil {
		d.Abandon(err)
		return
	}
	moved := 0
	for _, name := range strays {
		err := d.MoveUnread(name, path.Join(q.folder, name), whyQuarantine)
		d.Fail(err)
		if err == nil {
			moved++
		}
	}
	if moved == 0 {
		d.Steps = nil
	}
}

func (q quarantine) makeFolder(d *plan.Draft) error {
	for _, dir := range [...]string{layout.QuarantineDir, q.folder} {
		entry, exists, err := d.Entry(dir)
		if exists && entry.Type == fs.ModeSymlink {
			return &text.Error{
				File: dir, Code: text.CodeLinkRefused, Cause: "it is a link, and strays are moved through none",
				Cure: "remove the link",
			}
		}
		// Other users stay out, also of an account that they may pass through.
		if err := cmp.Or(err, d.Mkdir(dir, 0o750, whyQuarantine)); err != nil {
			return err
		}
	}
	return nil
}

// movableStrays lists the strays, less what runs the account: a fence that lacks one of those is at fault.
func movableStrays(d *plan.Draft) []string {
	doc := readSchema(d)
	if doc == nil {
		return nil
	}
	if err := checkSchema(doc); err != nil {
		d.Fail(err)
		return nil
	}
	denied := doc.Lookup(schema.Denied)
	return slices.DeleteFunc(topLevelOf(doc).strays(d), func(name string) bool {
		return layout.IsProtected(name) || denied(name) || name == "agents" || name == "specialists"
	})
}
