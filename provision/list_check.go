package provision

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/customers"
	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/templates"
)

// listCheck holds a list against its root and the releases there. It writes nothing.
type listCheck struct {
	provision *run
	root      string
	list      *customers.List
	present   map[string]presentAccount // the root's accounts, by name
	lowerCase map[string]string         // their names, by the same in lower case
	owners    map[string]ownerLookup    // by USER[:GROUP]

	listed        map[string]*listedAccount
	dirs, newDirs []string
}

// presentAccount is what the check needs to know of an account that is there.
type presentAccount struct {
	isNew  bool                // only its account.json is there so far
	heldTo *templates.Platform // the release of its rows, if that is known
	own    *templates.Platform // that of its text, likewise
	tier   string
}

type ownerLookup struct {
	owner account.Owner
	err   error
}

func (r *run) newListCheck(root string) (*listCheck, error) {
	abs, err := filepath.Abs(root)
	if root == "" || err != nil {
		const cause = "the root's path is empty; name the directory that holds the accounts"
		return nil, cmp.Or(err, text.WithCode(text.CodeUsage, errors.New(cause)))
	}
	if exists(filepath.Join(abs, layout.AccountFile)) {
		return nil, &text.Error{File: abs, Cause: "it is an account", Cure: "name the directory above it", Code: text.CodeUsage}
	}
	c := &listCheck{provision: r, root: abs, owners: map[string]ownerLookup{}, listed: map[string]*listedAccount{}}
	if r.Owner != "" {
		if err := c.lookUp(r.Owner).err; err != nil {
			return nil, badOwnerFlag(err)
		}
	}
	return c, nil
}

// run returns every fault of the list, or else why no account can be created in the root.
func (c *listCheck) run(ctx context.Context) error {
	if err := c.readRoot(ctx); err != nil {
		return err
	}
	r := c.provision
	forNew, refusal := r.releases.Root(c.root).ForNewAccount(r.Platform)
	if refusal == nil {
		refusal = r.checkExpected(forNew)
	}
	for _, customer := range c.list.Customers {
		dir := filepath.Join(c.root, customer.Account)
		present, isThere := c.present[customer.Account]
		listed := &listedAccount{
			profile:   Profile{Role: Role(customer.Role), Tier: customer.Tier, Plugins: customer.Plugins, Values: customer.Values},
			ownerSpec: customer.Owner,
		}
		if !isThere {
			c.checkFreeName(customer, dir)
			listed.ownerSpec = cmp.Or(customer.Owner, r.Owner)
		}
		if !isThere || present.isNew {
			present.heldTo, present.own = forNew, forNew
			c.newDirs = append(c.newDirs, dir)
			c.checkRender(customer, forNew)
		}
		c.checkTier(customer, present)
		c.checkPlugins(customer, present.heldTo)
		if err := listed.profile.checkValues(); err != nil {
			c.list.Fault(customer.Place, err.Error(), "")
		}
		listed.owner = c.checkOwner(customer, listed.ownerSpec, dir)
		c.listed[customer.Account] = listed
		c.dirs = append(c.dirs, dir)
	}
	if err := c.list.Err(); err != nil || len(c.newDirs) == 0 {
		return err
	}
	return refusal
}

// readRoot learns which accounts there are. The root need not exist yet.
func (c *listCheck) readRoot(ctx context.Context) error {
	c.present, c.lowerCase = map[string]presentAccount{}, map[string]string{}
	targets, err := fleet.Root(c.root, fleet.Selector{})
	if err == nil {
		releases := c.provision.releases
		read := func(d *plan.Draft) presentAccount {
			record, _ := releases.Cache.Record(d) // The run reports a record that cannot be read.
			own, _ := ownRelease(d, releases)
			tier := strings.Clone(readProfile(d).Tier) // not all of account.json
			return presentAccount{isNew: isNewAccount(d, record), heldTo: releases.HeldTo(d), own: own, tier: tier}
		}
		_, err = fleet.Run(ctx, targets, fleet.Options{Write: fleet.ReadOnly}, read, func(r plan.Result, a presentAccount) {
			if r.Outcome != plan.Skipped { // That is a second name of an account.
				c.present[r.Account], c.lowerCase[strings.ToLower(r.Account)] = a, r.Account
			}
		})
	}
	if text.CodeOf(err) == text.CodeNoAccounts {
		return nil
	}
	return err
}

func (c *listCheck) unlisted() []string {
	names := slices.Sorted(maps.Keys(c.present))
	return slices.DeleteFunc(names, func(name string) bool { return c.listed[name] != nil })
}

// inUse returns the platform if a listed account is on it, and else nil.
func (c *listCheck) inUse(p *templates.Platform) *templates.Platform {
	for name := range c.listed {
		if c.present[name].heldTo == p {
			return p
		}
	}
	return nil
}

// checkFreeName is for a row that would create an account.
func (c *listCheck) checkFreeName(customer customers.Customer, dir string) {
	if twin := c.lowerCase[strings.ToLower(customer.Account)]; twin != "" {
		cause := fmt.Sprintf("%q differs only in case from the account %q", customer.Account, twin)
		c.list.Fault(customer.Place, cause, "write it as that is named")
		return
	}
	info, err := os.Lstat(dir)
	if err != nil || info.IsDir() {
		return
	}
	if info.Mode().Type() == fs.ModeSymlink {
		cause := fmt.Sprintf("%q is a link that is a second name of an account, or leads to none", customer.Account)
		c.list.Fault(customer.Place, cause, "give the account's own name")
		return
	}
	c.list.Fault(customer.Place, fmt.Sprintf("the root has a file named %q", customer.Account), "move that away")
}

// checkRender reports what keeps a release from making a new account's files.
func (c *listCheck) checkRender(customer customers.Customer, release *templates.Platform) {
	if release == nil {
		return
	}
	role := cmp.Or(customer.Role, layout.RoleClient)
	profile := templates.Profile{Account: customer.Account, Role: role, Tier: customer.Tier, Values: customer.Values}
	entries, err := release.Render(profile)
	if err != nil {
		c.list.Fault(customer.Place, err.Error(), "")
	}
	var causes []string
	for _, entry := range entries {
		if fault, ok := errors.AsType[*text.Error](entry.Err); ok && fault.Code == text.CodeMissingValue {
			causes = append(causes, fault.Cause)
		} else if entry.Err != nil && (Profile{Values: customer.Values}).checkValues() == nil {
			c.list.Fault(customer.Place, entry.Err.Error(), "")
		}
	}
	slices.Sort(causes)
	for _, cause := range slices.Compact(causes) {
		c.list.Fault(customer.Place, cause, "fill its cell, in a column of that name")
	}
}

// checkTier lets an account keep a tier that its release lacks.
func (c *listCheck) checkTier(customer customers.Customer, present presentAccount) {
	if present.own == nil || customer.Tier == present.tier {
		return
	}
	if fault, unknown := errors.AsType[*text.Error](present.own.CheckTier(customer.Tier)); unknown {
		c.list.Fault(customer.Place, fault.Cause, fault.Cure)
	}
}

// neededValues names the values of the platform and of the root's releases, any of which a listed account may be on.
func (c *listCheck) neededValues() (names []string) {
	root := c.provision.releases.Root(c.root)
	platforms := []*templates.Platform{c.provision.merging.Platform}
	stored, _ := root.List() // An account whose release is lost reports that.
	for _, release := range stored {
		if p, err := root.Load(release.ID); err == nil {
			platforms = append(platforms, p)
		}
	}
	for _, p := range platforms {
		for _, value := range p.NeededValues() {
			names = append(names, value.Name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// checkPlugins judges by the release that the account has, or will have. Without one it cannot.
func (c *listCheck) checkPlugins(customer customers.Customer, release *templates.Platform) {
	if release == nil || len(customer.Plugins) == 0 {
		return
	}
	var known []string
	for _, plugin := range release.Plugins() {
		known = append(known, plugin.Name)
	}
	for _, name := range customer.Plugins {
		if slices.Contains(known, name) {
			continue
		}
		cure := "it has no plugins"
		if len(known) > 0 {
			cure = fmt.Sprintf("the nearest name is %q", text.Nearest(name, known))
		}
		c.list.Fault(customer.Place, fmt.Sprintf("the account's release %s has no plugin %q", release.ID(), name), cure)
	}
}

func (c *listCheck) checkOwner(customer customers.Customer, spec, dir string) *account.Owner {
	if spec == "" {
		return nil
	}
	found := c.lookUp(spec)
	if found.err != nil {
		c.list.Fault(customer.Place, text.Printable(found.err.Error()), cureOwner)
		return nil
	}
	if err := checkOwner(found.owner, spec, dir); err != nil {
		c.list.Fault(customer.Place, err.Error(), "")
	}
	return &found.owner
}

func (c *listCheck) lookUp(spec string) ownerLookup {
	found, known := c.owners[spec]
	if !known {
		found.owner, found.err = lookupOwner(spec)
		c.owners[spec] = found
	}
	return found
}
