package privacy

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// standing is an account's claim and its entry, while a planner changes them.
type standing struct {
	at                access.Location
	claimed, recorded access.Entry
	stored            access.Entry // the entry as it is on disk
	storedClaim       access.Entry // the claim likewise
	hasRecord         bool
	hasClaim          bool // the claim's file can be read
}

// read takes a claim whose file is lost or damaged from the record, which is the operator's word.
func read(d *plan.Draft) (s standing, err error) {
	s.at = access.Locate(d.Dir())
	s.stored, s.hasRecord, err = s.at.ReadEntry()
	s.recorded, s.claimed = s.stored, s.stored
	if raw, exists, _ := d.Read(access.ClaimFile); exists {
		claim, claimErr := access.ParseEntry(access.ClaimFile, raw)
		if text.CodeOf(claimErr) == text.CodeNewerFormat {
			err = claimErr
		}
		if claimErr == nil {
			s.claimed, s.storedClaim, s.hasClaim = claim, claim, true
		}
	}
	profile, _ := d.Profile() // The planner of the regions reports one that cannot be read.
	s.claimed.House = profile.Role == layout.RoleHouse
	if !s.hasRecord {
		s.recorded = s.claimed
	}
	return s, err
}

func (s standing) holds() access.Entry { return s.claimed.Within(s.recorded) }

// dropUnclaimed takes from the record what the account has given up. An
// account.json that is missing or damaged gives up nothing, since it may be mended.
func (s *standing) dropUnclaimed(d *plan.Draft) {
	s.recorded.NoSandbox = s.recorded.NoSandbox && s.claimed.NoSandbox
	s.recorded.NoIsolation = s.recorded.NoIsolation && s.claimed.NoIsolation
	if !s.recorded.House || s.claimed.House {
		return
	}
	profile, err := d.Profile()
	s.recorded.House = err != nil || profile.IsEmpty()
}

// write plans the claim and the entry. An entry that this user cannot write is
// left to one who can, unless the operator's request depends on it.
func (s *standing) write(d *plan.Draft, required bool) error {
	if err := s.writeClaim(d); err != nil {
		return err
	}
	return s.writeEntry(d, required)
}

func (s *standing) writeClaim(d *plan.Draft) error {
	claim := s.claimed
	claim.House = false
	if claim == (access.Entry{}) {
		return d.Remove(access.ClaimFile, why, plan.Late)
	}
	if s.hasClaim && claim == s.storedClaim {
		return nil
	}
	return d.Write(plan.Put{Path: access.ClaimFile, Data: claim.Encode(), Why: why, Phase: plan.Early})
}

func (s *standing) writeEntry(d *plan.Draft, required bool) error {
	// A run that finds an older root in order writes nothing, and so makes no record.
	if !s.hasRecord && len(d.Steps) == 0 && !s.claimed.Private || s.recorded == s.stored && !s.at.LacksBackLink() {
		return nil
	}
	if s.at.Writable() {
		d.Access = &access.Change{Before: s.stored, After: s.recorded}
		return nil
	}
	if !s.hasRecord {
		return nil
	}
	wanted := s.holds()
	s.recorded = s.stored
	if !required || s.holds() == wanted {
		return nil
	}
	return &text.Error{
		File: s.at.EntryDir(), Cause: "what loosens an account is recorded here, and this user cannot write it",
		Cure: "run as root or as the owner of the root", Code: text.CodePermission,
	}
}

func (s standing) reportUngranted(d *plan.Draft) {
	flags := access.Access{Entry: s.holds(), Claimed: s.claimed}.Ungranted()
	if len(flags) == 0 {
		return
	}
	file, effect := access.ClaimFile, "that does not hold"
	if s.claimed.House && !s.recorded.House {
		file, effect = layout.AccountFile, "it is treated as a client"
	}
	opposite := strings.NewReplacer("--no-", "--", "house", "client")
	claimed := strings.Join(flags, " ")
	d.Report(plan.UnrecordedClaim, file, 0, "it claims "+claimed+", which the root has not recorded for this name, so "+
		effect+"; if the claim is yours, as after a rename, run provision on it with "+claimed+
		", and otherwise with "+opposite.Replace(claimed))
}

// FollowUndo carries to the record what an undo, which has been planned, does to
// the claim. It grants nothing, since what runs in an account can write its history.
func FollowUndo(d *plan.Draft, undone []plan.Step) {
	changed := func(name string) bool {
		return slices.ContainsFunc(d.Steps, func(s plan.Step) bool { return s.Path == name })
	}
	if len(d.Errors) > 0 || !changed(access.ClaimFile) && !changed(layout.AccountFile) {
		return
	}
	s, err := read(d)
	if err != nil {
		d.Abandon(err)
		return
	}
	if changed(access.ClaimFile) {
		if !s.hasClaim {
			s.claimed = access.Entry{House: s.claimed.House}
		}
		d.Abandon(s.followSuspension(d, undone))
		if !s.recorded.Private || s.recorded.Upgrade.Done {
			s.recorded.Private, s.recorded.Upgrade = s.claimed.Private, s.claimed.Upgrade
		}
	}
	s.dropUnclaimed(d)
	d.Abandon(s.writeEntry(d, true))
	s.reportUngranted(d)
}

// Read returns what holds for the account of a draft.
func Read(d *plan.Draft) (access.Entry, error) {
	s, err := read(d)
	return s.holds(), err
}

// Inspect reports what keeps an account from being private, and returns what holds. It plans nothing.
func Inspect(d *plan.Draft) access.Entry {
	s, err := read(d)
	d.Fail(err)
	s.reportUngranted(d)
	holds := s.holds()
	if secretsAreOpen(d) && !reportLinkedSecrets(d) {
		d.Report(plan.OpenToOthers, layout.SecretsDir, 0, "other users can open it; run reconcile")
	}
	switch {
	case err != nil:
	case !holds.Private:
		d.Report(plan.NotPrivate, ".", 0, "it is not private yet: other customers' agents may reach it, and its agents them; "+
			"run upgrade, and then start its agents through run")
	default:
		for _, open := range openToOthers(d, false) {
			d.Report(plan.OpenToOthers, open.name, 0, "other users can open it; run reconcile")
		}
	}
	return holds
}
