package settings

import (
	"errors"
	"io/fs"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/format/yamledit"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// File is a file as it was saved.
type File struct {
	Name string // for messages
	Raw  string
	Err  error // why it could not be read
}

// Files are what a command reads. A missing Values or Consents is an empty one.
type Files struct {
	Contract, Defaults, Values, Consents File
}

// readInstalled reads the account's contract or defaults; shown is its name in messages.
func readInstalled(d *plan.Draft, name, shown string) File {
	f := read(d, name, shown)
	if errors.Is(f.Err, fs.ErrNotExist) {
		f.Err = &text.Error{
			File:  shown,
			Cause: "this account does not have it yet",
			Cure:  "the operator adds it with provision or upgrade",
			Err:   f.Err,
		}
	}
	return f
}

// readValues reads a settings file and its consent record.
func (f *Files) readValues(d *plan.Draft, name, shown string) {
	f.Values, f.Consents = read(d, name, shown), read(d, consentPath(name), consentPath(shown))
}

func read(d *plan.Draft, name, shown string) File {
	raw, exists, err := d.Read(name)
	if !exists {
		err = fs.ErrNotExist
	}
	return File{Name: shown, Raw: raw, Err: err}
}

// optional makes a missing file an empty one.
func (f File) optional() File {
	if errors.Is(f.Err, fs.ErrNotExist) {
		f.Err = nil
	}
	return f
}

func (f File) decode() (string, text.Encoding, error) {
	if f.Err != nil {
		return "", text.Encoding{}, f.Err
	}
	src, enc, err := text.Decode(f.Raw)
	return src, enc, text.InFile(f.Name, err)
}

// contract always returns one to use: on an error, the one that guards every key.
func (f File) contract() (*contract, error) {
	src, _, err := f.decode()
	if err == nil {
		var c *contract
		if c, err = parseContract(src); err == nil {
			return c, nil
		}
		err = text.InFile(f.Name, err)
	}
	return &contract{}, err
}

// document is a YAML file with the way it was saved.
type document struct {
	*yamledit.Doc
	enc text.Encoding
}

func (f File) parse() (document, error) {
	src, enc, err := f.decode()
	if err != nil {
		return document{}, err
	}
	doc, err := yamledit.Parse(src)
	return document{doc, enc}, text.InFile(f.Name, err)
}

// document refuses a repeated key: readers disagree on which value counts.
func (f File) document() (document, error) {
	doc, err := f.parse()
	if err == nil && len(doc.Duplicates) > 0 {
		err = text.InFile(f.Name, doc.Duplicates[0])
	}
	return doc, err
}

// isBranch reports whether v is a map with entries. Any other value is a leaf.
func isBranch(v *yamledit.Value) bool { return len(v.Entries()) > 0 }

// isBlank reports whether v is absent, null or "".
func isBlank(v *yamledit.Value) bool {
	return v == nil || v.Tag == "" && (v.Kind == yamledit.Null || v.Kind == yamledit.String && v.Text == "")
}

// isHollow reports whether v is blank or an untagged map, and so has no value
// apart from its entries.
func isHollow(v *yamledit.Value) bool { return isBlank(v) || v.Kind == yamledit.Map && v.Tag == "" }

// leaves calls visit for each leaf below v.
func leaves(v *yamledit.Value, path []string, visit func(path []string, f yamledit.Field)) {
	for _, f := range v.Entries() {
		at := append(slices.Clip(path), f.Key)
		if isBranch(f.Value) {
			leaves(f.Value, at, visit)
		} else {
			visit(at, f)
		}
	}
}
