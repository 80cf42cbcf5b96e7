package registry

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fleet"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/templates"
)

// SwitchAll disables or enables a specialist in each account of a root that has
// it, or for a disable may get it, and skips the others. If none has it, the name is an error.
func SwitchAll(
	ctx context.Context,
	w fleet.Walk,
	write fleet.Write,
	from *templates.Platform,
	s Request,
	report func(plan.Result),
) (plan.Summary, error) {
	s.Name = strings.TrimSuffix(s.Name, ".md")
	if err := specialist.CheckName(s.Name); err != nil {
		return plan.Summary{}, text.WithCode(text.CodeUnknownSpecialist, err)
	}
	run, planSwitch := s.Planner(write, from)
	releases := release.NewResolver(from)
	// An account without the specialist may yet get it from the named platform, or from its own release.
	mayCome := func(d *plan.Draft) bool {
		has := func(p *templates.Platform) bool { return p != nil && p.Specialists()[s.Name] != "" }
		record, _ := releases.Cache.Record(d) // A damaged record must not stand in the way.
		return has(releases.Named) || record.Release != "" && has(releases.Templates(d))
	}
	planAccount := func(d *plan.Draft) (nearest string) {
		names, err := knownNames(d)
		switch {
		case err != nil, slices.Contains(names, s.Name), s.Disable && mayCome(d):
			// Among many accounts, an exit of 0 would hide a routing line that stays.
			d.Fail(planSwitch(d))
		default:
			d.Skip("it has no specialist " + s.Name)
			return text.Nearest(s.Name, names)
		}
		return ""
	}
	nearest := ""
	summary, err := fleet.Each(ctx, w, run, planAccount, func(r plan.Result, near string) {
		if nearest == "" || near != "" && text.Nearest(s.Name, []string{nearest, near}) == near {
			nearest = near
		}
		report(r)
	})
	if err == nil && summary.Skipped == summary.Accounts {
		unknown := &text.Error{
			File:  w.Paths[0],
			Cause: fmt.Sprintf("none of these accounts has a specialist %q", s.Name),
			Code:  text.CodeUnknownSpecialist,
		}
		if nearest != "" {
			unknown.Cure = fmt.Sprintf("the nearest name is %q", nearest)
		}
		return summary, unknown
	}
	return summary, err
}
