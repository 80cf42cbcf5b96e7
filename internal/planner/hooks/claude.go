package hooks

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

const disableHooks = "disableAllHooks"

// claudeIgnores finds what keeps Claude Code from running a file's hooks. It
// drops a whole settings file over one value of the wrong type, without a word
// when it runs unattended; these are the values that people commonly set.
func claudeIgnores(f hooksFile) *text.Error {
	wrong := func(at jsonedit.Value, what string) *text.Error {
		return f.fault(at, "Claude Code ignores this file, hooks included, because "+what, "correct it")
	}
	for key, value := range jsonedit.Children(f.doc.Root()) {
		if want := settingType(key.Str); want != "" && typeOf(value) != want {
			return wrong(value, key.Str+" is not "+want)
		}
		switch key.Str {
		case disableHooks:
			if value.Raw == "true" {
				return f.fault(value, disableHooks+" switches the guard off", "remove it")
			}
		case "permissions":
			for name, list := range jsonedit.Children(value) {
				if slices.Contains([]string{"allow", "deny", "ask", "additionalDirectories"}, name.Str) && !list.IsArray() {
					return wrong(list, "permissions."+name.Str+" is not a list")
				}
			}
		case "hooks":
			for _, group := range jsonedit.Children(jsonedit.Member(value, beforeEvent)) {
				if at, what := groupFault(group); what != "" {
					return wrong(at, "a "+beforeEvent+" entry "+what)
				}
			}
		}
	}
	return nil
}

func settingType(key string) string {
	switch key {
	case "model", "outputStyle", "apiKeyHelper", "language":
		return "a string"
	case "permissions", "env", "statusLine", "enabledPlugins", "sandbox":
		return "an object"
	case disableHooks, "includeCoAuthoredBy", "enableAllProjectMcpServers", "alwaysThinkingEnabled":
		return "true or false"
	}
	return ""
}

func typeOf(v jsonedit.Value) string {
	switch {
	case isString(v):
		return "a string"
	case v.IsObject():
		return "an object"
	case v.IsBool():
		return "true or false"
	}
	return ""
}

// groupFault says how a group of handlers is malformed, and where.
func groupFault(group jsonedit.Value) (jsonedit.Value, string) {
	handlers := handlersOf(group)
	if !handlers.Exists() {
		return group, `has no "hooks" list`
	}
	if matcher := jsonedit.Member(group, "matcher"); matcher.Exists() && !isString(matcher) {
		return matcher, "has a matcher that is not a string"
	}
	for _, handler := range jsonedit.Children(handlers) {
		switch kind := jsonedit.Member(handler, "type").Str; kind {
		case "command":
			if !isString(jsonedit.Member(handler, kind)) {
				return handler, "has no command"
			}
		case "prompt", "agent", "http", "mcp_tool":
		default:
			return handler, "has no known type"
		}
		if timeout := jsonedit.Member(handler, "timeout"); timeout.Exists() && timeout.Num <= 0 {
			return timeout, "has a timeout that is not a number above 0"
		}
	}
	return jsonedit.Value{}, ""
}

// isTrue reports a settings file that switches a key on.
func isTrue(raw, key string) bool {
	doc, err := jsonedit.ParseObject(raw)
	return err == nil && jsonedit.Member(doc.Root(), key).Raw == "true"
}

// machineSwitch names a setting outside any account that keeps hooks from running.
func machineSwitch() *text.Error {
	managed := "/etc/claude-code"
	if runtime.GOOS == "darwin" {
		managed = "/Library/Application Support/ClaudeCode"
	}
	files, _ := filepath.Glob(managed + "/managed-settings.d/*.json") // the pattern is well formed
	files = append(files, managed+"/managed-settings.json")
	if file, err := Claude.userFile(); err == nil {
		files = append(files, file)
	}
	for _, file := range files {
		raw, _ := fileio.ReadFile(file) // what cannot be read switches nothing
		for _, key := range [...]string{disableHooks, "allowManagedHooksOnly"} {
			if isTrue(raw, key) && (key == disableHooks || strings.HasPrefix(file, managed)) {
				return &text.Error{File: file, Cause: key + " switches the guard off", Cure: "remove it"}
			}
		}
	}
	return nil
}
