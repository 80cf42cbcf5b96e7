//go:build harnesses && linux

package harnesses

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/testenv/offline"
)

// modelAddress is always free, since each play has a network of its own.
const modelAddress = "127.0.0.1:8099"

// stageArg makes the test binary run one play instead of the tests.
const stageArg = "stage-one-play"

// A play is one run of a harness against the scripted model.
type play struct {
	Argv  []string
	Env   []string // the harness's whole environment
	Dir   string
	Calls []call
	// Delegated are the calls of a subagent whose prompt is delegatedPrompt.
	Delegated []call
	Refused   bool              // the harness may fail, and need take no call
	Etc       map[string]string // an administrator's files, by their paths under /etc
	First     []string          // a command to run before the harness, where it sees the same /etc
}

// A transcript is what came of a play.
type transcript struct {
	Told         []string // for each call, what the model was told
	Offered      []string // the tools that the harness offered
	Requests     []string // the body of each request to the model
	ToldSubagent []string // Told, for the delegated calls
	Output       string
	First        string // what the play's first command printed
}

// perform runs p in new user, network and process namespaces: the harness can
// reach nothing but the model, and nothing that it starts outlives it.
func perform(t *testing.T, p play) transcript {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 4*time.Minute)
	defer cancel()
	spec, err := json.Marshal(p)
	must(t, err)
	self, err := os.Executable()
	must(t, err)
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, self, stageArg)
	cmd.Env, cmd.Stdin, cmd.Stderr = []string{}, bytes.NewReader(spec), &stderr
	cmd.SysProcAttr = offline.Namespaces()
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", p.Argv[0], err, &stderr)
	}
	var tr transcript
	must(t, json.Unmarshal(out, &tr))
	if len(tr.Told) != len(p.Calls) && !p.Refused {
		t.Fatalf("%s took %d of %d calls:\n%s", p.Argv[0], len(tr.Told), len(p.Calls), tr.Output)
	}
	return tr
}

// stage is the other side of perform, inside the namespaces.
func stage() error {
	var p play
	if err := json.NewDecoder(os.Stdin).Decode(&p); err != nil {
		return err
	}
	if err := offline.Enter(p.Etc); err != nil {
		return err
	}
	l, err := net.Listen("tcp", modelAddress)
	if err != nil {
		return err
	}
	m := &model{main: script{prefix: "call", calls: p.Calls}, subagent: script{prefix: "delegated", calls: p.Delegated}}
	go func() { _ = (&http.Server{Handler: m, ReadHeaderTimeout: time.Minute}).Serve(l) }()

	var tr transcript
	if p.First != nil {
		if tr.First, err = p.output(p.First); err != nil {
			return err
		}
	}
	if tr.Output, err = p.output(p.Argv); err != nil {
		return err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	tr.Told, tr.ToldSubagent, tr.Offered, tr.Requests = m.main.told, m.subagent.told, m.offered, m.requests
	return json.NewEncoder(os.Stdout).Encode(tr)
}

func (p play) output(argv []string) (string, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = p.Env, p.Dir, time.Second
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || !cmd.ProcessState.Success() && !p.Refused {
		return "", fmt.Errorf("%s: %w\n%s", argv[0], err, out)
	}
	return string(out), nil
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
