package settings

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
)

// CheckDefault says why a value, written as JSON, cannot replace the default of a dotted key.
func CheckDefault(defaults, key, value string) error {
	doc, _, err := parseDefaults(defaults)
	if err != nil {
		return err
	}
	_, err = withDefault(doc.Root, key, value)
	return err
}

// WithDefaults returns a file of defaults in which some keys have other values, given as JSON.
func WithDefaults(defaults string, values map[string]string) (string, error) {
	doc, encoding, err := parseDefaults(defaults)
	if err != nil {
		return "", err
	}
	want := doc.Root
	for _, key := range slices.Sorted(maps.Keys(values)) {
		want, err = withDefault(want, key, values[key])
		if err != nil {
			return "", err
		}
	}
	doc, err = doc.Rewrite(want, nil)
	if err != nil {
		return "", err
	}
	return encoding.Encode(doc.Source), nil
}

func parseDefaults(raw string) (*yamledit.Doc, text.Encoding, error) {
	source, encoding, err := text.Decode(raw)
	if err != nil {
		return nil, encoding, err
	}
	doc, err := yamledit.Parse(source)
	return doc, encoding, err
}

func withDefault(defaults *yamledit.Value, key, given string) (*yamledit.Value, error) {
	path := strings.Split(key, ".")
	if defaults.Get(path...) == nil {
		var known []string
		leaves(defaults, nil, func(path []string, _ yamledit.Field) { known = append(known, join(path)) })
		return nil, &text.Error{
			Cause: fmt.Sprintf("%s has no key %q", DefaultsFile, key),
			Cure:  fmt.Sprintf("the nearest is %q", text.Nearest(key, known)),
		}
	}
	value, err := yamledit.ParseValue(given)
	if err != nil {
		return nil, err
	}
	if err := checkValue(path, value, defaults); err != nil {
		return nil, &text.Error{Cause: err.Error()}
	}
	return defaults.With(path, value), nil
}
