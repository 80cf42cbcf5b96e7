// Package pi knows pi: the extension that calls the guard, what keeps it from loading
// that, and how a start hands it an account.
package pi

import (
	"cmp"
	_ "embed"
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
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookscript"
)

// UserFile holds the user's hooks. The path is from the harness's folder in the home.
const UserFile = "extensions/" + hookscript.Name

//go:embed guard.js
var guardScript string

// Script is the text of that file, for hooks that run a program.
func Script(program string) string { return hookscript.Text(program, guardScript) }

// Skips finds what keeps pi 1.11.0 from loading the script.
func Skips(script string, start cmdline.Start) *text.Error {
	isScript := func(name string) bool { return fileio.SameFile(sandbox.PiPath(name), script) }
	if slices.ContainsFunc(start.Values("-e", "--extension"), isScript) {
		return nil
	}
	dir := filepath.Dir(filepath.Dir(script))
	for _, other := range start.Values("--agent-dir") {
		if !fileio.SameFile(sandbox.PiPath(other), dir) {
			return &text.Error{
				Cause: "--agent-dir has pi read other extensions",
				Cure:  "set PI_CODING_AGENT_DIR instead, and run hooks install --home --harness pi",
			}
		}
	}
	if flag := start.HasFlag("--no-extensions", "-ne"); flag != "" {
		return cmdline.FlagFault(flag, "starts pi without its extensions")
	}
	return judgeSettings(dir, script)
}

// judgeSettings reads the list of extensions in the settings in dir. There a plain entry adds a file, "!" excludes
// a pattern, "+" brings a file back, and "-" overrides them all.
func judgeSettings(dir, script string) *text.Error {
	settings := hookfile.ParseSettings(dir+"/settings.json", hookfile.ReadOrEmpty(dir+"/settings.json"))
	const plain = 0
	bySign := map[byte]jsonedit.Value{}
	for _, v := range jsonedit.Children(jsonedit.Member(settings.Doc.Root(), "extensions")) {
		if v.Str == "" {
			continue
		}
		sign, name := v.Str[0], sandbox.PiPath(v.Str[1:])
		var meansScript bool
		switch sign {
		case '!':
			meansScript = matchesGlob(name, hookscript.Name) || matchesGlob(name, UserFile) || matchesGlob(name, script)
		case '+', '-':
			name = strings.TrimPrefix(name, "./")
			meansScript = name == script || name == UserFile
		default:
			sign = plain
			meansScript = fileio.SameFile(hookfile.Resolve(dir, sandbox.PiPath(v.Str)), script)
		}
		if meansScript {
			bySign[sign] = v
		}
	}
	excluded := bySign['-']
	if !excluded.Exists() && !bySign['+'].Exists() {
		excluded = bySign['!']
	}
	switch {
	case excluded.Exists():
		return settings.Fault(excluded, "it excludes the extension with "+excluded.Raw, "remove that")
	case bySign[plain].Exists():
		return nil
	}
	return overlooks(script)
}

// overlooks finds a file in the extensions folder that hides the script.
func overlooks(script string) *text.Error {
	const orList = `, or add "extensions/` + hookscript.Name + `" to "extensions" in pi's settings.json`
	dir := filepath.Dir(script)
	manifest := hookfile.ParseSettings(dir+"/package.json", hookfile.ReadOrEmpty(dir+"/package.json"))
	var listed *text.Error
	for _, v := range jsonedit.Children(hookfile.LookUp([]hookfile.File{manifest}, "pi", "extensions").Value) {
		if fileio.SameFile(hookfile.Resolve(dir, v.Str), script) {
			return nil
		}
		if _, err := os.Stat(hookfile.Resolve(dir, v.Str)); err == nil && jsonedit.IsString(v) {
			listed = cmp.Or(listed, manifest.Fault(v, "pi loads only the extensions that it lists", "list "+hookscript.Name+" too"+orList))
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
		for i, line := range strings.Split(strings.TrimPrefix(hookfile.ReadOrEmpty(name), "\ufeff"), "\n") {
			rule, negated := strings.CutPrefix(strings.TrimRight(line, " \r"), "!")
			if !matches(strings.TrimPrefix(rule, "/"), hookscript.Name, pattern.NoGlobCase) {
				continue
			}
			ignored = nil
			if !negated {
				ignored = &text.Error{
					File:  name,
					Line:  i + 1,
					Cause: "pi loads no extension that it ignores",
					Cure:  "add the line !" + hookscript.Name + " below" + orList,
				}
			}
		}
	}
	return ignored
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
