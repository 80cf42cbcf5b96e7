package provision

import (
	"context"
	"io"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/customers"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/reconcile"
)

// ListSummary is what FromList came to.
type ListSummary struct {
	reconcile.Summary
	Created       int      `json:"created"`       // of the accounts that changed
	Unlisted      []string `json:"unlisted"`      // the root's accounts that the list lacks; they stay as they are
	UnusedColumns []string `json:"unusedColumns"` // the headings that nothing reads
}

// FromList reads a list of customers, as CSV or a JSON array, which errors call name. It creates
// the accounts that the root lacks as Account would, and sets the profile of the others, as one
// run. It moves no account to another release, and removes none. Owner is for new accounts
// whose row names none.
//
// If the list has faults, the error has each with its row, and nothing is written.
// Otherwise it reports as reconcile.Root does.
func FromList(ctx context.Context, root, name string, list io.Reader, opts Options) (ListSummary, error) {
	summary := ListSummary{Unlisted: []string{}, UnusedColumns: []string{}}
	r, err := opts.newRun("provision", &Profile{})
	if err != nil {
		return summary, err
	}
	c, err := r.newListCheck(root)
	if err != nil {
		return summary, err
	}
	c.list, err = customers.Read(name, list, c.neededValues())
	if err != nil {
		return summary, err
	}
	summary.UnusedColumns = append(summary.UnusedColumns, c.list.Unused...)
	if err := c.run(ctx); err != nil {
		return summary, err
	}
	summary.Run, summary.Unlisted = r.fleet.RunID, append(summary.Unlisted, c.unlisted()...)
	if len(c.list.Customers) == 0 {
		return summary, nil
	}

	r.listed = c.listed
	r.fleet.OwnerOf = func(dir string) *account.Owner { return c.listed[filepath.Base(dir)].owner }
	all, err := fleet.Dirs(c.dirs...)
	if err != nil {
		return summary, err
	}
	first := func() planned {
		if len(c.newDirs) > 0 {
			return r.firstToMerge(ctx, all.Subset(c.newDirs))
		}
		return planned{platform: c.inUse(r.merging.Platform)} // An earlier run may have failed to store it.
	}
	summary.Summary, err = r.provision(ctx, all, first, func(result plan.Result) {
		if result.Created {
			summary.Created++
		}
	})
	return summary, err
}

// listedAccount is what a list asks for in one account.
type listedAccount struct {
	profile   Profile
	ownerSpec string
	owner     *account.Owner // nil chooses
}

// forAccount returns the run as it is for one account. In a list, each has a profile and an owner of its own.
func (r *run) forAccount(name string) *run {
	if r.listed == nil {
		return r
	}
	one := *r
	one.profile, one.Owner = &r.listed[name].profile, r.listed[name].ownerSpec
	return &one
}
