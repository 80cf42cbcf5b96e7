//go:build harnesses && linux

package harnesses

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// withSpecialist gives a scene the specialist scout, and returns what status
// reports and the play that loads the specialists as Claude Code's plugin.
func withSpecialist(t *testing.T, file string, args ...string) (findings string, p play) {
	s := newScene(t, claude)
	s.put(s.in("specialists/agents/scout.md"), file)
	status := exec.Command(binary, "status", s.account)
	status.Env = s.environment
	out, err := status.CombinedOutput()
	must(t, err)
	argv := slices.Concat([]string{programs + "/claude"}, s.args, []string{"--plugin-dir", s.in("specialists")}, args)
	return string(out), play{Argv: argv, Env: s.environment, Dir: s.account}
}

func TestMisreadIsReportedExactlyWhereClaudeCodeGrantsAllTools(t *testing.T) {
	const file = "---\nname: scout\ndescription: Looks around.\ntools: Read\n---\nLook.\n"
	for name, file := range map[string]string{
		"plain":            file,
		"CRLF":             strings.ReplaceAll(file, "\n", "\r\n"),
		"byte order mark":  "\ufeff" + file,
		"UTF-16":           "\xff\xfe" + strings.Join(strings.Split(file, ""), "\x00") + "\x00",
		"CR":               strings.ReplaceAll(file, "\n", "\r"),
		"no name":          strings.Replace(file, "name: scout\n", "", 1),
		"a colon":          strings.Replace(file, "Looks", "Use: looks", 1),
		"unindented text":  strings.Replace(file, "around.", "around.\n<example>\nuser: hi\nuser: ho\n</example>", 1),
		"a stray line":     strings.Replace(file, "around.", "around\nand reports.", 1),
		"dashes in a line": strings.Replace(file, "around.", "around --- far.", 1),
		"blank line above": "\n" + file,
		"indented":         " " + file,
		"never closed":     strings.Replace(file, "\n---\n", "\n", 1),
		"closed by dots":   strings.Replace(file, "\n---\n", "\n...\n", 1),
		"tools twice":      strings.Replace(file, "tools: Read", "tools: Read\ntools: Read, Bash", 1),
		"Tools":            strings.Replace(file, "tools:", "Tools:", 1),
	} {
		t.Run(name, func(t *testing.T) {
			findings, p := withSpecialist(t, file, "--agent", "specialists:scout")
			offered := perform(t, p).Offered
			if len(offered) == 0 || slices.Contains(offered, "Bash") != strings.Contains(findings, "op=misread") {
				t.Errorf("the specialist has the tools %v, and status says:\n%s", offered, findings)
			}
		})
	}
}

func TestClaudeCodeNamesASpecialistByItsFrontmatter(t *testing.T) {
	findings, p := withSpecialist(t, "---\nname: ranger\ndescription: Looks around.\n---\nLook.\n")
	p.Calls = []call{use("Agent", object{"subagent_type": "specialists:scout", "description": "scripted", "prompt": prompt})}
	told := perform(t, p).Told[0]
	if !strings.Contains(told, "not found") || !strings.Contains(told, "specialists:ranger") || !strings.Contains(findings, "leads nowhere") {
		t.Errorf("the model is told %.600s\nand status says:\n%s", told, findings)
	}
}
