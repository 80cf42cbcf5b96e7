//go:build dist

package dist

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"syscall"
	"testing"
	"time"
)

const launcher = "node_modules/.bin/" + program

// standIn puts a script in the native binary's place, to see what reaches it.
func (u user) standIn(script string) {
	u.write("node_modules/"+thisMachine().npmPackage()+"/bin/"+program, "#!/bin/sh\n"+script+"\n")
}

func TestLauncherPassesArgumentsStreamsAndExitCode(t *testing.T) {
	u := newNodeProject(t)
	u.standIn(`printf '[%s]' "$@"; cat >&2; exit 5`)
	got := u.try("in\x00put", u.path(launcher), "--", "", "two words", `$HOME"'*`, "--inspect", "é")
	if want := (ending{5, `[--][][two words][$HOME"'*][--inspect][é]`, "in\x00put"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestLauncherPassesSignalsIn(t *testing.T) {
	u := newNodeProject(t)
	for name, signal := range map[string]os.Signal{"INT": syscall.SIGINT, "TERM": syscall.SIGTERM, "HUP": syscall.SIGHUP} {
		u.standIn(`trap 'echo finished; exit 7' ` + name + `; echo ready; for i in $(seq 100); do sleep 0.1; done`)
		cmd := u.command(u.path(launcher))
		pipe, err := cmd.StdoutPipe()
		must(t, err)
		must(t, cmd.Start())
		stdout := bufio.NewReader(pipe)
		_, err = stdout.ReadString('\n')
		must(t, err)
		must(t, cmd.Process.Signal(signal))
		rest, err := io.ReadAll(stdout)
		must(t, err)
		err = cmd.Wait()
		if cmd.ProcessState.ExitCode() != 7 || string(rest) != "finished\n" {
			t.Errorf("SIG%s: the launcher ended with %v after %q", name, err, rest)
		}
	}
}

func TestASignalReachesACommandOnceThroughTheLauncher(t *testing.T) {
	u := newNodeProject(t)
	needNamespaces(t)
	u.run(u.path(launcher), "provision", newAccount)
	const counter = `let count = 0;
		process.on("SIGINT", () => console.log(++count));
		process.stdin.resume().on("end", () => console.log("end"));
		console.log(count);`
	cmd := u.command(u.path(launcher), "run", "--account", newAccount, "--", "node", "--eval", counter)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := cmd.StdinPipe()
	must(t, err)
	pipe, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	stdout := bufio.NewReader(pipe)
	expect := func(want string) {
		t.Helper()
		if got, err := stdout.ReadString('\n'); got != want+"\n" {
			t.Fatalf("got %q and %v, want %s", got, err, want)
		}
	}
	expect("0")
	group, alone := -cmd.Process.Pid, cmd.Process.Pid
	for i, whom := range []int{group, alone, group} {
		must(t, syscall.Kill(whom, syscall.SIGINT))
		expect(fmt.Sprint(i + 1))
		time.Sleep(500 * time.Millisecond) // A second copy would come within this time.
	}
	must(t, stdin.Close())
	expect("end")
	must(t, cmd.Wait())
}

func TestLauncherDiesOfTheSameSignal(t *testing.T) {
	u := newNodeProject(t)
	for name, want := range map[string]string{"TERM": "signal: terminated", "KILL": "signal: killed", "PIPE": "exit status 141"} {
		u.standIn("kill -" + name + " $$")
		if err := u.command(u.path(launcher)).Run(); err == nil || err.Error() != want {
			t.Errorf("SIG%s: got %v, want %s", name, err, want)
		}
	}
}

func TestLauncherWithoutItsBinary(t *testing.T) {
	u := newNodeProject(t, "--omit=optional")
	native := thisMachine().npmPackage()
	fails := func(cause string) {
		t.Helper()
		for command, want := range map[string]int{"status": 1, "guard": 2} {
			end := u.try("", u.path(launcher), command)
			contains(t, end.stderr, cause, "install "+native+"@"+version)
			if end.code != want {
				t.Errorf("%s: exit %d, want %d", command, end.code, want)
			}
		}
	}
	fails("is not installed")
	u.write("node_modules/"+native+"/package.json", `{"version": "0.0.0-other"}`)
	fails("has version 0.0.0-other")
}

// A terminal signals npx, the launcher and the binary alike, and npx passes its copy on.
func TestCtrlCThroughTheLauncherStillReports(t *testing.T) {
	u := newNodeProject(t)
	for i := range 300 {
		must(t, os.CopyFS(u.path(fmt.Sprint("accounts/copy-", i)), os.DirFS(u.path(olderAccount))))
	}
	cmd := u.command(u.path(launcher), "reconcile", "--all", "accounts", "--platform", "platform", "--diff", "--json")
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	pipe, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	stdout := bufio.NewReader(pipe)
	_, err = stdout.Peek(1) // the rest overfills the pipe, which keeps the run going
	must(t, err)
	must(t, syscall.Kill(-cmd.Process.Pid, syscall.SIGINT))
	time.Sleep(50 * time.Millisecond) // signals that arrive together count as one anyway
	must(t, cmd.Process.Signal(syscall.SIGINT))
	time.Sleep(50 * time.Millisecond)
	report, err := io.ReadAll(stdout)
	must(t, err)
	err = cmd.Wait()
	if cmd.ProcessState.ExitCode() != 1 {
		t.Fatalf("it ended with %v", err)
	}
	contains(t, decode[struct{ Error string }](t, string(report)).Error, "interrupted")
}
