package settings

import (
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
)

// Source says where a setting's value comes from.
type Source string

// The sources.
const (
	FromFile    Source = "file"
	FromDefault Source = "default"
	FromNowhere Source = "none"
)

// Setting is a key with its effective value.
type Setting struct {
	Key     string          `json:"key"`
	Value   *yamledit.Value `json:"value"`
	Source  Source          `json:"source"`
	Class   Class           `json:"class"`
	Default *yamledit.Value `json:"default"`
	// IsDefault is true also if the file repeats the default.
	IsDefault bool     `json:"isDefault"`
	Reason    string   `json:"reason"`
	Consent   *Consent `json:"consent"`
}

// View gives the effective settings: the file's values over the defaults.
type View struct {
	// Warnings are faults that leave the values readable.
	Warnings []error

	contract         *contract
	defaults, values *yamledit.Value
	consentLog       consentLog
}

// View needs the defaults and the settings file. Without a contract, every key
// shows as guarded. The warnings are those about one key, or all for "".
func (f Files) View(key string) (*View, error) {
	defaults, err := f.Defaults.document()
	if err != nil {
		return nil, err
	}
	values, err := f.Values.optional().document()
	if err != nil {
		return nil, err
	}
	v := &View{defaults: defaults.Root}
	if v.contract, err = f.Contract.contract(); err != nil {
		v.Warnings = append(v.Warnings, err)
	}
	if v.consentLog, err = f.Consents.consentLog(); err != nil {
		v.Warnings = append(v.Warnings, err)
	}
	v.Warnings = append(v.Warnings, f.valueWarnings(key, v.contract, defaults.Root, values.Root)...)
	v.values = v.withoutBlanks(nil, values.Root)
	leaves(v.values, nil, func(path []string, leaf yamledit.Field) {
		if s := v.setting(path); (key == "" || related(key, s.Key)) && s.Consent != nil && s.Consent.Answer == No &&
			!switchesOff(leaf.Value, s.Default) {
			v.Warnings = append(v.Warnings, &text.Error{
				File:  f.Values.Name,
				Line:  leaf.Line,
				Cause: text.Printable(s.Key) + " is on although the user declined",
				Cure:  "`settings unset` switches it off",
			})
		}
	})
	return v, nil
}

// withoutBlanks drops the values that count as absent. Null always does. So
// does "" for a guarded key or a group, which Check passes as no change.
func (v *View) withoutBlanks(path []string, value *yamledit.Value) *yamledit.Value {
	if isBlank(value) &&
		(value.Kind == yamledit.Null || classOf(v.contract.governing(path)) == guarded || isBranch(v.defaults.Get(path...))) {
		return nil
	}
	if !isBranch(value) {
		return value
	}
	var fields []yamledit.Field
	for _, f := range value.Fields {
		f.Value = v.withoutBlanks(append(slices.Clip(path), f.Key), f.Value)
		if f.Value != nil {
			fields = append(fields, f)
		}
	}
	return yamledit.NewMap(fields)
}

// overlay is value over its default, maps merged key by key.
func overlay(def, value *yamledit.Value) *yamledit.Value {
	if value == nil {
		return def
	}
	if !isBranch(def) || value.Kind != yamledit.Map {
		return value
	}
	fields := slices.Clone(def.Fields)
	for i, f := range fields {
		fields[i].Value = overlay(f.Value, value.Get(f.Key))
	}
	for _, f := range value.Fields {
		if def.Get(f.Key) == nil {
			fields = append(fields, f)
		}
	}
	return yamledit.NewMap(fields)
}

// Get returns one key, or a group of keys as a map.
func (v *View) Get(key string) (Setting, error) {
	s := v.setting(strings.Split(key, "."))
	if s.Value == nil && v.contract.first[key] == nil {
		return s, &text.Error{
			Cause: "there is no setting " + text.Printable(key),
			Cure:  v.contract.keyHint(key),
			Code:  text.CodeUnknownKey,
		}
	}
	return s, nil
}

func (v *View) setting(path []string) Setting {
	r := v.contract.governing(path)
	own := v.values.Get(path...)
	s := Setting{Key: join(path), Class: classOf(r), Default: v.defaults.Get(path...), Source: FromNowhere}
	s.Value = overlay(s.Default, own)
	if own != nil {
		s.Source = FromFile
	} else if s.Default != nil {
		s.Source = FromDefault
	}
	s.IsDefault = yamledit.Equal(s.Value, s.Default)
	if r != nil {
		s.Reason = r.reason
	}
	if s.Class == consent {
		s.Consent = v.consentLog.latest(s.Key, r)
	}
	return s
}

// List returns every effective leaf and every row that has no value, by key.
func (v *View) List() []Setting {
	all := []Setting{}
	effective := overlay(v.defaults, v.values)
	leaves(effective, nil, func(path []string, _ yamledit.Field) { all = append(all, v.setting(path)) })
	for key := range v.contract.first {
		if path := strings.Split(key, "."); effective.Get(path...) == nil {
			all = append(all, v.setting(path))
		}
	}
	slices.SortStableFunc(all, func(a, b Setting) int { return strings.Compare(a.Key, b.Key) })
	return all
}
