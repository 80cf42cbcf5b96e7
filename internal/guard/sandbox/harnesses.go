package sandbox

import (
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// The harnesses.
const (
	Claude   = "claude"
	Codex    = "codex"
	OpenCode = "opencode"
	Pi       = "pi"
)

// UserHome is the home of the user who runs this.
func UserHome() (string, error) {
	if os.Getenv("HOME") == "" {
		return "", text.WithCode(text.CodeUsage, errors.New("HOME is not set; set it to the home of the user who runs the agents"))
	}
	return filepath.Abs(os.Getenv("HOME"))
}

// HarnessDir is where a harness keeps the settings of the user who runs this.
func HarnessDir(harness string) (string, error) {
	variable, underHome, sub := "CLAUDE_CONFIG_DIR", ".claude", ""
	switch harness {
	case Codex:
		variable, underHome = "CODEX_HOME", ".codex"
	case OpenCode:
		variable, underHome, sub = "XDG_CONFIG_HOME", ".config", "opencode"
	case Pi:
		variable, underHome = "PI_CODING_AGENT_DIR", ".pi/agent"
	}
	dir := os.Getenv(variable)
	switch {
	case dir == "":
		home, err := UserHome()
		if err != nil {
			return "", err
		}
		dir = filepath.Join(home, underHome)
	case harness == Codex:
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved // as Codex spells it in its trust records
		}
	case harness == Pi:
		dir = PiPath(dir)
	}
	return filepath.Abs(filepath.Join(dir, sub))
}

// PiPath reads a path as pi does, which takes ~ and file URLs where no shell has expanded them.
func PiPath(name string) string {
	if name == "~" || strings.HasPrefix(name, "~/") {
		return os.Getenv("HOME") + name[1:]
	}
	if u, err := url.Parse(name); err == nil && strings.HasPrefix(name, "file://") {
		return u.Path
	}
	return name
}

// harnessPlaces lists where the harnesses keep their settings, logins and transcripts.
func harnessPlaces() []string {
	places := []string{os.Getenv("OPENCODE_CONFIG"), os.Getenv("OPENCODE_CONFIG_DIR")}
	if data := os.Getenv("XDG_DATA_HOME"); data != "" {
		places = append(places, data+"/opencode")
	}
	for _, h := range [...]string{Claude, Codex, OpenCode, Pi} {
		if dir, err := HarnessDir(h); err == nil && !inShellHome(dir) {
			places = append(places, dir)
		}
	}
	for _, home := range outerHomes() {
		places = append(places, HarnessPlacesIn(home)...)
	}
	return places
}

// HarnessPlacesIn lists the harnesses' usual places in a home.
func HarnessPlacesIn(home string) (places []string) {
	for _, name := range [...]string{
		".claude", ".claude.json", ".codex", ".pi", ".opencode",
		".config/opencode", ".cache/opencode", ".local/share/opencode", ".local/state/opencode",
	} {
		places = append(places, home+"/"+name)
	}
	return places
}
