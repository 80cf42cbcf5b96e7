package templates

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
)

func ownedPath(plugin string) string { return pluginsDir + "/" + plugin + "/" + ownedFile }

// pluginNames lists the plugins that have a member in the files.
func pluginNames(files Files) (names []string) {
	for member := range files {
		if rest, ok := strings.CutPrefix(strings.TrimPrefix(member, builtIn), pluginsDir+"/"); ok {
			names = append(names, path.Dir(rest))
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (l *loader) plugins(files Files) (plugins []Plugin) {
	for _, name := range pluginNames(files) {
		owned := files[ownedPath(name)]
		p := Plugin{Name: name, Declares: owned != "", Content: files[contentPath(name)]}
		if p.Declares {
			l.parseOwned(&p, owned)
		}
		plugins = append(plugins, p)
	}
	return plugins
}

func (l *loader) parseOwned(p *Plugin, raw string) {
	file := ownedPath(p.Name)
	if why := schema.CheckName(p.Name); why != "" {
		l.refuse(file, "the plugin's name cannot stand in a fence: "+why, "rename its folder")
	}
	doc, err := jsonedit.ParseObject(raw)
	if err != nil {
		l.fail(file, err)
		return
	}
	p.HasBadKeys = !l.checkKeys(file, doc, doc.Root(), "always", "dirs", "files")
	p.lines = map[string]int{}
	always := jsonedit.Member(doc.Root(), "always")
	p.Always = always.Raw == "true"
	if jsonedit.Given(always) && !always.IsBool() {
		l.fail(file, doc.Fault(always, `"always" is neither true nor false`, "write it without quotes"))
	}
	// each reads every entry of a list, so that one fault hides no other.
	each := func(key, form string, read func(jsonedit.Value) (schema.Entry, error)) (entries []schema.Entry) {
		list := jsonedit.Member(doc.Root(), key)
		if err := checkList(doc, list, key, form); err != nil {
			l.fail(file, err)
			return nil
		}
		line, counted := 1, 0
		for _, v := range jsonedit.Children(list) {
			line, counted = line+strings.Count(doc.Text[counted:v.Index], "\n"), v.Index
			e, err := read(v)
			l.fail(file, err)
			if err == nil {
				e.Plugin, p.lines[e.Name] = p.Name, line
				entries = append(entries, e)
			}
		}
		return entries
	}
	p.Dirs = each("dirs", dirsForm, func(v jsonedit.Value) (schema.Entry, error) {
		if v.IsObject() && !l.checkKeys(file, doc, v, "name", "purpose") {
			p.HasBadKeys = true
		}
		return readDir(doc, v, "dirs")
	})
	p.Files = each("files", `["NAME", ...]`, func(v jsonedit.Value) (schema.Entry, error) {
		name, err := topLevelName(doc, v, v, "files")
		return schema.Entry{Name: name}, err
	})
}

const dirsForm = `[{"name": "...", "purpose": "..."}]`

func checkList(doc jsonedit.Doc, list jsonedit.Value, key, form string) error {
	if jsonedit.Given(list) && !list.IsArray() {
		return doc.Fault(list, fmt.Sprintf("%q is not a list", key), "write it as "+form)
	}
	return nil
}

// ReadDirs reads a list of {"name", "purpose"}, such as an account's buckets.
func ReadDirs(doc jsonedit.Doc, list jsonedit.Value, key string) (entries []schema.Entry, err error) {
	if err := checkList(doc, list, key, dirsForm); err != nil {
		return nil, err
	}
	for _, v := range jsonedit.Children(list) {
		e, err := readDir(doc, v, key)
		if err != nil {
			return nil, err
		}
		entries = append(entries, e)
	}
	return entries, nil
}

func readDir(doc jsonedit.Doc, v jsonedit.Value, key string) (schema.Entry, error) {
	name, err := topLevelName(doc, v, jsonedit.Member(v, "name"), key)
	return schema.Entry{Name: name, Purpose: jsonedit.Member(v, "purpose").String()}, err
}

func topLevelName(doc jsonedit.Doc, entry, name jsonedit.Value, key string) (string, error) {
	if name.Str == "" {
		const cure = `give a file as "NAME", and a directory as {"name": "NAME", "purpose": "..."}`
		return "", doc.Fault(entry, fmt.Sprintf("an entry of %q has no name", key), cure)
	}
	trimmed := name.Str
	if n := len(trimmed) - 1; n > 0 && trimmed[n] == '/' {
		trimmed = trimmed[:n]
	}
	if why := schema.CheckName(trimmed); why != "" {
		return "", doc.Fault(name, fmt.Sprintf("%q in %q cannot be a top-level name: %s", name.Str, key, why), "rename it")
	}
	return trimmed, nil
}
