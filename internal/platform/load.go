package platform

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/planner/settings"
	"github.com/sitedesk/sitedesk-account/internal/planner/specialists"
)

const cureCopy = "copy the platform directory again, whole"

// loader reads one platform and gathers all its faults.
type loader struct {
	dir    string // absolute; "" for the embedded defaults
	files  fs.FS
	faults []error
}

// Load reads a platform directory and returns every fault in it, one a line.
// A part that it lacks comes from defaults, except specialists and plugins.
func Load(dir string, defaults *Platform) (*Platform, error) {
	l, err := open(dir)
	if err != nil {
		return nil, err
	}
	p := l.load()
	l.validate(p)
	if err := text.Join(l.faults); err != nil {
		return nil, err
	}
	if p.schema == nil {
		p.texts.Schema, p.schema = defaults.texts.Schema, defaults.schema
	}
	if p.admin == "" {
		p.admin = defaults.admin
	}
	if p.texts.Settings == (settings.Pair{}) {
		p.texts.Settings = defaults.texts.Settings
	}
	l.checkClaims(p)
	if p.dir, err = filepath.EvalSymlinks(l.dir); err != nil {
		l.faults = append(l.faults, err)
	}
	if err := text.Join(l.faults); err != nil {
		return nil, err
	}
	return p, nil
}

// LoadBase reads the templates of an older platform. They are only compared
// with, so they need not meet today's rules, and no default fills a gap.
func LoadBase(dir string) (Texts, error) {
	l, err := open(dir)
	if err != nil {
		return Texts{}, err
	}
	texts := l.texts()
	if texts.Schema == "" && len(texts.Specialists) == 0 && texts.Settings == (settings.Pair{}) {
		l.refuse(".", "it holds no template to compare with", "name the directory that holds the older platform's templates/")
	}
	if _, err := schema.Parse(texts.Schema); err != nil {
		l.fail(schemaFile, err)
	}
	return texts, text.Join(l.faults)
}

// Embedded reads the defaults. A test holds them to the rules of Load, which
// spares every run the check.
func Embedded(files fs.FS) (*Platform, error) {
	l := &loader{files: files}
	p := l.load()
	return p, text.Join(l.faults)
}

func open(dir string) (*loader, error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if info, err := os.Stat(abs); dir == "" || err != nil || !info.IsDir() {
		return nil, &text.Error{File: abs, Cause: "there is no platform directory that can be read here", Cure: "name the directory that holds templates/ and plugins/", Err: err}
	}
	return &loader{dir: abs, files: os.DirFS(abs)}, nil
}

func (l *loader) load() *Platform {
	p := &Platform{texts: l.texts(), admin: l.part(adminFile), plugin: l.plugins()}
	if p.texts.Schema != "" {
		var err error
		p.schema, err = schema.Parse(p.texts.Schema)
		l.fail(schemaFile, err)
	}
	return p
}

func (l *loader) texts() Texts {
	t := Texts{Schema: l.part(schemaFile), Specialists: map[string]string{}}
	t.Settings.Contract = l.part(settingsDir + "/" + settings.ContractFile)
	t.Settings.Defaults = l.part(settingsDir + "/" + settings.DefaultsFile)
	for _, e := range l.list(specialistsDir) {
		if name, ok := specialists.NameOf(e.Name()); ok {
			t.Specialists[name] = l.part(specialistsDir + "/" + e.Name())
		}
	}
	return t
}

// part reads a file that may be absent only together with its folder.
func (l *loader) part(name string) string {
	data, exists := l.read(name)
	if exists {
		return data
	}
	if _, err := fs.Stat(l.files, path.Dir(name)); err == nil {
		l.refuse(name, "it is missing from its folder", cureCopy)
	}
	return ""
}

func (l *loader) read(name string) (data string, exists bool) {
	var err error
	if l.dir == "" {
		var raw []byte
		raw, err = fs.ReadFile(l.files, name)
		data = string(raw)
	} else {
		data, err = fileio.ReadFile(filepath.Join(l.dir, name))
	}
	switch decoded, _, undecodable := text.Decode(data); {
	case errors.Is(err, fs.ErrNotExist):
		return "", false
	case err != nil || undecodable != nil:
		l.fail(name, errors.Join(err, undecodable))
	case text.Blank(decoded):
		l.refuse(name, "it is empty", cureCopy)
	default:
		return data, true
	}
	return "", true
}

func (l *loader) list(dir string) []fs.DirEntry {
	if info, err := fs.Stat(l.files, dir); err == nil && !info.IsDir() {
		l.refuse(dir, "it is not a directory", cureCopy)
		return nil
	}
	entries, err := fs.ReadDir(l.files, dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		l.refuse(dir, "cannot list it: "+errors.Unwrap(err).Error(), "check its permissions")
	}
	return entries
}

func (l *loader) fail(name string, err error) {
	if err != nil {
		l.faults = append(l.faults, text.InFile(filepath.Join(l.dir, name), err))
	}
}

func (l *loader) refuse(name, cause, cure string) {
	l.fail(name, &text.Error{Cause: cause, Cure: cure})
}
