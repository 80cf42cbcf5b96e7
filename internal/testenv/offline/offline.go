//go:build linux

// Package offline gives a real harness, under a test or a benchmark, a place from which it reaches only loopback.
package offline

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"syscall"

	"golang.org/x/sys/unix"
)

// Namespaces starts a process in new user, network, mount and process namespaces. Nothing that it starts outlives it.
func Namespaces() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{
		Cloneflags:   syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET | syscall.CLONE_NEWPID,
		Unshareflags: syscall.CLONE_NEWNS,
		UidMappings:  []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings:  []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
	}
}

// Enter is the first call of such a process. It is given these files, by their paths under /etc.
func Enter(etc map[string]string) error {
	if err := unix.Mount("proc", "/proc", "proc", 0, ""); err != nil {
		return fmt.Errorf("mount /proc: %w", err)
	}
	if err := replaceEtc(etc); err != nil {
		return fmt.Errorf("replace /etc: %w", err)
	}
	if err := loopbackUp(); err != nil {
		return fmt.Errorf("bring up loopback: %w", err)
	}
	return nil
}

// replaceEtc gives this mount namespace an /etc of its own: the given files,
// and of the machine's only what programs need to start. So the settings that
// an administrator gave the harnesses here are no part of a test.
func replaceEtc(files map[string]string) error {
	kept := map[string]string{}
	for _, name := range []string{"passwd", "group", "hosts", "nsswitch.conf", "ld.so.cache", "profile", "os-release"} {
		if data, err := os.ReadFile("/etc/" + name); err == nil {
			kept[name] = string(data)
		}
	}
	alternatives, _ := filepath.Glob("/etc/alternatives/*") // awk, for one, is a link through these
	links := map[string]string{}
	for _, name := range alternatives {
		links[name], _ = os.Readlink(name)
	}
	if err := unix.Mount("tmpfs", "/etc", "tmpfs", 0, ""); err != nil {
		return err
	}
	err := os.Mkdir("/etc/alternatives", 0o755)
	for name, target := range links {
		if target != "" {
			err = errors.Join(err, os.Symlink(target, name))
		}
	}
	maps.Copy(kept, files)
	for name, data := range kept {
		err = errors.Join(err, os.MkdirAll(filepath.Dir("/etc/"+name), 0o755), os.WriteFile("/etc/"+name, []byte(data), 0o644))
	}
	return err
}

func loopbackUp() error {
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	lo, err := unix.NewIfreq("lo")
	if err != nil {
		return err
	}
	lo.SetUint16(unix.IFF_UP | unix.IFF_RUNNING)
	return unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, lo)
}
