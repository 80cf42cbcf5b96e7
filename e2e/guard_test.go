package e2e

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// toolCall is Claude Code's envelope for a tool with one string as its input.
func toolCall(tool, key, value string) string {
	data, _ := json.Marshal(map[string]string{key: value}) // strings cannot fail
	return fmt.Sprintf(`{"hook_event_name": "PreToolUse", "tool_name": %q, "tool_input": %s}`, tool, data)
}

// guardCommand is the hook of the sample account with no deny fence, with an envelope to read.
func (s *sandbox) guardCommand(envelope string) *exec.Cmd {
	cmd := s.command("guard", "--account", noFence)
	cmd.Stdin = strings.NewReader(envelope)
	cmd.Env = append(cmd.Env, "TMPDIR="+s.dir)
	return cmd
}

func TestGuardBlocksTheFiveNamesOnlyAfterReconcile(t *testing.T) {
	s := newSandbox(t)
	each := func(check func(name string, got outcome) bool) {
		t.Helper()
		for _, top := range []string{"account.json", "SCHEMA.md", "secrets", ".claude", ".git"} {
			for _, name := range []string{top, top + "/a/b.txt"} {
				for tool, key := range map[string]string{"Write": "file_path", "Edit": "file_path", "MultiEdit": "file_path", "NotebookEdit": "notebook_path"} {
					if got := capture(t, s.guardCommand(toolCall(tool, key, name))); !check(name, got) {
						t.Errorf("%s %s: %v", tool, name, got)
					}
				}
			}
		}
	}
	each(func(_ string, got outcome) bool { return got == outcome{} })
	s.ok("reconcile", noFence)
	each(func(name string, got outcome) bool {
		return got.code == 2 && got.stdout == "" && strings.HasPrefix(got.stderr, "[fs-guard] blocked path="+name+" reason=account-machinery\nBlocked: ")
	})
}

func TestGuardEnvelopeLimit(t *testing.T) {
	s := newSandbox(t)
	const head, tail = `{"tool_name": "Write", "tool_input": {"content": "`, `", "file_path": "output/x"}}`
	envelope := head + strings.Repeat("x", 64<<20-len(head)-len(tail)) + tail
	if got := capture(t, s.guardCommand(envelope)); got.code != 0 {
		t.Errorf("at the limit: %v", got)
	}
	if got := capture(t, s.guardCommand(envelope+"\n")); got.code != 2 || !strings.Contains(got.stderr, "limit of 64 MiB") {
		t.Errorf("past the limit: %v", got)
	}
}

func TestGuardBlocksWhenNobodyReadsItsMessage(t *testing.T) {
	r, w, err := os.Pipe()
	must(t, err)
	defer w.Close()
	must(t, r.Close())
	cmd := newSandbox(t).guardCommand(toolCall("Write", "file_path", "stray"))
	cmd.Stderr = w
	err = cmd.Run()
	if cmd.ProcessState.ExitCode() != 2 {
		t.Errorf("got %v", err)
	}
}
