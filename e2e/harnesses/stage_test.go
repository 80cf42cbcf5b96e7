//go:build harnesses && linux

package harnesses

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"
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
}

// A transcript is what came of a play.
type transcript struct {
	Told    []string // for each call, what the model was told
	Offered []string // the tools that the harness offered
	Output  string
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
	cmd.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID,
		Unshareflags: syscall.CLONE_NEWNS,
		UidMappings:  []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings:  []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", p.Argv[0], err, &stderr)
	}
	var tr transcript
	must(t, json.Unmarshal(out, &tr))
	if len(tr.Told) != len(p.Calls) {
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
	if err := unix.Mount("proc", "/proc", "proc", 0, ""); err != nil {
		return fmt.Errorf("mount /proc: %w", err)
	}
	// Settings that an administrator put on this machine are no part of a play.
	for _, dir := range []string{"/etc/claude-code", "/etc/codex", "/etc/opencode"} {
		if err := unix.Mount("tmpfs", dir, "tmpfs", 0, ""); err != nil && !errors.Is(err, unix.ENOENT) {
			return fmt.Errorf("hide %s: %w", dir, err)
		}
	}
	if err := loopbackUp(); err != nil {
		return fmt.Errorf("bring up loopback: %w", err)
	}
	l, err := net.Listen("tcp", modelAddress)
	if err != nil {
		return err
	}
	m := &model{calls: p.Calls}
	go func() { _ = (&http.Server{Handler: m, ReadHeaderTimeout: time.Minute}).Serve(l) }()

	cmd := exec.Command(p.Argv[0], p.Argv[1:]...)
	cmd.Env, cmd.Dir, cmd.WaitDelay = p.Env, p.Dir, time.Second
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil || !cmd.ProcessState.Success() {
		return fmt.Errorf("%w\n%s", err, out)
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	return json.NewEncoder(os.Stdout).Encode(transcript{m.told, m.offered, string(out)})
}

func loopbackUp() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	lo, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	lo.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, lo)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
