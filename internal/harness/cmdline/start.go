// Package cmdline reads the arguments with which a harness is started.
package cmdline

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// Start is where and how a harness is started. The zero value is a plain start
// in a directory that has no settings of its own.
type Start struct {
	Dir  string   // absolute
	Args []string // after the program's name
}

// Options are the arguments before any "--".
func (s Start) Options() []string {
	if i := slices.Index(s.Args, "--"); i >= 0 {
		return s.Args[:i]
	}
	return s.Args
}

// HasFlag returns the first of the flags that is given, or "".
func (s Start) HasFlag(flags ...string) string {
	for _, arg := range s.Options() {
		if name, value, _ := strings.Cut(arg, "="); slices.Contains(flags, name) && value != "false" {
			return name
		}
	}
	return ""
}

// Values lists what is given for an option, under any of its names.
func (s Start) Values(names ...string) (values []string) {
	args := s.Options()
	for i, arg := range args {
		for _, name := range names {
			switch rest, ok := strings.CutPrefix(arg, name); {
			case !ok:
			case rest == "" && i+1 < len(args):
				values = append(values, args[i+1])
			case strings.HasPrefix(rest, "="), rest != "" && len(name) == len("-c"):
				values = append(values, strings.TrimPrefix(rest, "="))
			}
		}
	}
	return values
}

// FlagFault is the error for a flag that keeps the guard from running.
func FlagFault(flag, does string) *text.Error {
	return &text.Error{Cause: flag + " " + does, Cure: "leave it out"}
}

// ProjectRoot is the nearest repository at or above dir, or else dir.
func ProjectRoot(dir string) string {
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, layout.GitDir)); err == nil {
			return at
		}
	}
	return dir
}
