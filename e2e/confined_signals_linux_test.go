package e2e

import (
	"bufio"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// signalCounter prints a line for each signal that it gets, and ends at SIGUSR2.
const signalCounter = `
import os, signal
r, w = os.pipe(); os.set_blocking(w, False); signal.set_wakeup_fd(w)
for s in signal.SIGINT, signal.SIGTERM, signal.SIGUSR2: signal.signal(s, lambda *a: None)
print("ready", flush=True)
while (s := os.read(r, 1)[0]) != signal.SIGUSR2: print(signal.Signals(s).name, flush=True)
`

func TestASignalReachesAConfinedCommandOnce(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	c := newConfined(t, "/var/tmp", 0)
	cmd := c.tool(acme, "sandbox", "run", "--", "python3", "-S", "-c", signalCounter)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	pid := cmd.Process.Pid
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	lines := bufio.NewScanner(stdout)
	lines.Scan()

	var got, want []string
	send := func(to int, sig syscall.Signal, name string) {
		must(t, syscall.Kill(to, sig))
		lines.Scan()
		got, want = append(got, lines.Text()), append(want, name)
	}
	// Each signal for the parent alone is answered only after the parent has dealt with those before it.
	send(pid, syscall.SIGTERM, "SIGTERM")
	for range 20 {
		send(-pid, syscall.SIGINT, "SIGINT")
		send(pid, syscall.SIGTERM, "SIGTERM")
	}
	send(pid, syscall.SIGINT, "SIGINT")
	must(t, syscall.Kill(pid, syscall.SIGUSR2))
	for lines.Scan() {
		got = append(got, lines.Text())
	}
	must(t, cmd.Wait())
	if strings.Join(got, " ") != strings.Join(want, " ") {
		t.Errorf("want %v, got %v", want, got)
	}
}
