package gitindex

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const settings = ".claude/settings.json"

// indexOf has git add the files, and returns the repository's folder and its index.
func indexOf(t *testing.T, hash, update string, files ...string) (gitDir, index string) {
	t.Helper()
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	for _, name := range files {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755)
		_ = os.WriteFile(filepath.Join(dir, name), nil, 0o644)
	}
	_ = os.WriteFile(filepath.Join(dir, ".a"), nil, 0o644)
	for _, args := range []string{"init --object-format=" + hash, "add -N .a", "add " + strings.Join(files, " "), update} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir, git.Env = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	data, _ := os.ReadFile(dir + "/.git/index")
	return dir + "/.git", string(data)
}

func TestSearchAgreesWithGit(t *testing.T) {
	long := ".claude/" + strings.Repeat("n", 200)
	for _, hash := range []string{"sha1", "sha256"} {
		for _, update := range []string{"update-index --index-version 3", "update-index --index-version 4"} {
			for other, want := range map[string]bool{settings: true, "projects/" + settings: false} {
				_, data := indexOf(t, hash, update, long, other, "z")
				if got, err := Search(data, settings); err != nil || got != (Index{Tracks: want}) {
					t.Errorf("%s, %s, with %s: got %+v, %v", hash, update, other, got, err)
				}
				for size := range len(data) - 40 {
					_, _ = Search(data[:size], settings) // A cut must not make it panic.
				}
			}
		}
	}
}

func TestSplitIndexNamesItsSharedPart(t *testing.T) {
	gitDir, data := indexOf(t, "sha1", "update-index --split-index", settings)
	index, err := Search(data, settings)
	shared, _ := os.ReadFile(gitDir + "/sharedindex." + index.Shared)
	if got, sharedErr := Search(string(shared), settings); err != nil || sharedErr != nil || !got.Tracks {
		t.Errorf("got %+v (%v), and in the shared part %+v (%v)", index, err, got, sharedErr)
	}
}
