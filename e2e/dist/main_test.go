//go:build dist

// Package dist installs what "make dist" built and uses it outside the checkout.
// Run it with "make test-dist".
package dist

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

const program = "sitedesk-account"

var checkout, version string

func TestMain(m *testing.M) {
	checkout, _ = filepath.Abs("../..")
	found, _ := filepath.Glob(built(program + "_*_linux_amd64"))
	if len(found) != 1 {
		fmt.Fprintln(os.Stderr, "dist/ holds no release; run make dist")
		os.Exit(1)
	}
	version = strings.Split(filepath.Base(found[0]), "_")[1]
	os.Exit(m.Run())
}

func built(name string) string { return filepath.Join(checkout, "dist", name) }

func binaryFor(goos, goarch string) string {
	return built(strings.Join([]string{program, version, goos, goarch}, "_"))
}

// user runs commands in a scratch folder that holds accounts/ and platform/.
type user struct {
	*testing.T
	dir string
	env []string
}

// newUser gives a user with an empty home and none of the caller's variables but PATH.
func newUser(t *testing.T) user {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "the site")
	for _, name := range []string{"accounts", "platform"} {
		must(t, os.CopyFS(filepath.Join(dir, name), os.DirFS(filepath.Join(checkout, "e2e/testdata", name))))
	}
	return user{t, dir, []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}}
}

// builder is u with the caller's environment, which Go and npm need to fetch libraries.
func (u user) builder(env ...string) user { return user{u.T, u.dir, append(os.Environ(), env...)} }

func (u user) with(env ...string) user {
	u.env = append(u.env[:len(u.env):len(u.env)], env...)
	return u
}

func (u user) in(dir string) user {
	u.dir = dir
	return u
}

func (u user) path(name string) string { return filepath.Join(u.dir, name) }

func (u user) write(name, content string) {
	u.Helper()
	must(u, os.MkdirAll(filepath.Dir(u.path(name)), 0o755))
	must(u, os.WriteFile(u.path(name), []byte(content), 0o644))
}

func (u user) command(argv ...string) *exec.Cmd {
	cmd := exec.CommandContext(u.Context(), argv[0], argv[1:]...)
	cmd.Dir, cmd.Env = u.dir, u.env
	return cmd
}

type ending struct {
	code           int
	stdout, stderr string
}

func (u user) try(stdin string, argv ...string) ending {
	u.Helper()
	var stdout, stderr strings.Builder
	cmd := u.command(argv...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		if _, ran := errors.AsType[*exec.ExitError](err); !ran {
			u.Fatal(err)
		}
	}
	return ending{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// run returns the standard output of a command that must succeed.
func (u user) run(argv ...string) string {
	u.Helper()
	end := u.try("", argv...)
	if end.code != 0 {
		u.Fatalf("%q: exit %d\n%s%s", argv, end.code, end.stdout, end.stderr)
	}
	return end.stdout
}

// need skips a test whose programs are absent, except in CI, where .ci/dist installs them.
func need(t *testing.T, programs ...string) {
	t.Helper()
	for _, name := range programs {
		testenv.Program(t, name)
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	must(t, err)
	return string(data)
}

func decode[T any](t testing.TB, document string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(document), &value); err != nil {
		t.Fatalf("%v in:\n%s", err, document)
	}
	return value
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// codeBlocks returns a page's blocks of one language.
func codeBlocks(t testing.TB, page, language string) (blocks []string) {
	t.Helper()
	for _, rest := range strings.Split(read(t, filepath.Join(checkout, page)), "\n```"+language+"\n")[1:] {
		block, _, _ := strings.Cut(rest, "\n```")
		blocks = append(blocks, block+"\n")
	}
	if blocks == nil {
		t.Fatalf("%s has no %s block", page, language)
	}
	return blocks
}
