package harness

import (
	"cmp"
	"context"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"golang.org/x/mod/semver"
)

// isNewer compares the program at path with the source: by the state format that
// they write, then by version. A build without a version, such as "dev", is
// neither newer nor older.
func (g GuardCopy) isNewer(ctx context.Context, path string) bool {
	there, err := readProgram(path)
	source, sourceErr := readProgram(g.Source)
	if err != nil || sourceErr != nil || there == source {
		return false
	}
	if order := cmp.Compare(formatOf(there), formatOf(source)); order != 0 {
		return order > 0
	}
	ours := versionOf(ctx, g.Source)
	return ours != "" && semver.Compare(versionOf(ctx, path), ours) > 0
}

// versionOf asks a program for its version, and gives "" if it has none. Root
// runs it as its owner, who could have put anything there.
func versionOf(ctx context.Context, path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || info.Mode()&0o002 != 0 {
		return ""
	}
	if runtime.GOOS == "linux" {
		path = "/proc/self/fd/3" // the very file whose owner was read
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, path, "--version")
	cmd.Env, cmd.Dir, cmd.ExtraFiles, cmd.WaitDelay = []string{}, "/", []*os.File{file}, time.Second
	if owner := info.Sys().(*syscall.Stat_t); os.Geteuid() == 0 && owner.Uid != 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}
	}
	stdout, err := cmd.StdoutPipe()
	if err != nil || cmd.Start() != nil {
		return ""
	}
	stop := context.AfterFunc(ctx, func() { _ = stdout.Close() }) // a child of its own may hold the pipe
	defer stop()
	said, _ := io.ReadAll(io.LimitReader(stdout, 256))
	_ = cmd.Wait() // what it said counts, however it ended
	_, version, _ := strings.Cut(strings.TrimSpace(string(said)), " version ")
	return semver.Canonical("v" + strings.TrimPrefix(version, "v"))
}
