package harness

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
)

// piSkips finds what keeps pi 1.11.0 from loading the script.
func piSkips(script string, start Start) *text.Error {
	if slices.ContainsFunc(
		start.values("-e", "--extension"),
		func(name string) bool { return fileio.SameFile(sandbox.PiPath(name), script) },
	) {
		return nil
	}
	dir := filepath.Dir(filepath.Dir(script))
	for _, other := range start.values("--agent-dir") {
		if !fileio.SameFile(sandbox.PiPath(other), dir) {
			return &text.Error{
				Cause: "--agent-dir has pi read other extensions",
				Cure:  "set PI_CODING_AGENT_DIR instead, and run hooks install --home --harness pi",
			}
		}
	}
	if flag := start.hasFlag("--no-extensions", "-ne"); flag != "" {
		return flagFault(flag, "starts pi without its extensions")
	}

	// In the settings, a plain entry adds a file, "!" takes a pattern, "+" brings a file back, and "-" overrides them all.
	settings := jsonFile(dir+"/settings.json", readOrEmpty(dir+"/settings.json"))
	by := map[byte]jsonedit.Value{}
	for _, v := range jsonedit.Children(jsonedit.Member(settings.doc.Root(), "extensions")) {
		if v.Str == "" {
			continue
		}
		sign, name := v.Str[0], sandbox.PiPath(v.Str[1:])
		switch sign {
		case '!':
			if slices.ContainsFunc(
				[]string{scriptName, "extensions/" + scriptName, script},
				func(s string) bool { return matchesGlob(name, s) },
			) {
				by[sign] = v
			}
		case '+', '-':
			name = strings.TrimPrefix(name, "./")
			if name == script || name == "extensions/"+scriptName {
				by[sign] = v
			}
		default:
			if fileio.SameFile(resolve(dir, sandbox.PiPath(v.Str)), script) {
				by[0] = v
			}
		}
	}
	excluded := by['-']
	if !excluded.Exists() && !by['+'].Exists() {
		excluded = by['!']
	}
	switch {
	case excluded.Exists():
		return settings.fault(excluded, "it excludes the extension with "+excluded.Raw, "remove that")
	case by[0].Exists():
		return nil
	}
	return piOverlooks(script)
}

// piOverlooks finds a file in the extensions folder that hides the script.
func piOverlooks(script string) *text.Error {
	const orList = `, or add "extensions/` + scriptName + `" to "extensions" in pi's settings.json`
	dir := filepath.Dir(script)
	manifest := jsonFile(dir+"/package.json", readOrEmpty(dir+"/package.json"))
	var listed *text.Error
	for _, v := range jsonedit.Children(lookUp([]hooksFile{manifest}, "pi", "extensions").value) {
		if fileio.SameFile(resolve(dir, v.Str), script) {
			return nil
		}
		if _, err := os.Stat(resolve(dir, v.Str)); err == nil && isString(v) {
			listed = cmp.Or(listed, manifest.fault(v, "pi loads only the extensions that it lists", "list "+scriptName+" too"+orList))
		}
	}
	if listed != nil {
		return listed
	}
	for _, index := range [...]string{dir + "/index.ts", dir + "/index.js"} {
		if _, err := os.Stat(index); err == nil {
			return &text.Error{
				File:  index,
				Cause: "pi loads it in place of every other extension in its folder",
				Cure:  "rename it" + orList,
			}
		}
	}
	var ignored *text.Error // the last rule that matches decides
	for _, name := range [...]string{dir + "/.gitignore", dir + "/.ignore", dir + "/.fdignore"} {
		for i, line := range strings.Split(strings.TrimPrefix(readOrEmpty(name), "\ufeff"), "\n") {
			rule, negated := strings.CutPrefix(strings.TrimRight(line, " \r"), "!")
			if !matches(strings.TrimPrefix(rule, "/"), scriptName, pattern.NoGlobCase) {
				continue
			}
			ignored = nil
			if !negated {
				ignored = &text.Error{
					File:  name,
					Line:  i + 1,
					Cause: "pi loads no extension that it ignores",
					Cure:  "add the line !" + scriptName + " below" + orList,
				}
			}
		}
	}
	return ignored
}

func resolve(dir, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(dir, name)
}

// matchesGlob is matches with alternatives in braces or in @(...).
func matchesGlob(glob, name string) bool {
	word := &syntax.Word{Parts: []syntax.WordPart{&syntax.Lit{Value: glob}}}
	syntax.SplitBraces(word)
	for alternative, err := range expand.BracesSeq(nil, word) {
		if err == nil && matches(alternative.Lit(), name, pattern.ExtendedOperators) {
			return true
		}
	}
	return false
}

// matches reports whether a whole path matches a pattern, in which ** crosses folders.
func matches(glob, name string, mode pattern.Mode) bool {
	expr, err := pattern.Regexp(glob, mode|pattern.Filenames|pattern.EntireString)
	if err != nil {
		return false
	}
	matched, _ := regexp.MatchString(expr, name) // a malformed pattern matches nothing
	return matched
}
