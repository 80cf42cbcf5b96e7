//go:build harnesses && linux

// Package harnesses runs the guard under the real agent harnesses.
package harnesses

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

var (
	binary   string // the built command
	programs string // the folder of node and the four harnesses
)

func TestMain(m *testing.M) {
	run := func() error { return withBinary(m) }
	if len(os.Args) == 2 && os.Args[1] == stageArg {
		run = stage
	}
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func withBinary(m *testing.M) error {
	installed := os.Getenv("SITEDESK_HARNESSES")
	if installed == "" {
		return errors.New("SITEDESK_HARNESSES is not set; run make test-harnesses")
	}
	dir, err := os.MkdirTemp("", "sitedesk-harnesses-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	binary, programs = filepath.Join(dir, "sitedesk-account"), filepath.Join(installed, "bin")
	build := exec.Command("go", "build", "-o", binary, "../../cmd/sitedesk-account")
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	if err := build.Run(); err != nil {
		return err
	}
	if m.Run() != 0 {
		return errors.New("tests failed")
	}
	return nil
}
