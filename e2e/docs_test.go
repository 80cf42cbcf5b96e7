package e2e

import (
	"io/fs"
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

// guide lists the guide's pages in the order of its story.
var guide = []string{
	"../docs/start.md", "../docs/platform.md", "../docs/customers.md", "../docs/isolation.md",
	"../docs/releases.md", "../docs/tasks.md", "../docs/callers.md",
}

// manualPages lists every page under docs/.
func manualPages(t *testing.T) (pages []string) {
	t.Helper()
	must(t, filepath.WalkDir("../docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	}))
	return pages
}

func readPage(t *testing.T, page string) string {
	t.Helper()
	data, err := os.ReadFile(page)
	must(t, err)
	return string(data)
}

// followPage runs a page's console blocks in one shell, in a folder that the page shows as /srv.
func followPage(t *testing.T, s *sandbox, page string) {
	t.Helper()
	must(t, os.MkdirAll(s.path("home"), 0o755))
	commands := shownCommands(readPage(t, page))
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
		t.Fatalf("%s: the shell ended early: %q", page, outputs)
	}
	for i, c := range commands {
		if !matchesShown(c.output, outputs[i]) {
			t.Errorf("%s:%d: $ %s\nshown:\n%s\ngot:\n%s", page, c.line, c.text, c.output, outputs[i])
		}
	}
}

// TestDocs follows the guide from an empty directory, and each other page on the samples.
func TestDocs(t *testing.T) {
	testenv.Program(t, "bash")
	t.Run("guide", func(t *testing.T) {
		t.Parallel()
		needNamespaces(t)
		needLandlock(t)
		dir, err := filepath.EvalSymlinks(t.TempDir())
		must(t, err)
		for _, page := range guide {
			followPage(t, &sandbox{t, dir}, page)
		}
	})
	for _, page := range manualPages(t) {
		if slices.Contains(guide, page) || len(shownCommands(readPage(t, page))) == 0 {
			continue
		}
		t.Run(filepath.Base(page), func(t *testing.T) {
			t.Parallel()
			if filepath.Base(page) == "sandbox.md" {
				needLandlock(t)
			}
			followPage(t, newSandbox(t), page)
		})
	}
}

// TestReadme runs the README's first command, and holds it to the output shown.
func TestReadme(t *testing.T) {
	testenv.Program(t, "make")
	shown := shownCommands(readPage(t, "../README.md"))[0]
	demo := exec.Command("sh", "-c", shown.text+" 2>&1")
	demo.Dir, demo.Env = "..", append(os.Environ(), "MAKEFLAGS=", "MAKELEVEL=", "SITEDESK_PLATFORM=", "TMPDIR="+t.TempDir())
	if got := capture(t, demo); got.code != 0 || !matchesShown("...\n"+shown.output, got.stdout) {
		t.Errorf("$ %s\nshown:\n%s\ngot %v", shown.text, shown.output, got)
	}
}

// anchors gives the name that a link uses for each heading of a page.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)`).FindAllStringSubmatch(page, -1) {
		name := punctuation.ReplaceAllString(strings.ToLower(heading[1]), "")
		names = append(names, strings.ReplaceAll(name, " ", "-"))
	}
	return names
}

func TestLinksInDocsLeadSomewhere(t *testing.T) {
	link := regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]*))?\)`)
	for _, page := range append(manualPages(t), "../README.md", "../CHANGELOG.md") {
		text := readPage(t, page)
		for _, match := range link.FindAllStringSubmatch(text, -1) {
			target, anchor := page, match[2]
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(page), match[1])
			}
			data, err := os.ReadFile(target)
			if err != nil {
				t.Errorf("%s: %v", page, err)
			} else if anchor != "" && !slices.Contains(anchors(string(data)), anchor) {
				t.Errorf("%s: %s has no heading #%s", page, target, anchor)
			}
		}
		for _, path := range sourcePaths(text) {
			if matches, _ := filepath.Glob("../" + path); len(matches) == 0 {
				t.Errorf("%s names %s, which is not there", page, path)
			}
		}
	}
}

func TestReadmeLinksToEveryPage(t *testing.T) {
	readme := readPage(t, "../README.md")
	for _, page := range manualPages(t) {
		if !strings.Contains(readme, "]("+strings.TrimPrefix(page, "../")+")") {
			t.Errorf("no link leads to %s", page)
		}
	}
}

// sourcePaths gives the files and packages of this repository that a page names.
func sourcePaths(page string) (paths []string) {
	pattern := regexp.MustCompile("`((?:internal|cmd|e2e)/[^` ]+|\\w+/\\w+\\.go)`")
	for _, match := range pattern.FindAllStringSubmatch(page, -1) {
		paths = append(paths, match[1])
	}
	return paths
}

func TestArchitectureNamesEveryPackage(t *testing.T) {
	named := sourcePaths(readPage(t, "../docs/architecture.md"))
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
