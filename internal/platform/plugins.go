package platform

import (
	"fmt"
	"io/fs"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

func ownedPath(plugin string) string { return pluginsDir + "/" + plugin + "/" + ownedFile }

func (l *loader) plugins() []Plugin {
	var plugins []Plugin
	for _, e := range l.list(pluginsDir) {
		if info, err := fs.Stat(l.files, pluginsDir+"/"+e.Name()); e.Name()[0] == '.' || (err == nil && !info.IsDir()) {
			continue
		}
		plugin, file := Plugin{Name: e.Name()}, ownedPath(e.Name())
		var raw string
		if raw, plugin.Declares = l.read(file); raw != "" {
			l.fail(file, plugin.parse(raw))
		}
		plugins = append(plugins, plugin)
	}
	return plugins
}

func (p *Plugin) parse(raw string) error {
	if why := schema.CheckName(p.Name); why != "" {
		return &text.Error{Cause: "the plugin's name cannot stand in a fence: " + why, Cure: "rename its folder"}
	}
	doc, err := jsonedit.ParseObject(raw)
	if err != nil {
		return err
	}
	always := jsonedit.Member(doc.Root(), "always")
	if p.Always = always.Raw == "true"; jsonedit.Given(always) && !always.IsBool() {
		return doc.Fault(always, `"always" is neither true nor false`, "write it without quotes")
	}
	if p.Dirs, err = ReadDirs(doc, jsonedit.Member(doc.Root(), "dirs"), "dirs", p.Name); err != nil {
		return err
	}
	files := jsonedit.Member(doc.Root(), "files")
	if jsonedit.Given(files) && !files.IsArray() {
		return doc.Fault(files, `"files" is not a list`, `write it as ["NAME", ...]`)
	}
	for _, v := range jsonedit.Children(files) {
		name, err := topLevelName(doc, v, v, "files")
		if err != nil {
			return err
		}
		p.Files = append(p.Files, schema.Entry{Name: name, Plugin: p.Name})
	}
	return nil
}

// ReadDirs reads a list of {"name", "purpose"}: a plugin's dirs, or an account's buckets.
func ReadDirs(doc jsonedit.Doc, list jsonedit.Value, key, plugin string) ([]schema.Entry, error) {
	if !jsonedit.Given(list) {
		return nil, nil
	}
	if !list.IsArray() {
		return nil, doc.Fault(list, fmt.Sprintf("%q is not a list", key), `write it as [{"name": "...", "purpose": "..."}]`)
	}
	var entries []schema.Entry
	for _, v := range jsonedit.Children(list) {
		name, err := topLevelName(doc, v, jsonedit.Member(v, "name"), key)
		if err != nil {
			return nil, err
		}
		entries = append(entries, schema.Entry{Name: name, Plugin: plugin, Purpose: jsonedit.Member(v, "purpose").String()})
	}
	return entries, nil
}

func topLevelName(doc jsonedit.Doc, entry, name jsonedit.Value, key string) (string, error) {
	if name.Str == "" {
		return "", doc.Fault(entry, fmt.Sprintf("an entry of %q has no name", key), `give a file as "NAME", and a directory as {"name": "NAME", "purpose": "..."}`)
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
