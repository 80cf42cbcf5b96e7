package harness

import (
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	"github.com/sitedesk/sitedesk-account/internal/harness/claude"
	"github.com/sitedesk/sitedesk-account/internal/harness/codex"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/harness/opencode"
	"github.com/sitedesk/sitedesk-account/internal/harness/pi"
)

// HandOver works out how each harness of a start gets the equipment.
func HandOver(e handover.Equipment, on handover.Occasion, harnesses []Harness) (handover.Handover, error) {
	for _, h := range harnesses {
		on.Harnesses = append(on.Harnesses, string(h))
	}
	return handover.Make(e, on, map[string]func(*handover.Builder) error{
		hook.Claude: claude.Give, hook.Codex: codex.Give, hook.OpenCode: opencode.Give, hook.Pi: pi.Give,
	})
}

// HomeLinks lists all the links that a hand-over may put in the home.
func HomeLinks() []handover.HomeLink { return slices.Concat(claude.Links(), codex.Links(), pi.Links()) }

// Absences lists what no start of these harnesses is given, or only some are.
func Absences(harnesses []Harness) []handover.Absence {
	all := slices.Concat(claude.Absences(), codex.Absences(), opencode.Absences(), pi.Absences())
	return slices.DeleteFunc(all, func(a handover.Absence) bool { return !slices.Contains(harnesses, Harness(a.Harness)) })
}
