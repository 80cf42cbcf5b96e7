package e2e

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

func TestRunPassesThrough(t *testing.T) {
	t.Parallel()
	isolatedAsEach(t, "root", func(t *testing.T, s *isolated) {
		const notUTF8 = "caf\xe9"
		s.write("home/"+notUTF8, "")
		s.env = []string{"WORD=" + notUTF8}
		cmd := s.tool("run", "--account", "root/acme", "sh", "-c", `cat; echo "$1 $2 $WORD" >&2; echo three >&3; ! ls /dev/fd/4/ 2>&- && exit 7`, "sh", "--json", "")
		cmd.Stdin = strings.NewReader("in")
		third, err := os.Create(s.path("third"))
		must(t, err)
		defer third.Close()
		folder, err := os.Open(s.account()) // as flock(1) passes on
		must(t, err)
		defer folder.Close()
		cmd.ExtraFiles = []*os.File{third, folder}
		if got := capture(t, cmd); got != (outcome{7, "in", "--json  " + notUTF8 + "\n"}) || s.read("third") != "three\n" {
			t.Errorf("got %v", got)
		}
		for program, code := range map[string]int{"no-such-program": 127, "./SCHEMA.md": 126} {
			got := capture(t, s.tool("run", "--account", "root/acme", "--", program))
			if got.code != code || !strings.Contains(got.stderr, "cannot start "+program) {
				t.Errorf("%s: %v", program, got)
			}
		}

		// A working directory in the account stays, and a further run there starts its command.
		cmd = s.tool("run", "--", "sitedesk-account", "run", "--", "pwd")
		cmd.Dir = s.account("agents")
		if got := capture(t, cmd); got != (outcome{0, cmd.Dir + "\n", ""}) {
			t.Errorf("got %v", got)
		}
	})
}

// countSignals prints how many signals have come, each time that it reads a line.
const countSignals = `import os, signal, sys
r, w = os.pipe(); os.set_blocking(w, False); signal.set_wakeup_fd(w)
for s in signal.SIGINT, signal.SIGTERM, signal.SIGUSR1: signal.signal(s, lambda *_: None)
print(flush=True)
while True: print(*os.read(r, 99), sep="\n", flush=True)`

func TestASignalForRunArrivesOnce(t *testing.T) {
	t.Parallel()
	testenv.Program(t, "python3")
	s := newIsolated(t, "/var/tmp", "root", tenantID, tenantID)
	for name, wrapper := range map[string][]string{"in the group": nil, "in a group of its own": {"setsid"}} {
		cmd := s.tool(append(append([]string{"run", "--account", "root/acme", "--"}, wrapper...), "python3", "-Sc", countSignals)...)
		if cmd.SysProcAttr == nil {
			cmd.SysProcAttr = new(syscall.SysProcAttr)
		}
		cmd.SysProcAttr.Setsid = true
		agent := begin(t, cmd)
		// The outer process passes signals on in order, so a second copy would come before the next line.
		for round := range 6 {
			whom := []int{-cmd.Process.Pid, cmd.Process.Pid}[round%2]
			for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGUSR1} {
				must(t, syscall.Kill(whom, sig))
				if got, _ := agent.output.ReadString('\n'); got != strconv.Itoa(int(sig))+"\n" {
					t.Fatalf("%s: sent %d to %d, and the command got %q", name, sig, whom, got)
				}
				time.Sleep(20 * time.Millisecond)
			}
		}
	}
}

func TestRunEndsAsItsCommandDoes(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", 0, tenantID)
	for _, sig := range []syscall.Signal{syscall.SIGINT, syscall.SIGHUP, syscall.SIGTERM, syscall.SIGKILL} {
		agent := begin(t, s.start("echo; exec sleep 600"))
		must(t, agent.Process.Signal(sig))
		// The output ends only when the command has gone too.
		agent.end(t)
		if got := agent.ProcessState.String(); got != "signal: "+sig.String() {
			t.Errorf("after %v: %s", sig, got)
		}
	}
	cmd := s.start("kill -HUP $$; echo survived")
	cmd.Path, cmd.Args = testenv.Program(t, "nohup"), append([]string{"nohup"}, cmd.Args...)
	if got := capture(t, cmd); got.stdout != "survived\n" {
		t.Errorf("under nohup: %v", got)
	}
}

func TestAJobOutlivesRun(t *testing.T) {
	t.Parallel()
	s := newIsolated(t, "/var/tmp", "root", tenantID, tenantID)
	s.works(`mkfifo go done; (read -r < go; ls .. > done) > /dev/null 2>&1 < /dev/null &`)
	answer := make(chan string)
	go func() {
		_ = os.WriteFile(s.account("go"), []byte("\n"), 0)
		listed, _ := os.ReadFile(s.account("done"))
		answer <- string(listed)
	}()
	select {
	case got := <-answer:
		if got != "acme\n" {
			t.Errorf("the job sees %q", got)
		}
	case <-time.After(time.Minute):
		t.Error("the job has ended with run")
	}
}

// A terminal is an interactive shell that a person types into.
type terminal struct {
	t      *testing.T
	screen *os.File
	shown  string
	shell  int // its process ID
}

func newTerminal(t *testing.T, shell *exec.Cmd) *terminal {
	t.Helper()
	fd, err := unix.Open("/dev/ptmx", unix.O_RDWR|unix.O_NOCTTY|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		testenv.Missing(t, "pseudo-terminals")
	}
	must(t, unix.IoctlSetPointerInt(fd, unix.TIOCSPTLCK, 0))
	must(t, unix.IoctlSetWinsize(fd, unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: 400}))
	number, err := unix.IoctlGetInt(fd, unix.TIOCGPTN)
	must(t, err)
	device, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(t, err)
	defer device.Close()
	if shell.SysProcAttr == nil {
		shell.SysProcAttr = new(syscall.SysProcAttr)
	}
	shell.SysProcAttr.Setsid, shell.SysProcAttr.Setctty = true, true
	shell.Stdin, shell.Stdout, shell.Stderr = device, device, device
	must(t, shell.Start())
	term := &terminal{t: t, screen: os.NewFile(uintptr(fd), "terminal"), shell: shell.Process.Pid}
	t.Cleanup(func() {
		term.screen.Close() // The shell and its jobs get a hangup.
		_ = shell.Wait()
	})
	return term
}

// typeAndSee types some keys, and waits for a text to appear.
func (term *terminal) typeAndSee(keys, want string) {
	term.t.Helper()
	_, err := io.WriteString(term.screen, keys)
	must(term.t, err)
	must(term.t, term.screen.SetReadDeadline(time.Now().Add(30*time.Second)))
	for buffer := make([]byte, 4096); !strings.Contains(term.shown, want); {
		n, err := term.screen.Read(buffer)
		if err != nil {
			term.t.Fatalf("typed %q, and did not see %q in %q: %v", keys, want, term.shown, err)
		}
		term.shown += string(buffer[:n])
	}
	_, term.shown, _ = strings.Cut(term.shown, want)
}

// resume brings the job back, but not sooner than a person would: the shell reports
// it when its first process has stopped, and the others may still be reading.
func (term *terminal) resume() {
	term.t.Helper()
	const state, session = 0, 3 // after the program's name in /proc/PID/stat
	isRunning := func(file string) bool {
		stat, _ := os.ReadFile(file)
		fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
		command, _ := os.ReadFile(filepath.Dir(file) + "/cmdline")
		return len(fields) > session && fields[session] == strconv.Itoa(term.shell) && fields[state] != "T" &&
			strings.Contains(string(command), "agent") && !strings.Contains(string(command), "-init:")
	}
	for range 600 {
		files, _ := filepath.Glob("/proc/[0-9]*/stat")
		if !slices.ContainsFunc(files, isRunning) {
			term.typeAndSee("fg\n", "agent")
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
	term.t.Fatal("a part of the job has not stopped")
}

func TestRunOnATerminal(t *testing.T) {
	t.Parallel()
	isolatedAsEach(t, "root", func(t *testing.T, s *isolated) {
		const prompt, ctrlC, ctrlZ = "outer> ", "\x03", "\x1a"
		s.write("root/acme/agent", `echo "ready $(stty size) $(tty | cut -c-5)"
			while read -r line; do case $line in stop) kill -TSTP 0;; quit) exit 5;; *) echo "got $line" > /dev/tty;; esac; done`)
		shell := s.tool()
		shell.Path, shell.Args = "/bin/bash", []string{"bash", "--norc", "--noediting", "-i"}
		shell.Env = append(shell.Env, "PS1="+prompt, "RUN="+binary+" run --account root/acme --")
		term := newTerminal(t, shell)
		term.typeAndSee("", prompt)

		// A wrapper, as npx is, must stop with the command.
		for _, line := range []string{"$RUN sh agent\n", "sh -c '$RUN sh agent; exit $?'\n"} {
			term.typeAndSee(line, "ready 50 400 /dev/")
			// A full-screen program reads Ctrl-Z as a key, and stops its group itself.
			for _, keys := range []string{ctrlZ, "stop\n"} {
				term.typeAndSee(keys, "Stopped")
				term.typeAndSee("", prompt)
				term.resume()
				term.typeAndSee("again\n", "got again")
			}
			term.typeAndSee("quit\n", prompt)
			term.typeAndSee("echo code $?\n", "code 5")
		}

		term.typeAndSee("$RUN sh agent\n", "ready")
		term.typeAndSee(ctrlC, prompt)
		term.typeAndSee("echo code $?\n", "code 130")

		// In the background it stops for input, and reads once it is in the foreground.
		term.typeAndSee("set -b; $RUN sh agent &\n", "Stopped")
		term.resume()
		term.typeAndSee("again\n", "got again")
		term.typeAndSee("quit\n", prompt)

		// A shell inside has jobs of its own, and a script around it gets the terminal back.
		term.typeAndSee(`sh -c '$RUN env PS1=inner\> bash --norc --noediting -i; read -r x; echo "got $x"'`+"\n", "inner>")
		term.typeAndSee("sh agent\n", "ready")
		term.typeAndSee(ctrlZ, "Stopped")
		term.resume()
		term.typeAndSee("quit\n", "inner>")
		term.typeAndSee("exit\nback\n", "got back")
	})
}
