package templates

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/placeholder"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// valuesSuffix ends the name of a template that takes values. The account's file does not have it.
const valuesSuffix = ".tmpl"

// NeededValue is a value that a platform's templates use.
type NeededValue struct {
	Name    string   `json:"name"`
	Default *string  `json:"default,omitempty"` // from release.json
	Files   []string `json:"files"`             // the account's files that have it
}

// NeededValues lists the values that an account must have or may have, by name.
func (p *Platform) NeededValues() []NeededValue {
	var needed []NeededValue
	for _, name := range p.valueNames {
		if IsReservedValue(name) {
			continue
		}
		value := NeededValue{Name: name}
		if fallback, has := p.defaultValues[name]; has {
			value.Default = &fallback
		}
		for _, file := range slices.Sorted(maps.Keys(p.withValues)) {
			if slices.ContainsFunc(p.withValues[file].Uses, func(u placeholder.Use) bool { return u.Name == name }) {
				value.Files = append(value.Files, file)
			}
		}
		needed = append(needed, value)
	}
	return needed
}

// parseValues reads the placeholders of each template that takes values.
func (l *loader) parseValues(p *Platform) {
	p.withValues = map[string]*placeholder.Template{}
	for _, file := range slices.Sorted(maps.Keys(p.entries)) {
		entry, source := p.entries[file], SourceOf(file)
		if !p.files.TakesValues(source) {
			continue
		}
		template, err := placeholder.Parse(file, entry.Data, entry.Executable)
		if err == nil && entry.Kind.checkValues != nil {
			err = entry.Kind.checkValues(template)
		}
		if err != nil {
			l.fail(source, err)
			continue
		}
		for _, other := range template.Others {
			l.warn(source, &text.Error{
				Line: other.Line, Cause: fmt.Sprintf("{{%s}} is no value's name, so it stays as it is", text.Printable(other.Name)),
				Cure: "a name has letters, digits, _ and -, and there is no logic",
			})
		}
		for _, use := range template.Uses {
			p.valueNames = append(p.valueNames, use.Name)
			p.withValues[file] = template
		}
	}
	slices.Sort(p.valueNames)
	p.valueNames = slices.Compact(p.valueNames)
}

// sample is a template as it is, or if it takes values, with a plain word for each.
func (p *Platform) sample(file string) string {
	if template := p.withValues[file]; template != nil {
		return template.Sample()
	}
	return p.entries[file].Data
}

// parseDefaultValues reads the "values" of release.json.
func (l *loader) parseDefaultValues(p *Platform, doc jsonedit.Doc) {
	const cure = `write it as {"NAME": "TEXT"}`
	values := jsonedit.Member(doc.Root(), "values")
	if !jsonedit.Given(values) {
		return
	}
	if !values.IsObject() {
		l.fail(releaseFile, doc.Fault(values, `"values" is not an object`, cure))
		return
	}
	p.defaultValues = map[string]string{}
	for key, value := range jsonedit.Children(values) {
		name := key.Str
		content, isText := jsonedit.Text(value)
		err := placeholder.CheckValue(content)
		switch {
		case IsReservedValue(name):
			l.fail(releaseFile, doc.Fault(value, fmt.Sprintf("every account has its own %q", name), "remove this default"))
		case !isText:
			l.fail(releaseFile, doc.Fault(value, fmt.Sprintf("the value %q is not text", name), cure))
		case err != nil:
			l.fail(releaseFile, doc.Fault(value, fmt.Sprintf("the value %q is refused: %s", name, err), ""))
		case !slices.Contains(p.valueNames, name):
			cause := fmt.Sprintf("no template uses the value %q", name)
			l.warn(releaseFile, doc.Fault(value, cause, "remove it, or use it in a file whose name ends in "+valuesSuffix))
		}
		p.defaultValues[name] = content
	}
}

// fill renders one template. Its error names the account's file.
func fill(file string, template *placeholder.Template, values map[string]string) (string, error) {
	data, err := template.Fill(values)
	if err == nil {
		return data, nil
	}
	fault := &text.Error{File: file, Cause: err.Error(), Cure: "give another with profile set --value", Code: text.CodeInvalidValue}
	if missing, ok := errors.AsType[*placeholder.MissingError](err); ok {
		fault.Cure = "give it with profile set --value " + missing.Names[0] + "=TEXT, or a default in the platform's release.json"
		fault.Code = text.CodeMissingValue
	}
	return "", fault
}

const cureElsewhere = "use it only in prose"

// refuseAllValues is for the contract, in which a value could change who may set a key.
func refuseAllValues(template *placeholder.Template) error {
	if len(template.Uses) > 0 {
		return template.Uses[0].Refuse("the settings contract", "remove it")
	}
	return nil
}

// refuseValuesInFences keeps the schema's rules the same for every account.
func refuseValuesInFences(template *placeholder.Template) error {
	sample, _, _ := text.Decode(template.Sample()) // Parse has decoded it.
	for sc := markdown.Scan(sample); sc.Next(); {
		use := useIn(template, sc.Text)
		if use != nil && (sc.Kind != markdown.Prose || strings.Contains(sc.Text, "<!--")) {
			return use.Refuse("a fence or a marker of the schema", cureElsewhere)
		}
	}
	return nil
}

func refuseValuesInName(template *placeholder.Template) error {
	name, _ := agentsmd.Describe(template.Sample())
	if use := useIn(template, name); use != nil {
		return use.Refuse("the specialist's name", cureElsewhere)
	}
	return nil
}

func refuseValuesInRoutingNames(template *placeholder.Template) error {
	file, err := agentsmd.Parse(template.Sample())
	if err != nil {
		return err
	}
	for _, line := range file.Lines {
		if use := useIn(template, line.Name); use != nil {
			return use.Refuse("a specialist's name", cureElsewhere)
		}
	}
	return nil
}

// useIn returns the first placeholder that a piece of the template's sample holds, or nil.
func useIn(template *placeholder.Template, piece string) *placeholder.Use {
	for _, use := range template.Uses {
		if strings.Contains(piece, use.Word) {
			return &use
		}
	}
	return nil
}
