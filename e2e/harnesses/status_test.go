//go:build harnesses && linux

package harnesses

import (
	"os"
	"strings"
	"testing"
)

// Each of these makes a harness skip the hooks without a word, so status has to know of it.
func TestStatusKnowsWhatSwitchesHooksOff(t *testing.T) {
	addKey := func(s *scene, file, member string) {
		data, err := os.ReadFile(file)
		must(s.T, err)
		s.put(file, strings.Replace(string(data), "{", "{"+member+",", 1))
	}
	for name, c := range map[string]struct {
		driver
		do func(*scene)
	}{
		"claude, local settings": {claude, func(s *scene) { s.put(s.in(".claude/settings.local.json"), `{"disableAllHooks": true}`) }},
		"claude, user settings":  {claude, func(s *scene) { s.put(s.home+"/.claude/settings.json", `{"disableAllHooks": true}`) }},
		"claude, a wrong type":   {claude, func(s *scene) { addKey(s, s.in(".claude/settings.json"), `"permissions": {"allow": "Read"}`) }},
		"codex, an unknown key":  {codex, func(s *scene) { addKey(s, s.home+"/.codex/hooks.json", `"note": 1`) }},
		"codex, the feature": {codex, func(s *scene) {
			data, err := os.ReadFile(s.home + "/.codex/config.toml")
			must(s.T, err)
			s.put(s.home+"/.codex/config.toml", string(data)+"[features]\nhooks = false\n")
		}},
		"opencode, pure": {openCode, func(s *scene) { s.environment = append(s.environment, "OPENCODE_PURE=1") }},
		"pi, excluded":   {pi, func(s *scene) { s.put(s.home+"/.pi/agent/settings.json", `{"extensions": ["!sitedesk-*"]}`) }},
	} {
		t.Run(name, func(t *testing.T) {
			s := newScene(t, c.driver)
			s.install(s.account)
			c.do(s)
			s.status(s.account, "\tabsent")
			s.run(s.account, []step{allowed(s.write(s.in("secrets/x.env")), s.in("secrets/x.env"))})
		})
	}
}
