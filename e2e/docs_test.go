package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// shownCommand is a "$ " line of a console block, with the output below it.
type shownCommand struct {
	line         int
	text, output string
}

func shownCommands(page string) (commands []shownCommand) {
	inBlock, continued := false, false
	for i, line := range strings.Split(page, "\n") {
		command, isCommand := strings.CutPrefix(line, "$ ")
		last := len(commands) - 1
		switch {
		case strings.HasPrefix(line, "```"):
			inBlock = line == "```console"
		case !inBlock:
		case continued:
			commands[last].text += "\n" + line
		case isCommand:
			commands = append(commands, shownCommand{line: i + 1, text: command})
		default:
			commands[last].output += line + "\n"
		}
		continued = inBlock && (isCommand || continued) && strings.HasSuffix(line, `\`)
	}
	return commands
}

var (
	runIDPattern = regexp.MustCompile(`\d{8}-\d{6}-[0-9a-f]{6}`)
	timePattern  = regexp.MustCompile(`\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(\.\d+)?Z`)
)

// matchesShown compares output with a page's. There, a line of "..." stands for
// any lines, "..." in a line for any text, and run ids and times for any others.
func matchesShown(shown, got string) bool {
	steady := func(s string) string {
		return timePattern.ReplaceAllString(runIDPattern.ReplaceAllString(s, "RUN"), "TIME")
	}
	var pattern strings.Builder
	for line := range strings.Lines(steady(shown)) {
		if line == "...\n" {
			pattern.WriteString(`(?:.*\n)*`)
		} else {
			pattern.WriteString(strings.ReplaceAll(regexp.QuoteMeta(line), `\.\.\.`, ".*"))
		}
	}
	if got != "" && !strings.HasSuffix(got, "\n") {
		got += "\n"
	}
	return regexp.MustCompile(`\A` + pattern.String() + `\z`).MatchString(steady(got))
}

// TestDocs runs each page's console blocks in one shell, in a folder that holds
// the samples and is shown as /srv.
func TestDocs(t *testing.T) {
	testenv.Program(t, "bash")
	pages, err := filepath.Glob("../docs/*.md")
	must(t, err)
	for _, page := range pages {
		data, err := os.ReadFile(page)
		must(t, err)
		commands := shownCommands(string(data))
		if len(commands) == 0 {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			if filepath.Base(page) == "isolation.md" {
				needNamespaces(t)
			}
			if filepath.Base(page) == "sandbox.md" {
				needLandlock(t)
			}
			s := newSandbox(t)
			must(t, os.Mkdir(s.path("home"), 0o755))
			const separator = "\x1e"
			script := "exec 2>&1\n"
			for _, c := range commands {
				// The separator must not disturb $? for the next command.
				script += strings.ReplaceAll(c.text, "/srv", s.dir) + "\ncode=$?; printf " + separator + "; (exit $code)\n"
			}
			shell := exec.Command("bash", "-c", script)
			shell.Dir, shell.Env = s.dir, s.command().Env
			outputs := strings.Split(strings.ReplaceAll(capture(t, shell).stdout, s.dir, "/srv"), separator)
			if len(outputs) != len(commands)+1 {
				t.Fatalf("the shell ended early: %q", outputs)
			}
			for i, c := range commands {
				if !matchesShown(c.output, outputs[i]) {
					t.Errorf("%s:%d: $ %s\nshown:\n%s\ngot:\n%s", page, c.line, c.text, c.output, outputs[i])
				}
			}
		})
	}
}

// TestReadme runs the README's first command, and holds it to the output shown.
func TestReadme(t *testing.T) {
	testenv.Program(t, "make")
	data, err := os.ReadFile("../README.md")
	must(t, err)
	shown := shownCommands(string(data))[0]
	demo := exec.Command("sh", "-c", shown.text+" 2>&1")
	demo.Dir, demo.Env = "..", append(os.Environ(), "MAKEFLAGS=", "MAKELEVEL=", "SITEDESK_PLATFORM=", "TMPDIR="+t.TempDir())
	if got := capture(t, demo); got.code != 0 || !matchesShown("...\n"+shown.output, got.stdout) {
		t.Errorf("$ %s\nshown:\n%s\ngot %v", shown.text, shown.output, got)
	}
}

func TestLinksInDocsLeadSomewhere(t *testing.T) {
	pages, err := filepath.Glob("../docs/*.md")
	must(t, err)
	link := regexp.MustCompile(`\]\(([^):#]+)[#)]`)
	for _, page := range append(pages, "../README.md") {
		data, err := os.ReadFile(page)
		must(t, err)
		for _, match := range link.FindAllStringSubmatch(string(data), -1) {
			if _, err := os.Stat(filepath.Join(filepath.Dir(page), match[1])); err != nil {
				t.Errorf("%s: %v", page, err)
			}
		}
	}
}

// The page on the architecture names only what exists, and every package.
func TestArchitectureShowsTheLayout(t *testing.T) {
	data, err := os.ReadFile("../docs/architecture.md")
	must(t, err)
	var named []string
	for _, match := range regexp.MustCompile("`((?:internal|cmd|provision|e2e)/[^` ]+)`").FindAllStringSubmatch(string(data), -1) {
		if _, err := os.Stat("../" + match[1]); err != nil {
			t.Error(err)
		}
		named = append(named, match[1])
	}
	for _, pattern := range []string{"../internal/*", "../internal/guard/*"} {
		paths, err := filepath.Glob(pattern)
		must(t, err)
		for _, path := range paths {
			name := strings.TrimPrefix(path, "../")
			if filepath.Ext(name) == "" && name != "internal/testenv" && !slices.Contains(named, name) {
				t.Errorf("%s is not on the page", name)
			}
		}
	}
}
