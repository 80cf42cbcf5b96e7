package e2e

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The sample accounts, as paths in a sandbox.
const (
	noFence     = "accounts/1a2b3c4d-no-fence"
	staleLine   = "accounts/5e6f7a8b-stale-line"
	brokenStore = "accounts/9c0d1e2f-broken-store"
)

// sandbox is a scratch folder that holds copies of testdata/accounts and
// testdata/platform. Commands run in it, and relative paths start there.
type sandbox struct {
	t   testing.TB
	dir string
}

func newSandbox(t testing.TB) *sandbox {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, copySamples(dir))
	return &sandbox{t, dir}
}

func copySamples(dir string) error {
	return errors.Join(
		os.CopyFS(filepath.Join(dir, "accounts"), os.DirFS("testdata/accounts")),
		os.CopyFS(filepath.Join(dir, "platform"), os.DirFS("testdata/platform")),
	)
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func (s *sandbox) path(parts ...string) string {
	return filepath.Join(s.dir, filepath.Join(parts...))
}

// command is the binary with a bare environment, not yet started.
func (s *sandbox) command(args ...string) *exec.Cmd {
	cmd := exec.Command(binary, args...)
	cmd.Dir = s.dir
	cmd.Env = []string{"HOME=" + s.path("home"), "PATH=" + filepath.Dir(binary) + ":" + os.Getenv("PATH")}
	return cmd
}

// outcome is how a command ended.
type outcome struct {
	code           int // -1 after a signal
	stdout, stderr string
}

func (o outcome) String() string {
	return fmt.Sprintf("exit %d\nstdout:\n%s\nstderr:\n%s", o.code, o.stdout, o.stderr)
}

func capture(t testing.TB, cmd *exec.Cmd) outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); !errors.As(err, new(*exec.ExitError)) {
		must(t, err)
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// expect runs the binary and fails the test unless it exits with this code.
func (s *sandbox) expect(code int, args ...string) outcome {
	s.t.Helper()
	got := capture(s.t, s.command(args...))
	if got.code != code {
		s.t.Fatalf("sitedesk-account %s: want exit %d, got %v", strings.Join(args, " "), code, got)
	}
	return got
}

func (s *sandbox) ok(args ...string) outcome {
	s.t.Helper()
	return s.expect(0, args...)
}

func (s *sandbox) read(parts ...string) string {
	s.t.Helper()
	data, err := os.ReadFile(s.path(parts...))
	must(s.t, err)
	return string(data)
}

// write makes a file and the directories above it.
func (s *sandbox) write(name, data string) {
	s.t.Helper()
	must(s.t, os.MkdirAll(filepath.Dir(s.path(name)), 0o755))
	must(s.t, os.WriteFile(s.path(name), []byte(data), 0o644))
}

// corpus lists other people's files, which are no part of the repository, and
// skips the test where they are absent.
func corpus(t testing.TB, folder string) []string {
	t.Helper()
	var files []string
	dir, _ := filepath.Abs(filepath.Join("../../shared/corpus", folder))
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			files = append(files, path)
		}
		return err
	})
	if err != nil || len(files) == 0 {
		t.Skipf("no corpus of %s beside the repository", folder)
	}
	return files
}
