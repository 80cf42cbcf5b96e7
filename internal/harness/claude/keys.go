package claude

import (
	"cmp"
	_ "embed"
	"net/url"
	"regexp"
	"slices"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/harness/shape"
)

// keysData is what Claude Code demands of a user's, a project's or a local
// settings file. It lets a wrong value pass for keys that are not listed.
//
//go:embed keys.json
var keysData string

type keyLists struct {
	// gateEvents are those whose hooks can refuse a call. A wrong entry for any of the
	// otherEvents is only skipped, but one of these that cannot be loaded costs the file.
	gateEvents, otherEvents []string
	// userNamed are the settings whose keys the user chooses.
	userNamed []string
}

// These are built on first use, since a guard call must not pay for them.
var (
	table = sync.OnceValue(func() shape.Table { return shape.ParseTable(keysData) })
	lists = sync.OnceValue(func() keyLists {
		table := table()
		return keyLists{table.Words("gateEvents"), table.Words("otherEvents"), table.Words("userNamedKeys")}
	})
	settings = sync.OnceValue(settingsShape)
)

func settingsShape() shape.Shape {
	timeOfDay, serverName := regexp.MustCompile(`^([01]?\d|2[0-3]):[0-5]\d$`), regexp.MustCompile(`^[\w-]+$`)
	named := map[string]shape.Shape{
		"fraction":         shape.Number("a number from 0 to 1", func(n float64) bool { return n >= 0 && n <= 1 }),
		"fraction above 0": shape.Number("a number above 0 and up to 1", func(n float64) bool { return n > 0 && n <= 1 }),
		"number above 0":   shape.Number("a number above 0", func(n float64) bool { return n > 0 }),
		"server name":      shape.Is("a name", func(v jsonedit.Value) bool { return serverName.MatchString(v.Str) }),
		"time of day":      shape.Is("a time such as 22:00", func(v jsonedit.Value) bool { return timeOfDay.MatchString(v.Str) }),
		"url": shape.Is("a URL", func(v jsonedit.Value) bool {
			u, err := url.Parse(v.Str)
			return err == nil && u.Scheme != ""
		}),
	}
	named["hooks"] = hooksShape(table().Shape("hookGroups", named))
	values := table().Shape("settings", named)
	return func(v jsonedit.Value) *shape.Misfit {
		return cmp.Or(values(v), misplacedHooks(v, 0, lists().userNamed))
	}
}

func hooksShape(groups shape.Shape) shape.Shape {
	skipped := func(v jsonedit.Value) *shape.Misfit { return misplacedGate(v, 0) }
	members := map[string]shape.Shape{"*": func(v jsonedit.Value) *shape.Misfit {
		if v.IsArray() {
			return skipped(v)
		}
		return misplacedHooks(v, 1, nil)
	}}
	for _, event := range lists().gateEvents {
		members[event] = shape.OrNull(groups)
	}
	for _, event := range lists().otherEvents {
		members[event] = skipped
	}
	events := shape.Object(members)
	return func(v jsonedit.Value) *shape.Misfit {
		if !v.IsObject() && !v.Get("0").IsObject() {
			return nil // It is ignored, and the rest of the file holds.
		}
		return events(v)
	}
}

const misplaced = `holds hooks outside "hooks": {"EVENT": [...]}`

// searchDepth is how far down Claude Code looks for hooks that stand in a wrong place.
const searchDepth = 4

// misplacedGate finds an entry for one of the gate events below a value.
func misplacedGate(v jsonedit.Value, depth int) *shape.Misfit {
	for key, child := range jsonedit.Children(v) {
		if isGate(key, child) {
			return (&shape.Misfit{At: child, Problem: misplaced}).Under(key.Str)
		}
		if depth < searchDepth {
			if m := misplacedGate(child, depth+1); m != nil {
				return m.Under(key.String())
			}
		}
	}
	return nil
}

// misplacedHooks finds such an entry, or a group of handlers that stands under no
// event's name and so might be one. It does not look below the keys that skip lists.
func misplacedHooks(v jsonedit.Value, depth int, skip []string) *shape.Misfit {
	for key, child := range jsonedit.Children(v) {
		var m *shape.Misfit
		switch {
		case isGate(key, child), depth > 0 && key.Str == "hooks" && child.IsArray() && child.Get("0").Exists():
			m = &shape.Misfit{At: child, Problem: misplaced}
		case !child.IsObject() && !child.IsArray(), depth == searchDepth, depth == 0 && key.Str == "hooks":
		case slices.Contains(skip, key.Str):
		case slices.Contains(lists().otherEvents, key.Str):
			m = misplacedGate(child, depth+1)
		default:
			m = misplacedHooks(child, depth+1, skip)
		}
		if m != nil {
			return m.Under(key.String())
		}
	}
	return nil
}

func isGate(key, value jsonedit.Value) bool {
	return slices.Contains(lists().gateEvents, key.Str) && jsonedit.Given(value) &&
		(!value.IsArray() || value.Get("0").Exists())
}
