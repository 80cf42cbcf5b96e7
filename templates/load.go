package templates

import (
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/memo"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
)

const cureCopy = "copy the platform directory again, whole"

// loader reads one platform and gathers all that is wrong with it.
type loader struct {
	dir       string // absolute, for messages; "" if the files come from elsewhere
	faults    []error
	warnings  []error         // only the lint objects to these
	refused   map[string]bool // the paths of the faults
	suffixed  map[string]bool // the templates whose names end in valuesSuffix, without it
	leftovers []string        // the paths that were passed over
}

// Load reads and validates a platform directory. The error has a line for each
// fault. A part that the directory lacks comes from Defaults, except specialists
// and plugins.
func Load(dir string) (*Platform, error) {
	l, p, err := load(dir)
	if err == nil {
		err = l.err()
	}
	if err != nil {
		return nil, err
	}
	return p, nil
}

// LoadRows is Load for a caller that takes only rows, as reconcile does: a fault in a plugin's content,
// the tiers or the values is then a warning. No account can be put on such a platform.
func LoadRows(dir string) (*Platform, error) {
	l, p, err := load(dir)
	if err != nil {
		return nil, err
	}
	forgiven := slices.Concat(p.contents.faults, p.profileFaults)
	l.forgive(forgiven)
	if err := l.err(); err != nil {
		return nil, err
	}
	p.warnings = append(p.warnings, forgiven...)
	return p, nil
}

func load(dir string) (*loader, *Platform, error) {
	l, files, resolved, err := scanDir(dir)
	if err != nil {
		return nil, nil, err
	}
	if len(files) == 0 && len(l.faults) == 0 {
		l.refuse(".", "it holds no template and no plugin", "name the directory that holds templates/ and plugins/")
	}
	for _, name := range requiredSources() {
		if _, has := files[name]; !has {
			files[builtIn+name] = Defaults().files[builtIn+name]
		}
	}
	contents := l.readContents(files, resolved)
	p := l.parse(files)
	l.validate(p)
	p.dir, p.warnings, p.contents = resolved, l.warnings, contents
	return l, p, nil
}

// LoadBase reads the templates of an older platform. They are only compared
// with, so they need not meet today's rules, and no default fills a gap.
func LoadBase(dir string) (map[string]Entry, error) {
	l, files, _, err := scanDir(dir)
	if err != nil {
		return nil, err
	}
	l.faults = slices.DeleteFunc(l.faults, func(err error) bool {
		file := strings.TrimPrefix(defectOf(err).File, l.dir+"/")
		return strings.HasPrefix(file, pluginsDir) || file == adminSource || file == releaseFile || file == tiersFile
	})
	entries := entriesOf(files)
	if len(entries) == 0 {
		const cure = "name the directory that holds the older platform's templates/"
		l.refuse(".", "it holds no template to compare with", cure)
	}
	_, err = schema.Parse(files[schemaSource])
	l.fail(schemaSource, err)
	return entries, l.err()
}

// loadBuiltIn reads the built-in platform. A test holds it to the rules of Load,
// which spares every run the check.
func loadBuiltIn(tree fs.FS) (*Platform, error) {
	var l loader
	files := Files{}
	for name, data := range l.scan(tree) {
		files[builtIn+name] = data
	}
	contents := l.readBuiltInContents(files, tree)
	p := l.parse(files)
	p.contents = contents
	return p, l.err()
}

// FromFiles is the platform whose Files these are. They were validated when
// they were first loaded, and a later rule must not lock a stored release out.
func FromFiles(files Files) (*Platform, error) {
	var l loader
	p := l.parse(files)
	l.forgive(p.profileFaults) // It may have been stored for its rows alone.
	if p.texts.Schema == "" {
		l.refuse(schemaSource, "it is missing", "")
	}
	return p, l.err()
}

func scanDir(dir string) (l *loader, files Files, resolved string, err error) {
	abs, err := filepath.Abs(dir)
	if err != nil {
		return nil, nil, "", err
	}
	tree, err := openDir(abs)
	if dir == "" || err != nil {
		return nil, nil, "", &text.Error{
			File:  abs,
			Cause: "there is no platform directory that can be read here",
			Cure:  "name the directory that holds templates/ and plugins/",
			Code:  text.CodeInvalidPlatform,
			Err:   err,
		}
	}
	defer tree.Close()
	l = &loader{dir: abs}
	return l, l.scan(tree), tree.Name(), nil
}

func (l *loader) parse(files Files) *Platform {
	plain := files.Plain()
	p := &Platform{files: files, id: files.ID(), texts: textsOf(plain), plugins: l.plugins(plain)}
	p.entries = entriesOf(files)
	p.builtIn = true
	for name := range files {
		p.builtIn = p.builtIn && strings.HasPrefix(name, builtIn)
	}
	var err error
	p.schema, err = schema.Parse(p.texts.Schema)
	l.fail(schemaSource, err)
	var release jsonedit.Doc
	if raw, has := plain[releaseFile]; has {
		release = l.parseRelease(p, raw)
	}
	l.parseProfileParts(p, release, plain)
	return p
}

// parseProfileParts reads what makes accounts differ: the templates that take values, and the tiers.
func (l *loader) parseProfileParts(p *Platform, release jsonedit.Doc, plain Files) {
	before := len(l.faults)
	l.parseValues(p)
	l.parseDefaultValues(p, release)
	p.texts.Settings.Defaults = p.sample(settings.DefaultsPath)
	if raw, has := plain[tiersFile]; has {
		l.parseTiers(p, raw)
		p.tierDefaults = memo.New[string, renderedDefaults](1 << 20)
	}
	p.profileFaults = slices.Clone(l.faults[before:])
	p.profileErr = text.WithCode(text.CodeInvalidPlatform, text.Join(p.profileFaults))
}

// forgive takes faults off the list.
func (l *loader) forgive(faults []error) {
	l.faults = slices.DeleteFunc(l.faults, func(fault error) bool { return slices.Contains(faults, fault) })
}

func textsOf(files Files) texts {
	t := texts{
		Schema: files[schemaSource], Settings: settings.Pair{Contract: files[contractSource], Defaults: files[defaultsSource]},
		Specialists: map[string]string{},
	}
	for source, data := range files {
		if name, ok := specialist.NameOf(path.Base(source)); ok && path.Dir(source) == specialistsDir {
			t.Specialists[name] = data
		}
	}
	return t
}

func (l *loader) err() error { return text.WithCode(text.CodeInvalidPlatform, text.Join(l.faults)) }

// locate names an error's file as the operator named the platform.
func (l *loader) locate(name string, err error) error {
	if l.suffixed[name] {
		name += valuesSuffix
	}
	return text.InDir(l.dir, text.InFile(name, err))
}

func (l *loader) fail(name string, err error) {
	if err == nil {
		return
	}
	if l.refused == nil {
		l.refused = map[string]bool{}
	}
	l.faults, l.refused[name] = append(l.faults, l.locate(name, err)), true
}

func (l *loader) refuse(name, cause, cure string) {
	l.fail(name, &text.Error{Cause: cause, Cure: cure})
}

func (l *loader) passOver(name string) {
	l.leftovers = append(l.leftovers, filepath.Join(l.dir, name))
}

func (l *loader) warn(name string, err error) {
	l.warnings = append(l.warnings, l.locate(name, err))
}
