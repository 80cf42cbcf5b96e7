//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/testenv/offline"
)

// firstRequestArg makes this program time one start of a harness, in namespaces of its own.
const firstRequestArg = "time-first-request"

const modelAddress = "127.0.0.1:8099"

// timedStart is a command, and the words that its first request to the model must hold.
type timedStart struct {
	Argv, Env, Words []string
	Dir              string
}

// handOver times Claude Code until its first request: through run, and started directly with the same plugins,
// specialists and instructions.
func (b *bench) handOver() {
	programs, r := harnesses()+"/bin", b.newReleases(realSpecialists)
	dir := must(os.MkdirTemp(b.dir, "handover-"))
	account := dir + "/root/acme" // It is alone, so the guard lets a direct start go on.
	execute(b.quiet("provision", account, "--tier", "pro", "--value", "company=Acme", "--platform", withPlugins(r.latest(), 0)), 0)
	instructions := slices.Concat(must(os.ReadFile(account+"/SCHEMA.md")), must(os.ReadFile(account+"/agents/admin/AGENTS.md")))
	writeFiles(dir, map[string]string{"home/.claude/CLAUDE.md": string(instructions), "tmp/.keep": ""})

	claude := []string{programs + "/claude", "-p", "Hello.", "--model", "claude-sonnet-4-5"}
	direct := append(slices.Clone(claude), "--plugin-dir="+account+"/specialists")
	for _, stored := range must(filepath.Glob(dir + "/root/.sitedesk/plugins/*/plugin-*")) {
		direct = append(direct, "--plugin-dir="+stored)
	}
	start := func(argv []string) func() time.Duration {
		return func() time.Duration {
			return timeFirstRequest(timedStart{
				Argv: argv, Dir: account, Words: []string{"agent-denied-top-level", "specialists:planner", "plugin-89:builder"},
				Env: []string{
					"HOME=" + dir + "/home", "TMPDIR=" + dir + "/tmp", "PATH=/usr/bin:/bin", "ANTHROPIC_API_KEY=none",
					"ANTHROPIC_BASE_URL=http://" + modelAddress, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
				},
			})
		}
	}
	b.settle()
	times := takeTurns(2*b.rounds, start(append([]string{b.tool, "run", "--"}, claude...)), start(direct))
	fmt.Printf("Claude Code with %d plugins, until its first request: through run %.0f ms, directly %.0f ms\n",
		pluginCount, times[0].median(), times[1].median())
	b.judge("first request through run / directly", times[0].over(times[1]), 1.1, 1.05)
}

func timeFirstRequest(start timedStart) (took time.Duration) {
	cmd := exec.Command(must(os.Executable()), firstRequestArg)
	cmd.Env, cmd.SysProcAttr = []string{}, offline.Namespaces()
	cmd.Stdin, cmd.Stderr = bytes.NewReader(must(json.Marshal(start))), os.Stderr
	check(json.Unmarshal(must(cmd.Output()), &took))
	return took
}

// serveFirstRequest is the other side of timeFirstRequest. It refuses the request, which ends the harness.
func serveFirstRequest() {
	var start timedStart
	check(json.NewDecoder(os.Stdin).Decode(&start))
	check(offline.Enter(nil))
	arrivals := make(chan time.Time, 16)
	model := &http.Server{ReadHeaderTimeout: time.Minute, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		arrival := time.Now()
		body, _ := io.ReadAll(r.Body) // What is cut short lacks the words.
		if !slices.ContainsFunc(start.Words, func(word string) bool { return !bytes.Contains(body, []byte(word)) }) {
			arrivals <- arrival
		}
		http.Error(w, `{"type": "error", "error": {"type": "invalid_request_error", "message": "timed"}}`, http.StatusBadRequest)
	})}
	listener := must(net.Listen("tcp", modelAddress))
	go func() { check(model.Serve(listener)) }()

	cmd := exec.Command(start.Argv[0], start.Argv[1:]...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = start.Env, start.Dir, time.Second
	began := time.Now()
	output, _ := cmd.CombinedOutput() // It fails, since its request is refused.
	if len(arrivals) == 0 {
		panic(fmt.Sprintf("no request held %q:\n%s", start.Words, output))
	}
	check(json.NewEncoder(os.Stdout).Encode((<-arrivals).Sub(began)))
}
