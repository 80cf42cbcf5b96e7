// Package codex knows Codex: where its hooks are, its trust in them, what keeps it from
// running them, and how a start hands it an account.
package codex

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
)

// Drops finds what makes Codex ignore a whole hooks file.
func Drops(f hookfile.File) *text.Error {
	const because = "Codex ignores this file because "
	root := f.Doc.Root()
	if f.Doc.Raw() != f.Doc.Text {
		return f.Fault(root, because+"it is not UTF-8 without a byte order mark", "save it as that")
	}
	if m := hooksShape()(root); m != nil && root.Exists() {
		return f.Fault(m.At, because+m.String(), "correct it")
	}
	return nil
}

// Where its other configuration lies. A project's is given from the project.
const (
	systemDir   = "/etc/codex"
	ProjectFile = ".codex/config.toml"
)

// Layer is one source of Codex's configuration.
type Layer struct {
	name string
	table
}

// ReadLayer reads a file that does not parse as empty. Codex would not start with it.
func ReadLayer(name string) Layer {
	t, _ := parseTOML(strings.TrimPrefix(hookfile.ReadOrEmpty(name), "\ufeff"))
	return Layer{name, t}
}

// settingOf returns the value of the last layer that has one at a path of keys, and that layer's name.
func settingOf(layers []Layer, path ...string) (value any, name string) {
	for _, l := range slices.Backward(layers) {
		if value := l.get(path...); value != nil {
			return value, l.name
		}
	}
	return nil, ""
}

// layersOf lists the configuration of a start. A later layer wins.
func layersOf(user Layer, start cmdline.Start) []Layer {
	layers := []Layer{ReadLayer(systemDir + "/config.toml"), user}
	for _, profile := range start.Values("-p", "--profile") {
		layers = append(layers, ReadLayer(filepath.Join(filepath.Dir(user.name), profile+".config.toml")))
	}
	var last []Layer
	for _, override := range start.Values("-c", "--config") {
		t, _ := parseTOML(override) // what is no TOML is taken as a string, which switches nothing
		last = append(last, Layer{"--config", t})
	}
	for _, flag := range [...]string{"--enable", "--disable"} {
		for _, feature := range start.Values(flag) {
			last = append(last, Layer{flag, table{"features": map[string]any{feature: flag == "--enable"}}})
		}
	}
	last = append(last, ReadLayer(systemDir+"/managed_config.toml"))

	dir := start.Dir
	for _, to := range start.Values("-C", "--cd") {
		dir = hookfile.Resolve(start.Dir, to)
	}
	if dir == "" {
		return append(layers, last...)
	}
	// Each folder from the repository's root down may have a file, if the project is trusted.
	resolved, _ := filepath.EvalSymlinks(dir)
	resolved = cmp.Or(resolved, dir)
	root, known := cmdline.ProjectRoot(resolved), slices.Concat(layers, last)
	for at := resolved; ; at = filepath.Dir(at) {
		var level any
		for _, key := range [...]string{at, root, cmdline.ProjectRoot(dir)} {
			if level == nil {
				level, _ = settingOf(known, "projects", key, "trust_level")
			}
		}
		if level == "trusted" || level == nil && start.HasFlag("--trust") != "" {
			last = slices.Insert(last, 0, ReadLayer(filepath.Join(at, ProjectFile)))
		}
		if at == root {
			return append(layers, last...)
		}
	}
}

// FeatureOff finds the setting that switches hooks off. The feature's older name counts only without the newer.
func FeatureOff(layers []Layer, tables ...string) (fault *text.Error, given bool) {
	for _, feature := range [...]string{"hooks", "codex_hooks"} {
		for _, in := range tables {
			switch on, file := settingOf(layers, in, feature); on {
			case true:
				return nil, true
			case false:
				return &text.Error{File: file, Cause: "it sets " + in + "." + feature + " to false", Cure: "remove that"}, true
			}
		}
	}
	return nil, false
}

// Stops finds what keeps all of a user's hooks from running.
func Stops(user Layer, start cmdline.Start) *text.Error {
	if flag := start.HasFlag("--ignore-user-config"); flag != "" {
		return cmdline.FlagFault(flag, "starts Codex without its trust in the hooks")
	}
	required := ReadLayer(systemDir + "/requirements.toml")
	if required.get("allow_managed_hooks_only") == true {
		return &text.Error{
			File:  required.name,
			Cause: "allow_managed_hooks_only keeps a user's hooks from running",
			Cure:  "remove it",
		}
	}
	fault, pinned := FeatureOff([]Layer{required}, "features", "feature_requirements")
	if !pinned {
		fault, _ = FeatureOff(layersOf(user, start), "features")
	}
	return fault
}

// UserFile holds the user's hooks. The path is from the harness's folder in the home.
const UserFile = "hooks.json"

// Dialect is the form of its hooks.
var Dialect = hookfile.Dialect{FileTools: "apply_patch", Digests: true}

// ReadConfig reads the user's configuration, which lies beside the hooks.
func ReadConfig(hooksPath string) (Layer, error) {
	config := Layer{name: ConfigBeside(hooksPath)}
	raw, err := hookfile.ReadOptional(config.name)
	if err == nil {
		config.table, err = parseTOML(strings.TrimPrefix(raw, "\ufeff"))
	}
	return config, text.InFile(config.name, err)
}
