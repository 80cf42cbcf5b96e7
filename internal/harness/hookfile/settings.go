package hookfile

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// ParseSettings is a file without its entries. One that does not parse is empty.
func ParseSettings(name, raw string) File {
	if raw == "" {
		return File{}
	}
	doc, _ := jsonedit.ParseObject(raw)
	return File{Name: name, Doc: doc}
}

// ReadOrEmpty is for a file that switches nothing if it cannot be read.
func ReadOrEmpty(name string) string {
	raw, _ := ReadOptional(name)
	return raw
}

// Setting is a value in a file, or with an empty file name in the environment.
type Setting struct {
	File  File
	Value jsonedit.Value
}

// LookUp returns the setting of the first file that has one at a path of keys.
func LookUp(files []File, path ...string) Setting {
	for _, f := range files {
		v := f.Doc.Root()
		for _, key := range path {
			v = jsonedit.Member(v, key)
		}
		if jsonedit.Given(v) {
			return Setting{f, v}
		}
	}
	return Setting{}
}

// Fault is an error at the setting, with the cure of taking it away.
func (s Setting) Fault(cause string) *text.Error {
	if s.File.Name == "" {
		return &text.Error{Cause: cause, Cure: "unset it"}
	}
	return s.File.Fault(s.Value, cause, "remove it")
}

// IsYes reads a variable as Claude Code and OpenCode do.
func IsYes(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(value)))
}

// ReadOptional reads an absent file as empty.
func ReadOptional(file string) (string, error) {
	raw, err := fileio.ReadFile(file)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return raw, err
}

// Resolve makes a name absolute.
func Resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}
