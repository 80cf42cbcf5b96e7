package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// A released story may gain lines, but keeps each of its own, in order, unless
// testdata/released/corrected.txt says that its result was wrong.
func TestStoriesKeepWhatWasReleased(t *testing.T) {
	stories, err := filepath.Glob("testdata/released/script/*.txtar")
	must(t, err)
	if len(stories) == 0 {
		t.Fatal("no released story is recorded")
	}
	corrected := storyLines(t, "testdata/released/corrected.txt")
	for _, story := range stories {
		name := filepath.Base(story)
		rest := storyLines(t, "testdata/script/"+name)
		for _, line := range storyLines(t, story) {
			if slices.Contains(corrected, name+"\t"+line) {
				continue
			}
			if at := slices.Index(rest, line); at >= 0 {
				rest = rest[at+1:]
			} else {
				t.Errorf("%s has lost the released line %q", name, line)
			}
		}
	}
}

// storyLines returns a file's lines without blank ones and comments.
func storyLines(t *testing.T, name string) []string {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	return slices.DeleteFunc(strings.Split(string(data), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

// A story passes over a line whose program is absent, which CI must not allow.
func TestStoriesHaveTheirPrograms(t *testing.T) {
	stories, err := filepath.Glob("testdata/script/*.txtar")
	must(t, err)
	condition := regexp.MustCompile(`\[!?exec:([^\]]+)\]`)
	for _, story := range stories {
		for _, match := range condition.FindAllStringSubmatch(strings.Join(storyLines(t, story), "\n"), -1) {
			testenv.Program(t, match[1])
		}
	}
}
