package placeholder

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
)

const cureKey = "use it only in what follows a key"

func (t *Template) parseJSON() error {
	if !json.Valid([]byte(t.text)) {
		return &text.Error{Line: t.Uses[0].Line, Cause: "it is not JSON", Cure: "mend it, and put each placeholder inside a string"}
	}
	t.escapeAll(func(value string) string {
		quoted := jsonedit.Marshal(value)
		return quoted[1 : len(quoted)-1]
	})
	return nil
}

func (t *Template) parseYAML() error {
	doc, err := yamledit.Parse(t.text)
	if err != nil {
		return err
	}
	if use := outsideStrings(t.Uses, doc.Root); use != nil {
		return use.Refuse("a key or a comment", cureKey)
	}
	fill := func(values []string) (string, error) {
		filled, err := doc.Rewrite(t.fillStrings(doc.Root, values), nil)
		if err != nil {
			return "", err
		}
		return filled.Source, nil
	}
	t.parts = []part{{0, len(t.text), fill}}
	return nil
}

// parseFrontmatter takes each field by itself, since real frontmatter is often not valid YAML as a whole.
func (t *Template) parseFrontmatter(front markdown.Frontmatter) error {
	left := t.Uses[:0:0]
	for _, use := range t.Uses {
		if use.at < front.End {
			left = append(left, use)
		}
	}
	for _, field := range front.Fields {
		isInField := func(use Use) bool { return strings.Contains(field.Raw, use.Word) }
		uses := slices.DeleteFunc(slices.Clone(left), func(use Use) bool { return !isInField(use) })
		if len(uses) > 0 {
			t.parseField(field, uses)
			left = slices.DeleteFunc(left, isInField)
		}
	}
	if len(left) > 0 {
		return left[0].Refuse("a key or a comment of the frontmatter", cureKey)
	}
	return nil
}

func (t *Template) parseField(field markdown.Field, uses []Use) {
	const key = "key"
	start := uses[0].at - strings.Index(field.Raw, uses[0].Word)
	eol := text.EOL(t.text, start)

	// A field that is not valid YAML is one string, as harnesses read it.
	whole := markdown.Frontmatter{Fields: []markdown.Field{field}}.Value(field.Key)
	value := &yamledit.Value{Kind: yamledit.String, Text: whole}
	doc, err := yamledit.Parse(key + ":" + field.Raw)
	isYAML := err == nil && len(doc.Root.Entries()) == 1 && outsideStrings(uses, doc.Root) == nil
	if isYAML {
		value = doc.Root.Get(key)
	}

	fill := func(values []string) (string, error) {
		filled := t.fillStrings(value, values)
		if isYAML {
			next, err := doc.Rewrite(doc.Root.With([]string{key}, filled), nil)
			// Claude Code ends frontmatter at any ---, and a tag can hide the keys that follow it.
			if err == nil && !strings.Contains(next.Source, "---") && !strings.Contains(next.Source, "<") {
				return strings.TrimPrefix(next.Source, key+":"), nil
			}
		}
		inline, err := filled.MarshalJSON()
		return " " + strings.NewReplacer("--", `-\u002d`, "<", `\u003c`).Replace(string(inline)) + eol, err
	}
	t.parts = append(t.parts, part{start, start + len(field.Raw), fill})
}

// outsideStrings returns a placeholder that is in none of a value's strings, or nil.
func outsideStrings(uses []Use, root *yamledit.Value) *Use {
	var all strings.Builder
	mapStrings(root, func(s string) string {
		all.WriteString(s + "\n")
		return s
	})
	for _, use := range uses {
		if !strings.Contains(all.String(), use.Word) {
			return &use
		}
	}
	return nil
}

func (t *Template) fillStrings(root *yamledit.Value, values []string) *yamledit.Value {
	pairs := make([]string, 0, 2*len(values))
	for i, use := range t.Uses {
		pairs = append(pairs, use.Word, values[i])
	}
	return mapStrings(root, strings.NewReplacer(pairs...).Replace)
}

// mapStrings returns a copy of a value in which change has been applied to every string but the keys.
func mapStrings(v *yamledit.Value, change func(string) string) *yamledit.Value {
	if v == nil {
		return nil
	}
	switch v.Kind {
	case yamledit.String:
		return &yamledit.Value{Kind: v.Kind, Tag: v.Tag, Text: change(v.Text)}
	case yamledit.List:
		list := &yamledit.Value{Kind: v.Kind, Tag: v.Tag}
		for _, item := range v.Items {
			list.Items = append(list.Items, mapStrings(item, change))
		}
		return list
	case yamledit.Map:
		fields := slices.Clone(v.Fields)
		for i := range fields {
			fields[i].Value = mapStrings(fields[i].Value, change)
		}
		changed := yamledit.NewMap(fields)
		changed.Tag = v.Tag
		return changed
	}
	return v
}
