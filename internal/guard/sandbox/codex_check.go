package sandbox

import (
	"bytes"
	"os"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// The flags, and the starts of the configuration keys, that would override the profile.
var (
	codexOverridingFlags = []string{
		"-s", "--sandbox", "-a", "--ask-for-approval", "-P", "--permission-profile", "--add-dir",
		"--full-auto", "--approve-for-me", "--yolo", "--dangerously-bypass-approvals-and-sandbox",
	}
	codexOverridingKeys = []string{"sandbox", "permissions", "default_permissions", "approval_policy"}
)

// checkCodexFlags refuses a command line that has one of those.
func checkCodexFlags(args []string) error {
	for i, arg := range args {
		if arg == "--" {
			break
		}
		name, value, attached := strings.Cut(arg, "=")
		if len(arg) > 2 && arg[0] == '-' && arg[1] != '-' {
			name, value, attached = arg[:2], strings.TrimPrefix(arg[2:], "="), true
		}
		if !attached && i+1 < len(args) {
			value = args[i+1]
		}
		overrides := slices.Contains(codexOverridingFlags, name)
		if name == "-c" || name == "--config" {
			name += " " + value
			isSet := func(key string) bool { return strings.HasPrefix(strings.TrimSpace(value), key) }
			overrides = slices.ContainsFunc(codexOverridingKeys, isSet)
		}
		if overrides {
			return &text.Error{
				Code:  text.CodeUsage,
				Cause: "the sandbox is on, and " + name + " would override its profile",
				Cure:  "leave that out",
			}
		}
	}
	return nil
}

// codexFault says why Codex would not confine a command, or "".
func (s Scope) codexFault(transcript string) string {
	if os.Getenv(codexVariable) != s.codexID() {
		return "Codex was not started here with \"" + s.CodexStart() + "\""
	}
	// The profile can be changed while Codex runs. A session without a transcript cannot be checked for that.
	turn := jsonedit.Member(lastTurn(transcript), "payload")
	if !turn.Exists() {
		return ""
	}
	if jsonedit.Member(jsonedit.Member(turn, "active_permission_profile"), "id").Str != codexProfile ||
		jsonedit.Member(turn, "approval_policy").Str != "never" {
		return "Codex's permissions have been changed from those that \"" + s.CodexStart() + "\" gives it"
	}
	return ""
}

// lastTurn finds the latest turn's settings, reading ever more of the transcript's end.
func lastTurn(transcript string) (turn jsonedit.Value) {
	f, err := os.Open(transcript)
	if err != nil {
		return turn
	}
	defer f.Close()
	info, err := f.Stat()
	for size := int64(256 << 10); err == nil; size *= 8 {
		tail := make([]byte, min(size, info.Size()))
		_, err = f.ReadAt(tail, info.Size()-int64(len(tail)))
		at := bytes.LastIndex(tail, []byte(`"type":"turn_context"`))
		start, whole := bytes.LastIndexByte(tail[:max(at, 0)], '\n')+1, size >= info.Size()
		if at >= 0 && (start > 0 || whole) {
			line, _, _ := bytes.Cut(tail[start:], []byte("\n"))
			doc, _ := jsonedit.ParseObject(string(line)) // a line that is still being written says nothing
			return doc.Root()
		}
		if whole {
			break
		}
	}
	return turn
}
