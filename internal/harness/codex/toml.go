package codex

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
)

// table is a TOML table. Codex's configuration is read whole, whatever its
// shape, to prove that an edit changed nothing else.
type table map[string]any

func parseTOML(s string) (table, error) {
	t := table{}
	err := toml.Unmarshal([]byte(s), (*map[string]any)(&t))
	if err == nil {
		return t, nil
	}
	fault := &text.Error{Cause: "it is not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: "), Cure: "correct it"}
	if at := new(toml.DecodeError); errors.As(err, &at) {
		fault.Line, _ = at.Position()
	}
	return nil, fault
}

// get returns the value at a path of keys, or nil.
func (t table) get(keys ...string) (value any) {
	for _, key := range keys {
		value = t[key]
		t, _ = value.(map[string]any)
	}
	return value
}

// at returns a table below this one, which it creates if need be.
func (t table) at(keys ...string) table {
	for _, key := range keys {
		next, ok := t[key].(map[string]any)
		if !ok {
			next = map[string]any{}
			t[key] = next
		}
		t = next
	}
	return t
}

func tomlString(s string) string { return handover.EscapeControls(jsonedit.Marshal(s)) }

func tomlList(items []string) string {
	return handover.EscapeControls(jsonedit.Marshal(append([]string{}, items...)))
}

// tomlTable writes an inline table of values that are TOML already.
func tomlTable(values map[string]string) string {
	var members []string
	for _, key := range slices.Sorted(maps.Keys(values)) {
		members = append(members, tomlString(key)+"="+values[key])
	}
	return "{" + strings.Join(members, ",") + "}"
}
