package guard

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/effect"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// Unavailable lists the specialists that get no work in the account at dir: those that are disabled,
// and those that its tier takes away. A store or a record that cannot be read withholds nothing.
func Unavailable(dir string) []string {
	raw, _ := fileio.ReadFile(dir + "/" + layout.StoreFile)
	_, disabled, _ := specialist.ParseStore(raw)
	record, _ := fileio.ReadFile(dir + "/" + state.ReleaseFile)
	for _, name := range gjson.Get(record, "profile.limits.without").Array() {
		disabled = append(disabled, name.Str)
	}
	return disabled
}

// routingPrefix comes before a specialist's name in its routing line.
const routingPrefix = "specialists:"

// Dispatch decides on handing work to a subagent, by the name that the harness was given.
func (g *Guard) Dispatch(subagent string) Decision {
	if g.own == nil || subagent == "" {
		return Decision{}
	}
	unavailable := g.own.unavailable()
	// An exact name wins, so "a_b" still works while "a-b" is disabled.
	if exact := strings.TrimPrefix(subagent, routingPrefix); len(unavailable) == 0 ||
		!slices.Contains(unavailable, exact) && g.own.hasLive(exact) {
		return Decision{}
	}
	wanted := foldName(subagent)
	for _, name := range unavailable {
		// Claude Code calls a specialist what its frontmatter says.
		stated, _, _ := strings.Cut(g.own.frontmatter(specialist.ParkedDir, name).Value("name"), " #")
		if wanted == foldName(name) || stated != "" && wanted == foldName(stated) && !g.own.hasLive(stated) {
			return Decision{Path: specialist.PathIn(specialist.LiveDir, name)}.block(DisabledSpecialist, 0,
				"the specialist "+name+" is switched off in this account, and gets no work",
				"Use another specialist, or tell the user that this one is not available.")
		}
	}
	return Decision{}
}

// foldName drops what a harness overlooks when it looks a subagent up.
func foldName(name string) string {
	folded := strings.Map(func(r rune) rune {
		if r == '_' || r == '\ufeff' || unicode.IsSpace(r) || unicode.Is(unicode.Pd, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, name)
	return strings.TrimPrefix(folded, routingPrefix)
}

// hasLive compares names exactly, whatever the file system does.
func (a *account) hasLive(name string) bool {
	files, _ := listNames(a.dir + "/" + specialist.LiveDir)
	return slices.Contains(files, name+".md")
}

// frontmatter is that of a specialist's file in a folder, and empty if it cannot be read.
func (a *account) frontmatter(folder, name string) markdown.Frontmatter {
	if _, valid := specialist.StoredName(name + ".md"); !valid {
		return markdown.Frontmatter{}
	}
	raw, _ := fileio.ReadFile(a.dir + "/" + specialist.PathIn(folder, name))
	decoded, _, _ := text.Decode(raw)
	return markdown.ReadFrontmatter(decoded)
}

const askOperatorToSwitch = "Only the operator enables or disables a specialist; ask them."

// decideSpecialistFile keeps an agent from bringing back a specialist that gets no
// work, and from changing what enable would bring back.
func (g *Guard) decideSpecialistFile(a *account, rel string, w effect.Write) Decision {
	d := Decision{Path: rel}
	holdsParked := w.Tree && rel == specialist.TopDir && g.disk.has(a.dir+"/"+specialist.ParkedDir)
	if within(rel, specialist.ParkedDir) || holdsParked {
		return d.block(DisabledSpecialist, 0,
			specialist.ParkedDir+" holds the specialists that the operator has disabled", askOperatorToSwitch)
	}
	name, isSpecialist := strings.CutSuffix(path.Base(rel), ".md")
	if !isSpecialist || path.Dir(rel) != specialist.LiveDir || w.Op == effect.Remove {
		return Decision{}
	}
	if slices.Contains(a.unavailable(), name) {
		return d.block(DisabledSpecialist, 0, "the specialist "+name+" is switched off in this account", askOperatorToSwitch)
	}
	return Decision{}
}
