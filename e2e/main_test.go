// Package e2e tests the built binary on real directories.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// binary is the built command, in a directory that any user may enter.
var binary string

func TestMain(m *testing.M) {
	// Under nohup or in the background, the binary would inherit these as ignored. It does not inherit a handler.
	for _, sig := range []os.Signal{syscall.SIGHUP, syscall.SIGINT} {
		if signal.Ignored(sig) {
			signal.Notify(make(chan os.Signal, 1), sig)
		}
	}
	testenv.SeedProperties(1, 30)
	os.Exit(withBinary(m))
}

func withBinary(m *testing.M) int {
	dir, err := os.MkdirTemp("", "sitedesk-e2e-")
	if err == nil {
		defer os.RemoveAll(dir)
		binary = filepath.Join(dir, "sitedesk-account")
		if err = os.Chmod(dir, 0o755); err == nil {
			err = goBuild(binary, "../cmd/sitedesk-account")
		}
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	return m.Run()
}

// goBuild builds a package as a release is built.
func goBuild(to, pkg string) error {
	build := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", to, pkg)
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		return fmt.Errorf("go build %s: %w\n%s", pkg, err, out)
	}
	return nil
}
