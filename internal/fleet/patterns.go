package fleet

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// matches reports whether a pattern of Only or Exclude takes a name. A name always
// takes itself, even if it has a bracket in it, and may end in the slash that a shell completes.
func matches(pattern, name string) bool {
	pattern = strings.TrimSuffix(pattern, "/")
	matched, _ := filepath.Match(pattern, name) // Selector.Check has refused a malformed pattern.
	return matched || pattern == name
}

func hasWildcard(pattern string) bool {
	for i := 0; i < len(pattern); i++ {
		switch pattern[i] {
		case '\\':
			i++
		case '*', '?', '[':
			return true
		}
	}
	return false
}

// matching returns the main names of the directories that have a name matching a pattern.
func (t Targets) matching(patterns []string) map[string]bool {
	found := map[string]bool{}
	for _, pattern := range patterns {
		for _, name := range t.namesMatching(pattern) {
			found[t.mainName(name)] = true
		}
	}
	return found
}

func (t Targets) namesMatching(pattern string) (names []string) {
	if name := strings.TrimSuffix(pattern, "/"); !strings.ContainsAny(name, `\*?[`) {
		if _, listed := slices.BinarySearch(t.names, name); listed {
			return []string{name}
		}
		return nil
	}
	for _, name := range t.names {
		if matches(pattern, name) {
			names = append(names, name)
		}
	}
	return names
}

// checkPatterns refuses a name that matches no account, since a mistyped exclusion
// would change the very account that it was to spare. A wildcard may well match none.
func (t Targets) checkPatterns(s Selector) error {
	var refused []error
	check := func(flag string, patterns []string) {
		for _, pattern := range patterns {
			switch {
			case slices.ContainsFunc(t.namesMatching(pattern), t.mayBeAccount):
			case !s.AllowUnmatched && !hasWildcard(pattern):
				refused = append(refused, t.unmatched(flag, pattern))
			case s.Unmatched != nil:
				s.Unmatched(t.unmatched(flag, pattern))
			}
		}
	}
	check("--exclude", s.Exclude)
	check("--only", s.Only)
	return errors.Join(refused...)
}

func (t Targets) unmatched(flag, pattern string) error {
	fault := &text.Error{
		File:  t.root,
		Code:  text.CodeNoAccounts,
		Cause: fmt.Sprintf("%s %q matches no account", flag, pattern),
	}
	if hasWildcard(pattern) {
		return fault
	}
	// A root has few directories that are no accounts, so only the nearest ones are opened.
	for names := slices.Clone(t.names); len(names) > 0 && fault.Cure == ""; {
		nearest := text.Nearest(filepath.Base(pattern), names)
		if nearest == "" {
			break
		}
		if t.mayBeAccount(nearest) {
			fault.Cure = fmt.Sprintf("the nearest name is %q", nearest)
		}
		names = slices.DeleteFunc(names, func(name string) bool { return name == nearest })
	}
	return fault
}
