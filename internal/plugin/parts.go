package plugin

import (
	"cmp"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Claude Code's standard layout, as https://code.claude.com/docs/en/plugins/manifest-reference gives it.
const (
	manifestDir  = ".claude-plugin"
	ManifestFile = manifestDir + "/plugin.json"
	SkillFile    = "SKILL.md"
	skillsDir    = "skills"
	commandsDir  = "commands"
	agentsDir    = "agents"
	hooksFile    = "hooks/hooks.json"
	serversFile  = ".mcp.json"
	settingsFile = "settings.json"
	lspFile      = ".lsp.json"
	monitorsFile = "monitors/monitors.json"
)

// RootVariable stands for the plugin's folder in its hooks, servers, skills and commands.
const RootVariable = "CLAUDE_PLUGIN_ROOT"

// markers are the names that make a folder a plugin in Claude Code's layout.
var markers = []string{
	manifestDir, SkillFile, skillsDir, commandsDir, agentsDir,
	hooksFile, serversFile, lspFile, monitorsFile, "output-styles",
}

// HasContent reports whether a folder is in Claude Code's layout. Any other may hold a platform's own
// code and configuration, which no agent is to read: so a settings.json counts only if it has permissions.
func HasContent(tree fs.FS) bool {
	for _, name := range markers {
		if _, err := fs.Lstat(tree, name); err == nil {
			return true
		}
	}
	info, err := fs.Stat(tree, settingsFile)
	if err != nil || !info.Mode().IsRegular() || info.Size() > fileio.MaxFile {
		return false
	}
	raw, _ := fs.ReadFile(tree, settingsFile)
	decoded, _, _ := text.Decode(string(raw))
	doc, err := jsonedit.ParseObject(string(raw))
	if err != nil {
		return strings.Contains(decoded, `"permissions"`)
	}
	return jsonedit.Member(doc.Root(), "permissions").IsObject()
}

// Parts are what a plugin gives an agent.
type Parts struct {
	*Content
	Namespace   string // what Claude Code puts before its names: the manifest's name, or else the folder's
	Skills      []Document
	Commands    []Document
	Agents      []Document
	Hooks       []Hook
	Servers     []Server
	Programs    []Program
	Permissions Permissions

	configs []string // the JSON files that were read
	faults  []error
}

// Document is a skill, a command or an agent.
type Document struct {
	Name string // without the namespace; a colon parts the names of folders
	Path string // of its Markdown file
}

// Parts finds the plugin's parts, and reads only its JSON files. It passes over what is malformed, which Lint reports.
func (c *Content) Parts() *Parts {
	p := &Parts{Content: c}
	manifest, _ := p.readObject(ManifestFile)
	p.Namespace = cmp.Or(jsonedit.Member(manifest.Root(), "name").Str, c.Name)

	// The manifest adds to the skills' folder, but replaces those of the commands and the agents.
	skillDirs, _ := p.paths(manifest, "skills")
	for _, dir := range append([]string{skillsDir}, skillDirs...) {
		p.addSkills(dir)
	}
	if len(p.Skills) == 0 && c.isFile(SkillFile) {
		p.addSkills(".")
	}
	p.Commands = p.documents(manifest, commandsDir)
	p.Agents = p.documents(manifest, agentsDir)

	p.eachConfig(manifest, "hooks", hooksFile, p.addHooks)
	p.eachConfig(manifest, "mcpServers", serversFile, p.addServers)
	p.eachConfig(manifest, "lspServers", lspFile, p.addLanguageServers)
	p.addMonitors(manifest)
	if settings, ok := p.readObject(settingsFile); ok {
		p.addSettings(settings, settings.Root())
	}
	if inline := jsonedit.Member(manifest.Root(), "settings"); inline.IsObject() {
		p.addSettings(manifest, inline)
	}
	return p
}

// config is a JSON file of the plugin.
type config struct {
	jsonedit.Doc
	name string
}

// readObject reports whether the file is there and sound.
func (p *Parts) readObject(name string) (config, bool) {
	if _, outcome := p.resolve(name); outcome != found {
		return config{}, false
	}
	p.configs = append(p.configs, name)
	raw, err := p.Read(name)
	var doc jsonedit.Doc
	if err == nil {
		doc, err = jsonedit.ParseObject(raw)
	}
	if err == nil && text.Blank(doc.Text) {
		err = p.fault(name, "it is empty", cureCopy)
	}
	if err != nil {
		p.faults = append(p.faults, text.InFile(p.Path(name), err))
		return config{}, false
	}
	return config{doc, name}, true
}

func (p *Parts) refuse(in config, at jsonedit.Value, cause, cure string) {
	p.faults = append(p.faults, text.InFile(p.Path(in.name), in.Fault(at, cause, cure)))
}

// oneOrMany returns the items of a list, or any other value by itself.
func oneOrMany(v jsonedit.Value) (items []jsonedit.Value) {
	if !v.IsArray() && jsonedit.Given(v) {
		return []jsonedit.Value{v}
	}
	for _, item := range jsonedit.Children(v) {
		items = append(items, item)
	}
	return items
}

// paths returns the paths that a key of the manifest gives, and whether it has that key.
func (p *Parts) paths(manifest config, key string) (paths []string, given bool) {
	value := jsonedit.Member(manifest.Root(), key)
	for _, item := range oneOrMany(value) {
		if item.Str != "" && p.checkPath(manifest, item) {
			paths = append(paths, path.Clean(item.Str))
		}
	}
	return paths, jsonedit.Given(value)
}

func (p *Parts) checkPath(manifest config, item jsonedit.Value) bool {
	_, outcome := p.resolve(item.Str)
	switch outcome {
	case outside:
		p.refuse(manifest, item, fmt.Sprintf("%q lies outside the plugin", item.Str), "move it in, and start its path with ./")
	case nowhere:
		p.refuse(manifest, item, fmt.Sprintf("%q is not there", item.Str), "correct the path, or "+cureCopy)
	}
	return outcome == found
}

// addSkills takes a skill's folder, or a folder of such.
func (p *Parts) addSkills(dir string) {
	folders := []string{dir}
	if !p.isFile(path.Join(dir, SkillFile)) {
		folders = nil
		for _, name := range p.children(dir) {
			folders = append(folders, path.Join(dir, name))
		}
	}
	for _, folder := range folders {
		skill := Document{Name: path.Base(path.Join(p.Name, folder)), Path: path.Join(folder, SkillFile)}
		if p.isFile(skill.Path) {
			p.Skills = append(p.Skills, skill)
		}
	}
	p.Skills = distinct(p.Skills)
}

func distinct(documents []Document) []Document {
	slices.SortFunc(documents, func(a, b Document) int { return strings.Compare(a.Path, b.Path) })
	return slices.Compact(documents)
}

// documents lists the commands or the agents. The manifest's key has the name of the folder.
func (p *Parts) documents(manifest config, key string) (documents []Document) {
	places, given := p.paths(manifest, key)
	if !given {
		places = []string{key}
	}
	for _, place := range places {
		documents = append(documents, p.markdownIn(place)...)
	}
	if byName := jsonedit.Member(manifest.Root(), key); byName.IsObject() {
		for name, definition := range jsonedit.Children(byName) {
			source := jsonedit.Member(definition, "source")
			if source.Str != "" && p.checkPath(manifest, source) {
				documents = append(documents, Document{Name: name.Str, Path: path.Clean(source.Str)})
			}
		}
	}
	return distinct(documents)
}

// markdownIn lists a Markdown file, or those at any depth of a folder.
func (p *Parts) markdownIn(place string) (documents []Document) {
	add := func(name, file string) {
		stem, isMarkdown := strings.CutSuffix(name, ".md")
		if isMarkdown && !strings.HasPrefix(path.Base(name), ".") && p.isFile(file) {
			documents = append(documents, Document{Name: strings.ReplaceAll(stem, "/", ":"), Path: file})
		}
	}
	folder, _ := p.resolve(place)
	if folder.Kind != Folder {
		add(path.Base(place), place)
		return documents
	}
	for _, e := range p.Below(place) {
		add(strings.TrimPrefix(e.Path, folder.Path+"/"), e.Path)
	}
	return documents
}

// eachConfig reads the standard file of a kind, and the files and objects that the manifest adds to it.
func (p *Parts) eachConfig(manifest config, key, standard string, add func(in config, object jsonedit.Value)) {
	read := func(name string) {
		if slices.Contains(p.configs, name) {
			return
		}
		if file, ok := p.readObject(name); ok {
			add(file, unwrap(file.Root(), key))
		}
	}
	read(standard)
	for _, item := range oneOrMany(jsonedit.Member(manifest.Root(), key)) {
		switch {
		case item.IsObject():
			add(manifest, unwrap(item, key))
		case strings.Contains(item.Str, "://") || path.Ext(item.Str) == ".mcpb" || path.Ext(item.Str) == ".dxt":
			p.Programs = append(p.Programs, Program{Kind: "mcp-bundle", Name: item.Str, Command: item.Str, Raw: item.Raw})
		case p.checkPath(manifest, item):
			read(path.Clean(item.Str))
		}
	}
}

// unwrap takes an object with or without the key around it, as Claude Code does.
func unwrap(object jsonedit.Value, key string) jsonedit.Value {
	if inner := jsonedit.Member(object, key); inner.Exists() {
		return inner
	}
	return object
}
