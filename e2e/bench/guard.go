//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

func (b *bench) guard() {
	turns := b.scaled(600)
	account := b.releasedRoot(b.newReleases(realSpecialists), 8) + "/" + accountName(0)
	snapshots := must(os.MkdirTemp(b.dir, "snapshots-"))
	for _, call := range []struct {
		what, tool, input string
		code              int
	}{
		{"a write that is allowed", "Write", `{"file_path":"projects/roof/quote.md","content":"Dear customer"}`, 0},
		{"a write that is blocked", "Write", `{"file_path":"secrets/x.env","content":"KEY=1"}`, 2},
		{"a read", "Read", `{"file_path":"projects/roof/quote.md"}`, 0},
		{"a command that reads", "Bash", `{"command":"cd projects && grep -rl roof . | sort"}`, 0},
		{"a command that writes", "Bash", `{"command":"cd projects && grep -rl roof . | sort > ../output/list.txt"}`, 0},
	} {
		envelope, id := filepath.Join(b.dir, "envelope.json"), 0
		timed := func(code int, program string, args ...string) func() time.Duration {
			return func() time.Duration {
				id++
				const format = `{"hook_event_name":"PreToolUse","cwd":%q,"tool_use_id":"call_%d","tool_name":%q,"tool_input":%s}`
				check(os.WriteFile(envelope, fmt.Appendf(nil, format, account, id, call.tool, call.input), 0o600))
				stdin := must(os.Open(envelope))
				defer stdin.Close()
				cmd := exec.Command(program, args...)
				cmd.Stdin, cmd.Stdout, cmd.Stderr = stdin, devNull, devNull
				cmd.Env = []string{"HOME=" + snapshots, "TMPDIR=" + snapshots, "CLAUDE_CODE_SHELL=" + account + "/.claude/sitedesk-bash"}
				return execute(cmd, code)
			}
		}
		times := takeTurns(turns, timed(call.code, b.tool, "guard", "--account", account), timed(0, b.envelopeFloor))
		fmt.Printf("guard, %s: %.2f ms, envelope floor %.2f ms\n", call.what, times[0].median(), times[1].median())
		b.judge("guard / envelope floor", times[0].over(times[1]), 1.8, 1.3)
	}
}
