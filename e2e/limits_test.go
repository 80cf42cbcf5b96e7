package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

const fileLimit = 8 << 20

// capped runs the binary with less memory than the inputs here would take.
func (s *sandbox) capped(args ...string) outcome {
	cmd := s.command(args...)
	if runtime.GOOS == "linux" {
		cmd = afterShell("ulimit -d 262144 && ulimit -t 20", cmd)
	}
	return capture(s.t, cmd)
}

func TestPastALimitIsRefusedUnderAMemoryCap(t *testing.T) {
	t.Parallel()
	refused := func(s *sandbox, file, words string, code int) {
		t.Helper()
		got := s.capped(reconcileAll()...)
		if got.code != code || !strings.Contains(got.stderr, strings.TrimPrefix(file, staleLine+"/")) || !strings.Contains(got.stderr, words) {
			t.Errorf("%s: want %q: %v", file, words, got)
		}
		if file != formOwned && !strings.Contains(s.read(brokenStore, "SCHEMA.md"), denyFence) {
			t.Errorf("%s stopped another account", file)
		}
	}
	for _, file := range []string{formSchema, formRouting, formSpecialist, formProfile, formStore, formOwned} {
		for _, size := range []int64{fileLimit + 1, 1 << 40} {
			s := formsSandbox(t)
			must(t, os.Truncate(s.path(file), size))
			refused(s, file, "over the limit of 8 MiB", 1)
		}
	}
	for file, code := range map[string]int{formProfile: 1, formStore: 0, formOwned: 1} {
		s := formsSandbox(t)
		s.write(file, `{"a":`+strings.Repeat("[", fileLimit-5))
		refused(s, file, "limit of 100 levels", code)
	}
}

func TestAliasesInFrontmatterAreNotExpanded(t *testing.T) {
	t.Parallel()
	s := formsSandbox(t)
	aliases := "a0: &a0 [x, x]\n"
	for i := range 60 {
		aliases += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
	}
	s.swap(formSpecialist, "name:", aliases+"name:")
	if got := s.capped(reconcileAll()...); got.code != 0 || !strings.Contains(s.read(formRouting), "planner**: Orders the steps") {
		t.Error(got)
	}
}

func TestNoWriteTakesAFileOverItsLimit(t *testing.T) {
	t.Parallel()
	for file, args := range map[string][]string{
		formSchema:  reconcileAll(),
		formRouting: reconcileAll(),
		formStore:   {"disable", staleLine, "bookkeeper"},
		formProfile: withTemplates("provision", staleLine, "--tier", "longer than standard"),
	} {
		s := formsSandbox(t)
		s.swap(formRouting, "- **specialists:copywriter**", "copywriter")
		s.write(file, s.read(file)+strings.Repeat(" ", fileLimit-len(s.read(file))))
		s.untouched(file, func() {
			if got := s.expect(1, args...); !strings.Contains(got.stderr, file+": this change would take it over the limit of 8 MiB") {
				t.Error(got)
			}
		})
	}
}

// repeated numbers a piece until it is about this many bytes.
func repeated(size int, piece string) string {
	var out strings.Builder
	for i := 0; out.Len() < size; i++ {
		out.WriteString(strings.ReplaceAll(piece, "#N", fmt.Sprint(i)))
	}
	return out.String()
}

// growths make one input about as large as asked, and return the command to time.
var growths = []struct {
	name string
	grow func(s *sandbox, size int) []string
}{
	{"prose", func(s *sandbox, size int) []string {
		s.swap(formSchema, "## Allowed", repeated(size, "## Part #N\n\nSome prose that an operator wrote.\n\n")+"## Allowed")
		return reconcileAll()
	}},
	{"diff", func(s *sandbox, size int) []string {
		s.swap(formRouting, "## House", repeated(size, "- **specialists:copywriter**: #N\nSome prose.\n")+"## House")
		return reconcileAll("--diff")
	}},
	{"fence-rows", func(s *sandbox, size int) []string {
		s.swap(formSchema, "\ntmp\n", "\n"+repeated(size/2, "name #N\n"))
		s.swap(formSchema, "\nsecrets\t", "\n"+repeated(size/2, "name #N is closed\n")+"secrets\t")
		return reconcileAll()
	}},
	{"fences", func(s *sandbox, size int) []string {
		s.swap(formSchema, "## Allowed", repeated(size, "```allowed-top-level\nname#N\n```\n")+"## Allowed")
		return reconcileAll()
	}},
	{"buckets", func(s *sandbox, size int) []string {
		s.swap(formProfile, "{", `{"buckets": [`+repeated(size, `{"name": "bucket#N", "purpose": "some papers"},`)+`{"name": "last"}],`)
		return reconcileAll()
	}},
	{"store", func(s *sandbox, size int) []string {
		s.swap(formStore, "[", "["+repeated(size, `"specialist-#N.md",`))
		return []string{"disable", staleLine, "bookkeeper"}
	}},
	{"routing-lines", func(s *sandbox, size int) []string {
		s.swap(formRouting, "\n\n## House", "\n"+repeated(size, "- **specialists:name-#N**: Does its share\n  of the work.\n")+"\n## House")
		s.ok("disable", staleLine, "bookkeeper")
		return []string{"enable", staleLine, "bookkeeper"}
	}},
	{"frontmatter", func(s *sandbox, size int) []string {
		s.swap(formSpecialist, "Orders the steps: all of them.\n", "\"Orders\n"+repeated(size, "  step #N and then\n")+"  stops.\"\n")
		return reconcileAll()
	}},
	{"specialists", func(s *sandbox, size int) []string {
		for i := range size / 1000 {
			s.write(fmt.Sprint(staleLine, "/specialists/agents/helper-", i, ".md"), "Helps.\n\n"+repeated(1000, "Rule #N.\n"))
		}
		return reconcileAll()
	}},
	{"upgrade", func(s *sandbox, size int) []string {
		s.ok(withTemplates("upgrade", "accounts", "--overwrite")...)
		s.swap(formSchema, "## Allowed", repeated(size, "## Part #N\n\nSome prose that an operator wrote.\n\n")+"## Allowed")
		s.swap("platform/templates/account-schema/SCHEMA.md", "may go", "goes")
		return withTemplates("upgrade", "accounts")
	}},
	{"undo", func(s *sandbox, size int) []string {
		s.swap(formSchema, "## Allowed", repeated(size, "Line #N of what an operator wrote.\n")+"## Allowed")
		s.ok(reconcileAll()...)
		return []string{"undo", staleLine}
	}},
	{"errors", func(s *sandbox, size int) []string {
		s.writeMany(size/500, staleLine+`/specialists/agents/pack\s#N.md`, "")
		return reconcileAll()
	}},
	{"strays", func(s *sandbox, size int) []string {
		s.writeMany(size/500, staleLine+"/stray-#N", "")
		return reconcileAll("--json")
	}},
	{"parking", parkMany},
	{"undo-moves", func(s *sandbox, size int) []string {
		s.ok(parkMany(s, size)...)
		return []string{"undo", staleLine}
	}},
	{"forced-undo", func(s *sandbox, size int) []string {
		s.writeMany(size/2000, staleLine+"/specialists/agents/helper-#N.md", "Helps.\n")
		s.ok("disable", staleLine, "bookkeeper")
		s.swap(formStore, "[", "["+numbered(size/2000, `"helper-#N.md",`))
		return []string{"undo", staleLine, "--force"}
	}},
	{"history", func(s *sandbox, size int) []string {
		s.ok(parkMany(s, size)...)
		return []string{"history", staleLine}
	}},
	{"templates", func(s *sandbox, size int) []string {
		s.writeMany(size/2000, templateSpecialists+"helper-#N.md", "---\nname: helper-#N\ndescription: Helps.\n---\n")
		s.ok(withTemplates("upgrade", "accounts", "--overwrite")...)
		s.writeMany(size/2000, templateSpecialists+"helper-#N.md", "---\nname: helper-#N\ndescription: Helps more.\n---\n")
		return withTemplates("upgrade", "accounts")
	}},
	{"hook-entries", func(s *sandbox, size int) []string {
		s.ok("hooks", "install", staleLine, "--guard-bin", binary)
		entry := `{"matcher": "Bash", "hooks": [{"type": "command", "command": "` + binary + ` guard --account /old"}]},`
		s.swap(staleLine+"/.claude/settings.json", `"PreToolUse": [`, `"PreToolUse": [`+repeated(size*9/10, entry))
		return reconcileAll()
	}},
}

// parkMany leads up to an upgrade that parks many specialists and withholds their lines.
func parkMany(s *sandbox, size int) []string {
	s.writeMany(size/2000, staleLine+"/specialists/agents/helper-#N.md", "Helps with #N.\n")
	s.ok("agents-md", staleLine)
	s.swap(formStore, "[", "["+numbered(size/2000, `"helper-#N.md",`))
	return withTemplates("upgrade", "accounts")
}

func numbered(count int, piece string) string {
	var out strings.Builder
	for i := range count {
		out.WriteString(strings.ReplaceAll(piece, "#N", fmt.Sprint(i)))
	}
	return out.String()
}

func (s *sandbox) writeMany(count int, name, data string) {
	for i := range count {
		s.write(strings.ReplaceAll(name, "#N", fmt.Sprint(i)), strings.ReplaceAll(data, "#N", fmt.Sprint(i)))
	}
}

// BenchmarkLinear grows one input tenfold, from the usual size to the limit. It
// reports how processor time and peak memory grow at each step: linear is 10 or less.
func BenchmarkLinear(b *testing.B) {
	sizes := []int{8_000, 80_000, 800_000, 8_000_000}
	for _, growth := range growths {
		b.Run(growth.name, func(b *testing.B) {
			var scenes []*rehearsal
			for _, size := range sizes {
				s := formsSandbox(b)
				s.discard(noFence, brokenStore)
				scenes = append(scenes, &rehearsal{sandbox: s, args: growth.grow(s, size), before: s.image("accounts")})
			}
			times, peaks := make([]time.Duration, len(sizes)), make([]int64, len(sizes))
			for b.Loop() {
				for i, r := range scenes {
					r.rewind()
					used, peak := r.measure()
					times[i], peaks[i] = times[i]+used, max(peaks[i], peak)
				}
			}
			for i := 1; i < len(sizes); i++ {
				b.ReportMetric(float64(times[i])/float64(times[i-1]), fmt.Sprintf("time-x@%dkB", sizes[i]/1000))
				b.ReportMetric(float64(peaks[i])/float64(peaks[i-1]), fmt.Sprintf("mem-x@%dkB", sizes[i]/1000))
			}
			b.ReportMetric(float64(times[len(sizes)-1].Milliseconds())/float64(b.N), "ms@limit")
			b.ReportMetric(float64(peaks[len(sizes)-1])/1024, "MiB@limit")
			b.ReportMetric(0, "ns/op")
		})
	}
}

// measure returns a run's processor time, and its peak memory in KiB. That comes
// from GNU time, since a child of this process starts with this one's peak.
func (r *rehearsal) measure() (used time.Duration, peak int64) {
	const gnuTime = "/usr/bin/time"
	if _, err := os.Stat(gnuTime); err != nil || runtime.GOOS != "linux" {
		testenv.Missing(r.t, "GNU time")
	}
	cmd := r.command(r.args...)
	cmd.Path, cmd.Args = gnuTime, append([]string{"time", "-q", "-f", "%M", "-o", r.path("peak")}, cmd.Args...)
	if got := capture(r.t, cmd); (got.code != 0) != strings.HasSuffix(r.t.Name(), "/errors") {
		r.t.Fatalf("%.2000s", got.stderr)
	}
	_, err := fmt.Sscan(r.read("peak"), &peak)
	must(r.t, err)
	return cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime(), peak
}

func TestManyAccountsWithFewDescriptors(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.crowd(40)
	if got := capture(t, afterShell("ulimit -n 100", s.command(withTemplates("upgrade", "accounts", "--quiet")...))); got.code != 0 {
		t.Errorf("%.2000s", got.stderr)
	}
}

// afterShell has a shell set limits for a command.
func afterShell(setup string, cmd *exec.Cmd) *exec.Cmd {
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", setup + ` && exec "$0" "$@"`}, cmd.Args...)
	return cmd
}
