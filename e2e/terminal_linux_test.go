package e2e

import (
	"io"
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
	shown, _ := io.ReadAll(screen) // it ends in EIO, when the program has gone
	_ = cmd.Wait()
	return strings.ReplaceAll(string(shown), "\r\n", "\n")
}

func TestALongRunShowsProgressOnATerminal(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	stuck, err := os.Open(s.path(staleLine))
	must(t, err)
	defer stuck.Close()
	must(t, unix.Flock(int(stuck.Fd()), unix.LOCK_EX))
	shown := s.onTerminal("NO_COLOR=1", "reconcile", "--all", "accounts", "--lock-timeout", "3s")
	for _, want := range []string{"reconcile [####################..........] 2/3", "s\r\x1b[K  [reconcile] outcome=failed", "s\r\x1b[K3 accounts"} {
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
