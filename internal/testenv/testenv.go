// Package testenv lets a test do without what a machine lacks, except under CI.
package testenv

import (
	"os"
	"os/exec"
	"testing"
)

// Missing skips the test for want of something that CI provides, and so fails it there.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI must provide %s", what)
	}
	t.Skipf("this test needs %s", what)
}

// Program returns the path of a program, or calls Missing.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Long marks a test that takes seconds. `make test` skips it, and `make test-long` runs it.
func Long(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("a long test: make test-long runs it")
	}
}
