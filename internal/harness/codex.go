package harness

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// codexHooks is what Codex 0.177.3 demands of hooks.json. It does not look into events that it does not know.
var codexHooks = sync.OnceValue(func() shape {
	str := is("a string", isString)
	count := orNull(is("a whole number", func(v jsonedit.Value) bool {
		_, err := strconv.ParseUint(v.Raw, 10, 64)
		return err == nil
	}))
	onFailure := orNull(oneOf("continue", "block"))
	handler := byType(map[string]shape{
		"command": record(keys{
			"type! command!": str, "statusMessage commandWindows command_windows": orNull(str),
			"timeout additionalContextLimit": count, "async": is("true or false", jsonedit.Value.IsBool), "onFailure": onFailure,
		}),
		"mcp_tool": record(
			keys{
				"type! server! tool!": str,
				"input":               mapOf(anything),
				"timeout":             count,
				"statusMessage":       orNull(str),
				"onFailure":           onFailure,
			},
		),
		"prompt": anything,
		"agent":  anything,
	})
	return record(keys{
		"description": orNull(str),
		"hooks": record(keys{
			`Interrupt PermissionRequest PostCompact PostModelRequest PostToolUse PreCompact PreModelRequest PreToolUse
			SessionEnd SessionStart Stop SubagentStart SubagentStop UserPromptSubmit`: listOf(record(keys{"matcher": orNull(str), "hooks": listOf(handler)})),
		}),
		"*": func(v jsonedit.Value) *misfit { return &misfit{at: v, problem: "is a key that it does not know"} },
	})
})

// codexDrops finds what makes Codex ignore a whole hooks file.
func codexDrops(f hooksFile) *text.Error {
	const because = "Codex ignores this file because "
	root := f.doc.Root()
	if f.doc.Raw() != f.doc.Text {
		return f.fault(root, because+"it is not UTF-8 without a byte order mark", "save it as that")
	}
	if m := codexHooks()(root); m != nil && root.Exists() {
		return f.fault(m.at, because+m.String(), "correct it")
	}
	return nil
}

const (
	codexSystemDir   = "/etc/codex"
	codexProjectFile = ".codex/config.toml"
)

// codexLayer is one source of Codex's configuration.
type codexLayer struct {
	name string
	table
}

// readCodexLayer reads a file that does not parse as empty. Codex would not start with it.
func readCodexLayer(name string) codexLayer {
	t, _ := parseTOML(strings.TrimPrefix(readOrEmpty(name), "\ufeff"))
	return codexLayer{name, t}
}

// codexSetting returns the value of the last layer that has one at a path of keys, and that layer's name.
func codexSetting(layers []codexLayer, path ...string) (value any, name string) {
	for _, l := range slices.Backward(layers) {
		if value := l.get(path...); value != nil {
			return value, l.name
		}
	}
	return nil, ""
}

// codexLayers lists the configuration of a start. A later layer wins.
func codexLayers(user codexLayer, start Start) []codexLayer {
	layers := []codexLayer{readCodexLayer(codexSystemDir + "/config.toml"), user}
	for _, profile := range start.values("-p", "--profile") {
		layers = append(layers, readCodexLayer(filepath.Join(filepath.Dir(user.name), profile+".config.toml")))
	}
	var last []codexLayer
	for _, override := range start.values("-c", "--config") {
		t, _ := parseTOML(override) // what is no TOML is taken as a string, which switches nothing
		last = append(last, codexLayer{"--config", t})
	}
	for _, flag := range [...]string{"--enable", "--disable"} {
		for _, feature := range start.values(flag) {
			last = append(last, codexLayer{flag, table{"features": map[string]any{feature: flag == "--enable"}}})
		}
	}
	last = append(last, readCodexLayer(codexSystemDir+"/managed_config.toml"))

	dir := start.Dir
	for _, to := range start.values("-C", "--cd") {
		dir = resolve(start.Dir, to)
	}
	if dir == "" {
		return append(layers, last...)
	}
	// Each folder from the repository's root down may have a file, if the project is trusted.
	resolved, _ := filepath.EvalSymlinks(dir)
	resolved = cmp.Or(resolved, dir)
	root, known := projectRoot(resolved), slices.Concat(layers, last)
	for at := resolved; ; at = filepath.Dir(at) {
		var level any
		for _, key := range [...]string{at, root, projectRoot(dir)} {
			if level == nil {
				level, _ = codexSetting(known, "projects", key, "trust_level")
			}
		}
		if level == "trusted" || level == nil && start.hasFlag("--trust") != "" {
			last = slices.Insert(last, 0, readCodexLayer(filepath.Join(at, codexProjectFile)))
		}
		if at == root {
			return append(layers, last...)
		}
	}
}

// codexFeatureOff finds the setting that switches hooks off. The feature's older name counts only without the newer.
func codexFeatureOff(layers []codexLayer, tables ...string) (fault *text.Error, given bool) {
	for _, feature := range [...]string{"hooks", "codex_hooks"} {
		for _, in := range tables {
			switch on, file := codexSetting(layers, in, feature); on {
			case true:
				return nil, true
			case false:
				return &text.Error{File: file, Cause: "it sets " + in + "." + feature + " to false", Cure: "remove that"}, true
			}
		}
	}
	return nil, false
}

// codexStops finds what keeps all of a user's hooks from running.
func codexStops(user codexLayer, start Start) *text.Error {
	if flag := start.hasFlag("--ignore-user-config"); flag != "" {
		return flagFault(flag, "starts Codex without its trust in the hooks")
	}
	required := readCodexLayer(codexSystemDir + "/requirements.toml")
	if required.get("allow_managed_hooks_only") == true {
		return &text.Error{
			File:  required.name,
			Cause: "allow_managed_hooks_only keeps a user's hooks from running",
			Cure:  "remove it",
		}
	}
	fault, pinned := codexFeatureOff([]codexLayer{required}, "features", "feature_requirements")
	if !pinned {
		fault, _ = codexFeatureOff(codexLayers(user, start), "features")
	}
	return fault
}

func codexStatus(f hooksFile, j judge, start Start) []Row {
	user := codexLayer{name: codexConfigBeside(f.name)}
	raw, err := readOptional(user.name)
	if err == nil {
		user.table, err = parseTOML(strings.TrimPrefix(raw, "\ufeff"))
	}
	if err != nil {
		return switchOff(j.rows(f), &text.Error{Cause: text.InFile(user.name, err).Error()})
	}
	j.trust = func(e entry) (State, string) {
		switch key := trustKey(f.name, e); {
		case user.get("hooks", "state", key, "enabled") == false:
			return Absent, user.name + " switches this hook off; switch it on with /hooks in Codex"
		case user.get("hooks", "state", key, digestKey) != trustDigest(e):
			return AwaitingTrust, trustStep
		}
		return Enforced, ""
	}
	return switchOff(j.rows(f), cmp.Or(codexStops(user, start), codexDrops(f)))
}
