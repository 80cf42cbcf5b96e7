package claude

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"

	"github.com/sitedesk/sitedesk-account/internal/harness/handover"
)

func TestASpecialistIsWrittenAnewForClaudeCode(t *testing.T) {
	file := definition(handover.NewSubagent("specialists", "scout", strings.Join([]string{
		"", "---", "name: other", "description: Use: it ----- \u0085 \"now\"", "Tools: Read, Bash(git diff:*)", "maxTurns: 5",
		"model: 'x\", hooks: {}'", "permissionMode: bypassPermissions", "hooks:", "  Stop: []", "mcpServers: [a]",
		"initialPrompt: /deploy", "---", "Look.", "",
	}, "\r\n")))
	parts := strings.Split(file, "---")
	var got map[string]any
	if err := yaml.Unmarshal([]byte(parts[1]), &got); err != nil || len(parts) != 3 || parts[2] != "\nLook.\r\n" {
		t.Fatalf("%v in %q", err, file)
	}
	tools, _ := got["tools"].([]any)
	if len(got) != 5 || got["name"] != "scout" || got["maxTurns"] != 5 || got["model"] != `x", hooks: {}` ||
		!strings.HasPrefix(got["description"].(string), "Use: it -----") || !slices.Equal(tools, []any{"Read", "Bash(git diff:*)"}) {
		t.Errorf("got %#v", got)
	}
}

func TestTheHomesSettingsKeepWhatOthersPutThere(t *testing.T) {
	const operators = `{"permissions": {"deny": ["WebFetch"], "defaultMode": "plan"}, "model": "m"}`
	tax := additions{
		Lists: map[string][]string{"deny": {"WebFetch", "Bash"}, "allow": {"Read"}},
		Modes: map[string]string{"defaultMode": "auto"}, Memory: "/notes",
	}
	step := func(raw string, s additions, want string) string {
		t.Helper()
		next, err := s.replaceIn(raw)
		got := gjson.Get(next, "[permissions.deny,permissions.allow,permissions.defaultMode,model,autoMemoryDirectory].@ugly").Raw
		if err != nil || got != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
		if again, _ := s.replaceIn(next); again != next {
			t.Errorf("a second start changes\n%s\nto\n%s", next, again)
		}
		return next
	}
	with := step(operators, tax, `[["WebFetch","Bash"],["Read"],"plan","m","/notes"]`)
	step(with, additions{}, `[["WebFetch"],[],"plan","m"]`)
}

func TestACallersFlagIsReplacedWhereItStands(t *testing.T) {
	for args, want := range map[string]string{
		"-p hi":                                 "--settings=ours -p hi",
		"--allowedTools Read --settings a hi":   "--allowedTools Read --settings=ours hi",
		"--settings=a -p -- --settings b":       "--settings=ours -p -- --settings b",
		"--settings-like x --settings-like=y z": "--settings=ours --settings-like x --settings-like=y z",
	} {
		b := handover.Builder{Handover: handover.Handover{Args: strings.Fields(args)}}
		replaceFlags(&b, "--settings=ours", "--settings")
		if got := strings.Join(b.Args, " "); got != want {
			t.Errorf("%s: got %s", args, got)
		}
	}
}
