package e2e

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// onTerminal runs the binary with both output streams on a pseudo-terminal of
// 100 columns, and returns what it wrote.
func (s *sandbox) onTerminal(env string, args ...string) string {
	s.t.Helper()
	return s.watchTerminal(func(string) {}, env, args...)
}

// watchTerminal is onTerminal, and calls watch with all that is shown whenever that grows.
func (s *sandbox) watchTerminal(watch func(shown string), env string, args ...string) string {
	s.t.Helper()
	screen, err := os.OpenFile("/dev/ptmx", os.O_RDWR|unix.O_NOCTTY, 0)
	if err != nil {
		s.t.Skip("no pseudo-terminals: ", err)
	}
	defer screen.Close()
	must(s.t, unix.IoctlSetPointerInt(int(screen.Fd()), unix.TIOCSPTLCK, 0))
	must(s.t, unix.IoctlSetWinsize(int(screen.Fd()), unix.TIOCSWINSZ, &unix.Winsize{Row: 50, Col: 100}))
	number, err := unix.IoctlGetInt(int(screen.Fd()), unix.TIOCGPTN)
	must(s.t, err)
	terminal, err := os.OpenFile("/dev/pts/"+strconv.Itoa(number), os.O_RDWR|unix.O_NOCTTY, 0)
	must(s.t, err)
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr, cmd.Env = terminal, terminal, append(cmd.Env, "TERM=xterm", env)
	must(s.t, cmd.Start())
	terminal.Close()
	shown, chunk := "", make([]byte, 4096)
	for err == nil { // It ends in EIO, when the program has gone.
		var n int
		n, err = screen.Read(chunk)
		shown += string(chunk[:n])
		watch(shown)
	}
	_ = cmd.Wait()
	return strings.ReplaceAll(shown, "\r\n", "\n")
}

func TestALongRunShowsProgressOnATerminal(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	stuck, err := os.Open(s.path(staleLine))
	must(t, err)
	defer stuck.Close()
	must(t, unix.Flock(int(stuck.Fd()), unix.LOCK_EX))
	const bar, cleared = "reconcile [####################..........] 2/3", "s\r\x1b[K"
	unlockAtBar := func(shown string) {
		if strings.Contains(shown, bar) {
			must(t, unix.Flock(int(stuck.Fd()), unix.LOCK_UN))
		}
	}
	shown := s.watchTerminal(unlockAtBar, "NO_COLOR=1", "reconcile", "--all", "accounts", "--lock-timeout", "2m")
	for _, want := range []string{bar, cleared + "  [reconcile] op=update account=5e6f7a8b", cleared + "3 accounts"} {
		if !strings.Contains(shown, want) {
			t.Errorf("want a bar that is cleared before other output, as in %q; got %q", want, shown)
		}
	}
}

func TestStatusOfALargeRootOnATerminal(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	schema := s.read("platform/templates/account-schema/SCHEMA.md")
	for i := range 60 {
		s.write("many/fine-"+strconv.Itoa(i)+"/SCHEMA.md", schema)
	}
	s.write("many/zebra/SCHEMA.md", schema)
	s.ok("upgrade", "many", "--no-sandbox", "--no-isolation")
	s.write("many/zebra/SCHEMA.md", s.read(noFence, "SCHEMA.md"))
	s.write("many/fine-7/notes.txt", "")

	const want = `61 accounts: 2 in need of attention, 1 without the deny fence, 0 not guarded, 0 unreadable
findings: 1 stray
commonest strays: notes.txt in 1

ACCOUNT  FENCE  GUARD     LINES  MISSING  DISABLED  FINDINGS
zebra    no     enforced  0      0        0         -
fine-7   yes    enforced  0      0        0         1 stray
`
	if got := s.onTerminal("NO_COLOR=1", "status", "--all", "many"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
	if got := s.onTerminal("NO_COLOR=", "status", "--all", "many", "--verbose"); !strings.Contains(got, "\x1b[31mno\x1b[0m") || strings.Count(got, "fine-") != 60 {
		t.Errorf("want every account, in colour; got %q", got)
	}
	if got := s.ok("status", "--all", "many").stdout; strings.Contains(got, "\x1b") || strings.Count(got, "fine-") != 60 {
		t.Errorf("off a terminal, want every account and no colour; got %q", got)
	}
}
