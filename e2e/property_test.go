package e2e

import (
	byteorder "encoding/binary"
	"io/fs"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"pgregory.net/rapid"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// The pieces that generated files are made of. The tool may take out a line with "stale" in it.
var (
	prosePieces = []string{
		"# Title\n", "\n", "\n\n", "Some prose.\n", "Some prose.\n", "caf\u00e9 \u4f1a\u8a08  \n", "Heading\n---\n", "- a list\n  that goes on\n", "    indented\n",
		"## Section\n", "<!-- other:start -->\nnot ours\n<!-- other:end -->\n", "--- a/file\n+++ b/file\n", "\\ No newline at end of file\n",
		"````\n```agent-denied-top-level\nx\ty\n```\n<!-- sitedesk:buckets:start -->\n- **specialists:planner**: quoted\n````\n",
	}
	schemaPieces = [][]string{
		{"```allowed-top-level\nprojects\nby hand/\n\nagents\n```\n", "  ````Allowed-Top-Level\n  agents\n  ````\n"},
		{"```agent-denied-top-level\nsecrets\tour words\nvault  ours too\n```\n", "```agent-denied-top-level\n```\n"},
		{"<!-- sitedesk:owned-dirs:start -->\n| `stale/` | billing | x |\n<!-- sitedesk:owned-dirs:end -->\n", "<!--sitedesk:owned-dirs:start-->\n<!--sitedesk:owned-dirs:end-->\n"},
		{"<!-- sitedesk:buckets:start -->\n<!-- sitedesk:buckets:end -->\n"},
		{"```max-depth\nprojects 2\n```\n"},
	}
	routingPieces = [][]string{
		{"- **specialists:bookkeeper**: Our words.\n", "* **specialists:bookkeeper**: Wrapped\n  over\n\n  lines.\n"},
		{"- **specialists:copywriter**: stale\n"},
		{"- **specialists:gone**: Its file is missing.\n"},
	}
	textBelowItem = regexp.MustCompile(`((?:stale|words\.|lines\.|missing\.)\n)([SHTc\\]|--- a)`)
	toolLine      = regexp.MustCompile("^(<!-- sitedesk:|\\| |\\|---|```|- \\*\\*specialists:(planner|bookkeeper)|wa-|whatsapp|agents-disabled.json|tenders|$)")
)

// drawFile returns a file's text, and how it is saved.
func drawFile(t *rapid.T, label string, special [][]string) (string, func(string) string) {
	pieces := rapid.SliceOfN(rapid.SampledFrom(prosePieces), 0, 12).Draw(t, label+" prose")
	for _, choices := range special {
		if rapid.IntRange(0, 3).Draw(t, "has") < 3 {
			piece := rapid.SampledFrom(choices).Draw(t, "piece") + rapid.SampledFrom([]string{"", "\n"}).Draw(t, "gap")
			at := rapid.IntRange(0, len(pieces)).Draw(t, "at")
			pieces = slices.Insert(pieces, at, piece)
		}
	}
	ends := rapid.SampledFrom([][]string{{"\n"}, {"\r\n"}, {"\n", "\r\n"}}).Draw(t, "line ends")
	// Prose is set apart where CommonMark would take it to continue a routing line.
	whole := strings.ReplaceAll(strings.Join(pieces, ""), "\n    indented", "\nText:\n\n    indented")
	var out strings.Builder
	for line := range strings.Lines(textBelowItem.ReplaceAllString(whole, "$1\n$2")) {
		out.WriteString(line[:len(line)-1] + rapid.SampledFrom(ends).Draw(t, "end"))
	}
	text := out.String()
	if rapid.Bool().Draw(t, "no final newline") {
		text = strings.TrimRight(text, "\r\n")
	}
	encodings := []func(string) string{typed(), typed(), typed("", "\ufeff"), typed("\u00e9", "\xe9"), inUTF16(byteorder.LittleEndian)}
	return text, encodings[rapid.IntRange(0, len(encodings)-1).Draw(t, "encoding")]
}

func isUTF16(raw string) bool { return strings.HasPrefix(raw, "\xff\xfe") }

func decodedLines(raw string) []string {
	if isUTF16(raw) {
		units := make([]uint16, len(raw)/2)
		for i := range units {
			units[i] = byteorder.LittleEndian.Uint16([]byte(raw[2*i:]))
		}
		raw = string(utf16.Decode(units))
	}
	return slices.Collect(strings.Lines(strings.TrimPrefix(raw, "\ufeff")))
}

// keepsOthersBytes returns a line that was lost, or gained without being the tool's.
func keepsOthersBytes(older, newer, template string) string {
	if isUTF16(older) != isUTF16(newer) || strings.HasPrefix(older, "\ufeff") != strings.HasPrefix(newer, "\ufeff") {
		return "its mark"
	}
	kept := slices.DeleteFunc(decodedLines(older), func(line string) bool { return strings.Contains(line, "stale") })
	for _, line := range decodedLines(newer) {
		bare := strings.TrimRight(line, "\r\n")
		if len(kept) > 0 && (line == kept[0] || bare == kept[0]) {
			kept = kept[1:]
		} else if bare = strings.TrimSpace(bare); !toolLine.MatchString(bare) && !strings.Contains(template, "\n"+bare+"\n") {
			return "gained " + line
		}
	}
	if len(kept) > 0 {
		return "lost " + kept[0]
	}
	return ""
}

// patched applies a diff to a copy of the account's files with a real program.
func (s *sandbox) patched(from image, diff string, program ...string) image {
	s.restore("patched", from)
	cmd := exec.Command(program[0], program[1:]...)
	cmd.Dir, cmd.Stdin = s.path("patched"), strings.NewReader(diff)
	cmd.Env = []string{"GIT_CEILING_DIRECTORIES=" + s.dir, "GIT_CONFIG_NOSYSTEM=1"}
	if got := capture(s.t, cmd); got.code != 0 {
		s.t.Fatalf("%s: %v\n%s", program[0], got, diff)
	}
	return s.image("patched")
}

// inRootState is for the root's stored releases, which no diff shows and no undo removes.
func inRootState(name string) bool { return slices.Contains(strings.Split(name, "/"), ".sitedesk") }

// plainFiles is what a diff can describe.
func (im image) plainFiles() image {
	files := image{}
	for name, e := range im {
		if e.mode.IsRegular() && !strings.Contains(name, stateFolder) && !inRootState(name) {
			files[name] = imageEntry{data: e.data}
		}
	}
	return files
}

// showsThenMakes runs a command, and checks that its --diff was what it then did.
func (s *sandbox) showsThenMakes(args ...string) {
	before := s.image("accounts")
	var diff string
	s.untouched("accounts", func() { diff = s.ok(append(args, "--diff")...).stdout })
	s.ok(args...)
	after := s.image("accounts").plainFiles()
	for _, e := range after {
		if isUTF16(e.data) {
			return // shown as text, for people
		}
	}
	for _, program := range [][]string{{"git", "apply", "--exclude=*/.git/*"}, {"patch", "-p1", "--binary", "--batch", "--fuzz=0"}} {
		if _, err := exec.LookPath(program[0]); err != nil || (diff == "" && len(before.plainFiles().differences(after)) == 0) {
			continue
		}
		// GNU patch removes files last, so it cannot put a folder in a file's place, or a file in a folder's.
		if program[0] == "patch" && swapsFileAndFolder(before, s.image("accounts")) {
			continue
		}
		refused := func(name string) bool { return program[0] == "git" && strings.Contains(name, "/.git/") }
		if wrong := after.without(refused).differences(s.patched(before, diff, program...).plainFiles().without(refused)); wrong != "" {
			s.t.Fatalf("%s makes something else of the diff of %q:\n%s\n%s", program[0], args, wrong, diff)
		}
	}
}

func swapsFileAndFolder(before, after image) bool {
	for name, was := range before {
		if now, exists := after[name]; exists && now.mode.IsDir() != was.mode.IsDir() {
			return true
		}
	}
	return false
}

// rapidTB lets the sandbox's failures reach rapid, which then shrinks the case.
type rapidTB struct {
	testing.TB
	t *rapid.T
}

func (r rapidTB) Fatal(args ...any)                 { r.t.Fatal(args...) }
func (r rapidTB) Fatalf(format string, args ...any) { r.t.Fatalf(format, args...) }

func TestPropertiesOfGeneratedAccounts(t *testing.T) {
	testenv.Long(t)
	base := formsSandbox(t)
	base.discard(noFence, brokenStore)
	base.swap(formProfile, "{", `{"buckets": [{"name": "tenders", "purpose": "a | b"}],`)
	sample, template := base.image("accounts"), base.read("platform/templates/account-schema/SCHEMA.md")
	rapid.Check(t, func(rt *rapid.T) {
		s := &sandbox{rapidTB{t, rt}, base.dir}
		s.restore("accounts", sample)
		for _, file := range []string{formSchema, formRouting} {
			text, save := drawFile(rt, file, map[string][][]string{formSchema: schemaPieces, formRouting: routingPieces}[file])
			s.write(file, save(text))
			must(s.t, os.Chmod(s.path(file), rapid.SampledFrom([]fs.FileMode{0o644, 0o600, 0o775}).Draw(rt, "mode")))
		}
		first := s.image(".")

		s.showsThenMakes(reconcileAll()...)
		for _, file := range []string{formSchema, formRouting} {
			if wrong := keepsOthersBytes(first[file].data, s.read(file), template); wrong != "" {
				rt.Fatalf("%s: %q\nwas %q\nis  %q", file, wrong, first[file].data, s.read(file))
			}
		}
		s.untouched("accounts", func() { s.ok(reconcileAll()...) })

		converged := s.image("accounts").without(ownState)
		s.showsThenMakes("disable", staleLine, "bookkeeper")
		if strings.Contains(strings.Join(decodedLines(s.read(formRouting)), ""), "bookkeeper") {
			rt.Fatalf("the line stayed: %q", s.read(formRouting))
		}
		s.ok("enable", staleLine, "bookkeeper")
		if wrong := converged.plainFiles().differences(s.image("accounts").plainFiles()); wrong != "" {
			rt.Fatalf("disable then enable:\n%s", wrong)
		}

		for _, record := range slices.Backward(s.recordedRuns()) {
			s.ok("undo", staleLine, "--run", record)
		}
		outside := func(name string) bool {
			return ownState(name) || inRootState(name) || !strings.HasPrefix(name, "accounts")
		}
		if wrong := first.without(outside).differences(s.image(".").without(outside)); wrong != "" {
			rt.Fatalf("after undoing every run:\n%s", wrong)
		}
	})
}

func (s *sandbox) recordedRuns() (runs []string) {
	entries, err := os.ReadDir(s.path(staleLine, historyFolder))
	must(s.t, err)
	for _, e := range entries {
		if !isTemporary(e.Name()) {
			runs = append(runs, strings.Split(e.Name(), "_")[1])
		}
	}
	return runs
}

func TestEveryCommandMakesTheChangeThatItShows(t *testing.T) {
	t.Parallel()
	eachScene(t, func(_ *testing.T, r *rehearsal) {
		args := slices.DeleteFunc(r.args, func(arg string) bool { return arg == "--json" })
		r.showsThenMakes(args...)
		r.untouched("accounts", func() { r.ok(args...) })
	})
}
