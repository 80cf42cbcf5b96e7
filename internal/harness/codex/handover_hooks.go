package codex

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
	"github.com/sitedesk/sitedesk-account/internal/plugin"
)

// pluginEvents are Codex's names, in a trust record, for the events of Claude Code that it has.
var pluginEvents = map[string]string{
	"PreToolUse": "pre_tool_use", "PostToolUse": "post_tool_use", "PermissionRequest": "permission_request",
	"SessionStart": "session_start", "UserPromptSubmit": "user_prompt_submit", "Stop": "stop",
	"SubagentStart": "subagent_start", "SubagentStop": "subagent_stop",
	"PreCompact": "pre_compact", "PostCompact": "post_compact",
}

// giveHooks declares each hook in a group of its own, and trusts exactly those.
func giveHooks(b *handover.Builder) {
	groups, trusted := map[string][]string{}, map[string]string{}
	for _, p := range b.Plugins {
		for _, hook := range p.Hooks {
			event := pluginEvents[hook.Event]
			if event == "" || hook.Type != "command" || hook.If != "" || hook.Async {
				b.Lack(handover.PluginHooks, p.Namespace+":"+hook.Event, whyCodexHooks)
				continue
			}
			group, digest := pluginHook(b, p, hook, event)
			key := fmt.Sprintf("/<session-flags>/config.toml:%s:%d:0", event, len(groups[hook.Event]))
			trusted[key] = tomlTable(map[string]string{digestKey: tomlString(digest)})
			groups[hook.Event] = append(groups[hook.Event], group)
		}
	}
	for _, event := range slices.Sorted(maps.Keys(groups)) {
		setConfig(b, "hooks."+event, "["+strings.Join(groups[event], ",")+"]")
	}
	if len(trusted) > 0 {
		setConfig(b, "hooks.state", tomlTable(trusted))
	}
}

func pluginHook(b *handover.Builder, p *plugin.Parts, hook plugin.Hook, event string) (group, digest string) {
	identity := hookIdentity{event: event, command: b.Preamble(p) + hook.Command, timeout: int64(math.Ceil(hook.Timeout))}
	if hook.Args != nil {
		identity.command = b.Preamble(p) + handover.ShellWords(hook.Command, hook.Args)
	}
	identity.timeout = cmp.Or(max(identity.timeout, 0), defaultTimeout)
	handler := tomlTable(map[string]string{
		"type": `"command"`, "command": tomlString(identity.command), "timeout": fmt.Sprint(identity.timeout),
	})
	members := map[string]string{"hooks": "[" + handler + "]"}
	if hook.Matcher != "" && event != "stop" && event != "user_prompt_submit" { // Those two take no matcher.
		identity.matcher, members["matcher"] = &hook.Matcher, tomlString(hook.Matcher)
	}
	return tomlTable(members), identity.digest()
}
