package harness

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Start is where and how a harness is started. The zero value is a plain start
// in a directory that has no settings of its own.
type Start struct {
	Dir  string   // absolute
	Args []string // after the program's name
}

// options are the arguments before any "--".
func (s Start) options() []string {
	if i := slices.Index(s.Args, "--"); i >= 0 {
		return s.Args[:i]
	}
	return s.Args
}

// hasFlag returns the first of the flags that is given, or "".
func (s Start) hasFlag(flags ...string) string {
	for _, arg := range s.options() {
		if name, value, _ := strings.Cut(arg, "="); slices.Contains(flags, name) && value != "false" {
			return name
		}
	}
	return ""
}

// values lists what is given for an option, under any of its names.
func (s Start) values(names ...string) (values []string) {
	args := s.options()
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

func flagFault(flag, does string) *text.Error {
	return &text.Error{Cause: flag + " " + does, Cure: "leave it out"}
}

// projectRoot is the nearest repository at or above dir, or else dir.
func projectRoot(dir string) string {
	for at := dir; at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Lstat(filepath.Join(at, layout.GitDir)); err == nil {
			return at
		}
	}
	return dir
}

// StatusAtStart is Status for Claude Code started in the account with these arguments.
func (host *Host) StatusAtStart(d *plan.Draft, args []string) []Row {
	start := Start{d.Dir(), args}
	if flag := start.hasFlag("-w", "--worktree"); flag != "" && !worktreesHaveHooks(d) {
		return switchOff(
			host.Status(d),
			&text.Error{Cause: flag + " starts Claude Code in a worktree without the account's settings", Cure: homeCure},
		)
	}
	return switchOff(host.Status(d), host.claudeStart(start, "project"))
}
