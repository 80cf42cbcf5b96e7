//go:build linux && amd64

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// An unlockedWrite adds a line to a file as an agent or an editor does, and makes the file if it is gone.
type unlockedWrite func(t *testing.T, path, line string)

var unlockedWrites = map[string]unlockedWrite{
	"in place": func(t *testing.T, path, line string) {
		old, _ := os.ReadFile(path)
		must(t, os.WriteFile(path, append(old, line...), 0o644))
	},
	"by rename": func(t *testing.T, path, line string) {
		old, _ := os.ReadFile(path)
		must(t, os.WriteFile(path+".new", append(old, line...), 0o644))
		must(t, os.Rename(path+".new", path))
	},
}

// A swapScene is a command that replaces, removes or moves a file.
type swapScene struct {
	name, file string
	prepare    func(t *testing.T) *rehearsal
}

const liveBookkeeper = staleLine + "/specialists/agents/bookkeeper.md"

var swapScenes = []swapScene{
	{"replaced", staleLine + "/" + routingPath, func(t *testing.T) *rehearsal { return namedScene(t, "reconcile") }},
	{"moved", liveBookkeeper, func(t *testing.T) *rehearsal { return namedScene(t, "disable") }},
	{"removed", liveBookkeeper, func(t *testing.T) *rehearsal {
		s := namedScene(t, "disable").sandbox
		s.write(staleLine+"/specialists/agents-disabled/bookkeeper.md", s.read(liveBookkeeper))
		return s.rehearse([]string{"disable", staleLine, "bookkeeper"})
	}},
}

// eachSwap runs a test for each scene and each way of writing.
func eachSwap(t *testing.T, test func(t *testing.T, s *swapTrial)) {
	for _, scene := range swapScenes {
		for how, write := range unlockedWrites {
			t.Run(scene.name+" "+how, func(t *testing.T) {
				t.Parallel()
				r := scene.prepare(t)
				test(t, &swapTrial{rehearsal: r, t: t, file: r.path(scene.file), write: write})
			})
		}
	}
}

// swapTrial steps in at the calls around one file's replacement, which it numbers from 0.
type swapTrial struct {
	*rehearsal
	t     *testing.T
	file  string
	write unlockedWrite
}

// never is a call that no run reaches.
const never = 1 << 30

// run writes a line before each of the calls in writeAt, and kills the command at killAt. It counts the
// calls on the file and on the temporary files beside it, but for reads, which a write cannot tell from the next close.
func (s *swapTrial) run(writeAt []int, killAt int) (got outcome, lines []string, calls int) {
	s.rewind()
	begun := false
	got, _ = s.trace(func(_ callID, c *sysCall) unix.Errno {
		beside := filepath.Dir(c.path) == filepath.Dir(s.file) && isTemporary(c.path)
		begun = begun || c.name == "create" && isTemporary(c.path)
		if !begun || c.path != s.file && !beside || c.name != "open" && c.name != "close" && !changesAName(c) {
			return 0
		}
		for _, n := range writeAt {
			if n == calls {
				lines = append(lines, fmt.Sprintf("Written before call %d.\n", n))
				s.write(s.t, s.file, lines[len(lines)-1])
			}
		}
		calls++
		if calls-1 == killAt {
			return killNow(true, c)
		}
		return 0
	})
	return got, lines, calls
}

// holder returns the file that has a line, or "". The tool's own files do not count.
func (s *swapTrial) holder(line string) string {
	for name, e := range s.image(staleLine) {
		if strings.Contains(e.data, line) && !isTemporary(name) && !ownState(name) {
			return name
		}
	}
	return ""
}

// checkKept fails unless every line is in a file that people see, and no temporary file is left.
// A single write must be in the file itself, or have moved with it.
func (s *swapTrial) checkKept(trial string, lines []string, log string) {
	s.t.Helper()
	for _, line := range lines {
		switch name := s.holder(line); {
		case name == "":
			s.t.Fatalf("%s: %q is lost\n%s", trial, line, log)
		case strings.Contains(name, ".displaced-") && len(lines) == 1:
			s.t.Fatalf("%s: %q was not put back, and is in %s", trial, line, name)
		}
	}
	for name := range s.image(staleLine) {
		if isTemporary(name) {
			s.t.Fatalf("%s: %s is left", trial, name)
		}
		if strings.Contains(name, ".displaced-") && !strings.Contains(log, "op=displaced") {
			s.t.Fatalf("%s: %s was not reported\n%s", trial, name, log)
		}
	}
}

func TestWriteAtEveryCallOfASwapIsKept(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	eachSwap(t, func(t *testing.T, s *swapTrial) {
		_, _, calls := s.run(nil, never)
		if calls == 0 {
			t.Fatal("no call was seen")
		}
		for first := range calls {
			// A second write may land in the new file while the first is displaced.
			trials := [][]int{{first}, {first, first + 1}, {first, first + 3}, {first, first + 5}}
			for _, writeAt := range trials {
				got, lines, _ := s.run(writeAt, never)
				if got.code != 0 || s.read(staleLine, routingPath) == s.before[filepath.Base(staleLine)+"/"+routingPath].data {
					t.Fatalf("with writes at %v, the run did not finish its own work: %v", writeAt, got)
				}
				s.checkKept(fmt.Sprint("writes at ", writeAt), lines, got.stderr)
			}
		}
	})
}

func TestWriteAtEveryCallOfASwapOutlivesAKillAtEach(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	eachSwap(t, func(t *testing.T, s *swapTrial) {
		_, _, calls := s.run(nil, never)
		if calls == 0 {
			t.Fatal("no call was seen")
		}
		// Putting a file back takes fewer calls than this. After that, the swap starts over.
		const putBackCalls = 10
		for writeAt := range calls {
			for killAt := writeAt; killAt < writeAt+putBackCalls; killAt++ {
				killed, lines, _ := s.run([]int{writeAt}, killAt)
				if killed.code >= 0 {
					break
				}
				again := s.ok(s.args...)
				s.checkKept(fmt.Sprintf("a write at %d, a kill at %d", writeAt, killAt), lines, again.stderr)
			}
		}
	})
}

// A shell's ">>" opens the file before the swap, and writes after it.
func TestWriteThroughADescriptorFromBeforeTheSwapIsKept(t *testing.T) {
	t.Parallel()
	r := namedScene(t, "reconcile")
	const line = "A line by an agent.\n"
	file := r.path(staleLine, routingPath)
	held, err := os.OpenFile(file, os.O_WRONLY|os.O_APPEND, 0)
	must(t, err)
	defer held.Close()
	asked := false
	got, _ := r.trace(func(_ callID, c *sysCall) unix.Errno {
		// The run asks for the file system's type only once it has seen that the file is open.
		if c.name == "statfs" && isTemporary(c.path) && !asked {
			asked = true
			_, err := held.WriteString(line)
			must(t, err)
			must(t, held.Close())
		}
		return 0
	})
	if now := r.read(staleLine, routingPath); got.code != 0 || !strings.Contains(now, line) || strings.Contains(now, "copywriter") {
		t.Errorf("%v\n%s", got, now)
	}
}

func TestFileSystemWithoutExchangeIsStillWritten(t *testing.T) {
	t.Parallel()
	r := namedScene(t, "upgrade")
	refused := 0
	got, unsynced := r.trace(func(_ callID, c *sysCall) unix.Errno {
		if !c.exchanges {
			return 0
		}
		refused++
		return unix.EINVAL
	})
	if wrong := unsynced + r.recovers(got); got.code != 0 || wrong != "" || refused == 0 {
		t.Errorf("after %d refusals: %s\n%v", refused, wrong, got)
	}
}
