package release

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/placeholder"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// profileUnfinished takes the place of a profile's digest while some file lacks that profile.
const profileUnfinished = "unfinished"

// askedProfile is what account.json says, with a digest of what it was read from.
type askedProfile struct {
	templates.Profile
	digest string
}

// readAsked reports false if account.json is missing or unsound, which reconcile reports.
func readAsked(d *plan.Draft) (asked askedProfile, ok bool) {
	file, ok := readAccountFile(d)
	if !ok {
		return asked, false
	}
	asked.Profile = templates.Profile{Account: d.Name(), Role: layout.RoleClient, Tier: file.Tier, Values: file.ValueMap()}
	if file.Role == layout.RoleHouse {
		asked.Role = layout.RoleHouse
	}
	asked.digest = digestOf(d, file)
	return asked, true
}

func readAccountFile(d *plan.Draft) (layout.Profile, bool) {
	file, err := d.Profile()
	return file, err == nil && !file.IsEmpty()
}

func digestOf(d *plan.Draft, file layout.Profile) string {
	return state.TextID(strings.Join([]string{d.Name(), file.Role, file.Tier, file.Values.Raw}, "\x00"))
}

// ProfileChanged reports whether account.json has changed, in what the files depend on, since they were rendered.
func (r *Record) ProfileChanged(d *plan.Draft) bool {
	if r.ProfileDigest == "" {
		return false
	}
	file, ok := readAccountFile(d)
	return ok && digestOf(d, file) != r.ProfileDigest
}

// profileFor returns the account's profile as a platform takes it. The recorded
// one stands in for an account.json that cannot be read.
func (r *Record) profileFor(d *plan.Draft, p *templates.Platform) askedProfile {
	if !p.DependsOnProfile() {
		return askedProfile{}
	}
	asked, ok := readAsked(d)
	if !ok {
		asked = askedProfile{r.Profile, profileUnfinished}
		asked.Account, asked.Role = d.Name(), cmp.Or(asked.Role, layout.RoleClient)
	}
	asked.Limits = r.Profile.Limits
	asked.Profile = p.Resolve(asked.Profile)
	return asked
}

// Render renders a platform for the account as account.json now describes it, and records that profile.
// With lastValues, as for a rollback, a value that is missing or refused is the last one recorded.
func (r *RecordDraft) Render(p *templates.Platform, lastValues bool) (map[string]templates.Entry, error) {
	asked := r.profileFor(r.d, p)

	// The record keeps the values of earlier releases too, for a rollback.
	kept := map[string]string{}
	maps.Copy(kept, r.Profile.Values)
	for name, value := range asked.Values {
		if placeholder.CheckValue(value) == nil {
			kept[name] = value
		}
	}
	if lastValues {
		asked.Values = kept
	}
	entries, err := p.Render(asked.Profile)
	if err != nil {
		return nil, err
	}
	r.Profile, r.ProfileDigest = asked.Profile, asked.digest
	r.Profile.Values = nil
	if len(kept) > 0 {
		r.Profile.Values = kept
	}
	return entries, nil
}

// MarkProfileUnfinished has the next reconcile render the account's files again.
func (r *Record) MarkProfileUnfinished() { r.ProfileDigest = profileUnfinished }

// Wanted returns one file of a platform as the account would have it, outside an upgrade.
// Its Kind is nil if the platform has no such file.
func (r *Record) Wanted(d *plan.Draft, p *templates.Platform, key string) templates.Entry {
	return r.wanted(d, p)(key)
}

func (r *Record) wanted(d *plan.Draft, p *templates.Platform) func(key string) templates.Entry {
	profile := r.Profile
	if r.Release != p.ID() {
		profile = r.profileFor(d, p).Profile
	}
	entries, err := p.Render(profile)
	return func(key string) templates.Entry {
		if err != nil {
			return templates.Entry{Kind: templates.KindOf(key), Err: err}
		}
		return entries[key]
	}
}

// Withheld lists the specialists that the account's tier takes away.
func (r *Record) Withheld() specialist.Names { return r.Profile.Limits.Withheld() }

// ReportTier reports a tier that the account's own release lacks.
func (r *Resolver) ReportTier(d *plan.Draft) {
	record, _ := r.Cache.Record(d) // A record that cannot be read is empty, and has a finding of its own.
	tier, limits := record.Profile.Tier, record.Profile.Limits
	if record.ProfileDigest == "" || tier == "" || limits != nil && limits.Name == tier && !limits.Dropped {
		return
	}
	own, err := r.Load(r.Root(d.Root()), record.Release)
	if err != nil {
		return
	}
	fault, unknown := errors.AsType[*text.Error](own.CheckTier(tier))
	if !unknown {
		return
	}
	has := "no limits"
	if limits != nil {
		has = fmt.Sprintf("the limits of %q", limits.Name)
	}
	message := fmt.Sprintf("%s, so the account has %s; give it another with profile set: %s", fault.Cause, has, fault.Cure)
	d.Report(plan.TierUnknown, layout.AccountFile, 0, message)
}

// ReportProfileChanged is for a run that only reads.
func (r *Resolver) ReportProfileChanged(d *plan.Draft) {
	record, _ := r.Cache.Record(d)
	if record.ProfileChanged(d) {
		d.Report(plan.ProfileChanged, layout.AccountFile, 0, "some files do not yet follow its tier and values; run reconcile")
	}
}

// Tier returns the tier that an account names, or for none the default one of its own release.
func (r *Resolver) Tier(d *plan.Draft, named string) string {
	record, _ := r.Cache.Record(d) // Whoever loads the release reports what is wrong here.
	if named != "" || record.ProfileDigest == "" {
		return named
	}
	own, err := r.Load(r.Root(d.Root()), record.Release)
	if err != nil {
		return record.Profile.Tier
	}
	return own.Resolve(templates.Profile{}).Tier
}
