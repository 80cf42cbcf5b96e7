package fleet

import (
	"fmt"
	"iter"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/access"
	"github.com/sitedesk/sitedesk-account/internal/account"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// Selector chooses among a root's accounts. The zero value takes them all.
type Selector struct {
	Exclude []string // globs of directory names to leave out
	Only    []string // globs of directory names, of which one must match
	// Where holds conditions as KEY=VALUE. Values of one key are alternatives,
	// and different keys must all hold.
	Where []string
	// Plugins, if set, turns an account's list of plugins into those that are on
	// in it. all stands for every plugin, whatever its name.
	Plugins func(d *plan.Draft, listed []string, all bool) ([]string, bool)
	// Tier, if set, turns the tier that an account names, or none, into the one that it has.
	Tier func(d *plan.Draft, named string) string
	// CurrentRelease gives the id that release=current stands for in an account's root, or "".
	CurrentRelease func(d *plan.Draft) (string, error)
	// Inspect reports an account's findings on the draft, for finding=KIND.
	Inspect func(d *plan.Draft)

	// A name in Exclude or Only that matches no account is an error, unless AllowUnmatched
	// is set. Unmatched is then told of it, and always of a wildcard that matches none.
	AllowUnmatched bool
	Unmatched      func(warning error)
}

// The keys of Selector.Where.
const (
	keyRole      = "role"
	keyTier      = "tier"
	keyPlugin    = "plugin"
	keyRelease   = "release"
	keySuspended = "suspended"
	keyFinding   = "finding"
)

// WhereKeys lists the keys of Selector.Where, in the order in which they are judged: the costliest last.
func WhereKeys() []string {
	return []string{keyRole, keyTier, keyPlugin, keyRelease, keySuspended, keyFinding}
}

// Narrows reports whether the selector picks accounts out, rather than only leaving some out.
func (s Selector) Narrows() bool { return len(s.Only)+len(s.Where) > 0 }

// Flags names the flags that make this selector, for a message.
func (s Selector) Flags() (flags []string) {
	if len(s.Exclude) > 0 {
		flags = append(flags, "--exclude")
	}
	if len(s.Only) > 0 {
		flags = append(flags, "--only")
	}
	if len(s.Where) > 0 {
		flags = append(flags, "--where")
	}
	return flags
}

// Check rejects a malformed glob or condition.
func (s Selector) Check() error {
	for i, glob := range slices.Concat(s.Exclude, s.Only) {
		if _, err := filepath.Match(glob, ""); err != nil {
			flag := "--only"
			if i < len(s.Exclude) {
				flag = "--exclude"
			}
			return usage("%s: the pattern %q is malformed; close each [ and put a \\ before a literal one", flag, glob)
		}
	}
	for _, condition := range s.Where {
		switch key, value, _ := strings.Cut(condition, "="); {
		case !slices.Contains(WhereKeys(), key):
			return usage("--where: %q is no key; give KEY=VALUE with one of %s", key, strings.Join(WhereKeys(), ", "))
		case value == "":
			return usage("--where: %q has no value; give %s=VALUE", condition, key)
		case key == keyRole && value != layout.RoleHouse && value != layout.RoleClient:
			return usage("--where: %q is no role; give %s or %s", value, layout.RoleHouse, layout.RoleClient)
		case key == keySuspended && value != "true" && value != "false":
			return usage("--where: %q is neither true nor false; give %s=true", value, key)
		case key == keyFinding && !slices.Contains(findingKinds(), value):
			return usage("--where: %q is no kind of finding; the nearest is %s", value, text.Nearest(value, findingKinds()))
		}
	}
	return nil
}

func findingKinds() (names []string) {
	for _, kind := range plan.Kinds() {
		names = append(names, string(kind))
	}
	return names
}

func usage(format string, args ...any) error {
	return text.WithCode(text.CodeUsage, fmt.Errorf(format, args...))
}

// choose narrows the targets. A directory with several names counts as one.
func (t *Targets) choose(s Selector) {
	t.selector = s
	excluded, only := t.matching(s.Exclude), t.matching(s.Only)
	t.names = slices.DeleteFunc(t.names, func(name string) bool {
		return excluded[t.mainName(name)] || (len(s.Only) > 0 && !only[t.mainName(name)])
	})
	if len(s.Where) == 0 {
		return
	}
	wanted := map[string][]string{}
	for _, condition := range s.Where {
		key, value, _ := strings.Cut(condition, "=")
		wanted[key] = append(wanted[key], value)
	}
	t.undecided = map[string]error{}
	t.names = slices.DeleteFunc(t.names, func(name string) bool {
		// An account that cannot be judged stays, to fail: it may be one of those meant.
		chosen := true
		t.inspect(name, func(d *plan.Draft) {
			chosen = d.IsAccount()
			if chosen {
				chosen, t.undecided[name] = s.holds(d, wanted)
			}
		})
		return !chosen && t.undecided[name] == nil
	})
}

// inspect lets read look at a target, unless it cannot be opened: its turn in a run will say why.
func (t Targets) inspect(name string, read func(*plan.Draft)) {
	if dir, err := account.Open(t.pathOf(name), account.Options{}); err == nil {
		defer dir.Close()
		read(plan.NewDraft(t.pathOf(name), dir))
	}
}

// Drafts gives a look at each target that can be opened. A draft lasts for one turn of the loop.
func (t Targets) Drafts() iter.Seq[*plan.Draft] {
	return func(yield func(*plan.Draft) bool) {
		more := true
		for i := 0; more && i < len(t.names); i++ {
			t.inspect(t.names[i], func(d *plan.Draft) { more = !d.IsAccount() || yield(d) })
		}
	}
}

// holds reports whether an account meets every key. The error is for a key that
// cannot be judged, unless another one rules the account out.
func (s Selector) holds(d *plan.Draft, wanted map[string][]string) (bool, error) {
	var unknown error
	for _, key := range WhereKeys() {
		if wanted[key] == nil {
			continue
		}
		has, all, err := s.valuesOf(d, key, wanted[key])
		switch {
		case all && err == nil, slices.ContainsFunc(has, func(v string) bool { return slices.Contains(wanted[key], v) }):
		case err != nil:
			unknown = err
		default:
			return false, nil
		}
	}
	return unknown == nil, unknown
}

// valuesOf returns what an account has for a key. With an error, it may have more.
func (s Selector) valuesOf(d *plan.Draft, key string, wanted []string) (values []string, all bool, err error) {
	switch key {
	case keyRelease:
		values, err = s.releaseNames(d, slices.Contains(wanted, currentRelease))
		return values, false, err
	case keySuspended:
		holds, err := access.Read(d.Dir())
		if err != nil {
			return nil, false, err
		}
		return []string{strconv.FormatBool(holds.Suspended)}, false, nil
	case keyFinding:
		values, err = s.findingsOf(d)
		return values, false, err
	}
	values, all, err = profileValues(d, key)
	if err != nil {
		return nil, false, err
	}
	if key == keyTier && s.Tier != nil {
		values[0] = s.Tier(d, values[0])
	}
	if key == keyPlugin && s.Plugins != nil {
		values, all = s.Plugins(d, values, all)
	}
	return values, all, nil
}

const currentRelease = "current"

// releaseNames gives the id and the version of an account's release, and if asked whether it is the current one.
func (s Selector) releaseNames(d *plan.Draft, askCurrent bool) ([]string, error) {
	var record struct{ Release, Version string }
	err := state.Read(d, state.ReleaseFile, &record, "restore it from a backup, or leave the account out with --exclude")
	if err != nil {
		return nil, err
	}
	names := []string{record.Release, record.Version}
	if !askCurrent || s.CurrentRelease == nil {
		return names, nil
	}
	current, err := s.CurrentRelease(d)
	if current != "" && current == record.Release {
		names = append(names, currentRelease)
	}
	return names, err
}

func (s Selector) findingsOf(d *plan.Draft) (kinds []string, err error) {
	if s.Inspect == nil {
		return nil, usage("--where: only the command can choose accounts by their findings")
	}
	s.Inspect(d)
	for _, f := range d.Findings {
		kinds = append(kinds, string(f.Kind))
	}
	return kinds, text.Join(d.Errors)
}

// profileValues returns what account.json has for a key. One that lists no plugins has all.
func profileValues(d *plan.Draft, key string) (values []string, all bool, err error) {
	raw, _, err := d.Read(layout.AccountFile)
	if err != nil {
		return nil, false, err
	}
	profile, err := layout.ParseProfile(raw)
	switch {
	case err != nil:
		return nil, false, err
	case key == keyPlugin:
		return profile.PluginNames()
	case key == keyRole:
		return []string{roleOf(d.Dir())}, false, nil
	}
	return []string{profile.Tier}, false, nil
}
