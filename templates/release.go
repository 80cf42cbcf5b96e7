package templates

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

// parseRelease reads release.json, once the specialists are known.
func (l *loader) parseRelease(p *Platform, raw string) jsonedit.Doc {
	doc, err := jsonedit.ParseObject(raw)
	if err != nil {
		l.fail(releaseFile, err)
		return doc
	}
	l.checkKeys(releaseFile, doc, doc.Root(), "version", "renamed", "values")
	version := jsonedit.Member(doc.Root(), "version")
	p.version = version.Str
	if jsonedit.Given(version) && (text.Blank(p.version) || text.HasControl(p.version)) {
		l.fail(releaseFile, doc.Fault(version, `"version" is not one line of text`, `write it in quotes, as "1.4.0"`))
	}

	const cure = `write it as {"OLD NAME": "NEW NAME"}`
	renamed := jsonedit.Member(doc.Root(), "renamed")
	if jsonedit.Given(renamed) && !renamed.IsObject() {
		l.fail(releaseFile, doc.Fault(renamed, `"renamed" is not an object`, cure))
		return doc
	}
	nameOf := func(v jsonedit.Value) string { return strings.TrimSuffix(v.Str, ".md") }
	next := map[string]string{}
	for from, to := range jsonedit.Children(renamed) {
		next[nameOf(from)] = nameOf(to)
	}
	p.renamed = map[string]string{}
	for key, value := range jsonedit.Children(renamed) {
		from, to := nameOf(key), nameOf(value)
		// An account may skip releases, so a name is followed through every rename.
		for hops := 0; next[to] != "" && hops < len(next); hops++ {
			to = next[to]
		}
		switch {
		case specialist.CheckName(from) != nil || specialist.CheckName(nameOf(value)) != nil:
			cause := fmt.Sprintf("%q and %s are not both names of specialists", from, text.OneLine(value.Raw))
			l.fail(releaseFile, doc.Fault(value, cause, cure))
		case next[from] != nameOf(value):
			l.fail(releaseFile, doc.Fault(value, fmt.Sprintf("%q is renamed twice", from), "keep one of the two"))
		case p.texts.Specialists[from] != "":
			cause := fmt.Sprintf("%q is renamed, but the platform still has it", from)
			l.fail(releaseFile, doc.Fault(value, cause, "remove its file, or the entry"))
		case p.texts.Specialists[to] == "":
			near := text.Nearest(to, slices.Collect(maps.Keys(p.texts.Specialists)))
			cause := fmt.Sprintf("the platform has no specialist %q, so nothing is renamed to it", to)
			l.warn(releaseFile, doc.Fault(value, cause, fmt.Sprintf("the nearest name is %q", near)))
		default:
			p.renamed[from] = to
		}
	}
	return doc
}

// checkKeys warns of each key of an object that is unknown or given twice, and reports whether there was none.
func (l *loader) checkKeys(file string, doc jsonedit.Doc, object jsonedit.Value, known ...string) bool {
	defects := keyDefects(doc, object, known)
	for _, err := range defects {
		l.warn(file, err)
	}
	return len(defects) == 0
}

func keyDefects(doc jsonedit.Doc, object jsonedit.Value, known []string) (defects []error) {
	seen := map[string]bool{}
	for key, value := range jsonedit.Children(object) {
		if !slices.Contains(known, key.Str) {
			cure := fmt.Sprintf("the nearest is %q", text.Nearest(key.Str, known))
			defects = append(defects, doc.Fault(value, fmt.Sprintf("the key %q is unknown", key.Str), cure))
		} else if seen[key.Str] {
			cause := fmt.Sprintf("the key %q is given twice, and only this one counts", key.Str)
			defects = append(defects, doc.Fault(value, cause, "join the two"))
		}
		seen[key.Str] = true
	}
	return defects
}
