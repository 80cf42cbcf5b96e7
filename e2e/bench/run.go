//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"
)

const fewAccounts = 2

// starts is the setting in which the start of a command is timed.
type starts struct {
	dir, bwrap   string
	small, large string // a client among fewAccounts, and one among many
	turns, many  int
}

// newStarts reports false, and a miss of that part, without bubblewrap. The caller removes the folder.
func (b *bench) newStarts(part string) (starts, bool) {
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		fmt.Println(part + ": MISSED, because bubblewrap is not installed")
		b.missed = true
		return starts{}, false
	}
	// Beside the scratch folder's other contents, a root under /tmp would have those granted one by one.
	s := starts{dir: must(os.MkdirTemp("/var/tmp", "sitedesk-bench-")), bwrap: bwrap, turns: b.scaled(400), many: b.scaled(10000)}
	check(os.Mkdir(s.dir+"/home", 0o755))
	s.small, s.large = b.clientAmong(s.dir+"/a", fewAccounts), b.clientAmong(s.dir+"/b", s.many)
	// A start lists a root that has changed in the last two seconds.
	time.Sleep(2100 * time.Millisecond)
	return s, true
}

// clientAmong provisions a client in a root of this many accounts, and returns its directory.
func (b *bench) clientAmong(root string, accounts int) string {
	execute(b.quiet("provision", root+"/acme", "--platform", platformDir), 0)
	for i := range accounts - 1 {
		check(os.Mkdir(root+"/"+accountName(i), 0o755))
		check(os.WriteFile(root+"/"+accountName(i)+"/account.json", nil, 0o644))
	}
	return root + "/acme"
}

func (s starts) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + s.dir + "/home"}
	return cmd
}

func (s starts) timed(program string, args ...string) func() time.Duration {
	return func() time.Duration {
		cmd := s.command(program, args...)
		cmd.Stdout, cmd.Stderr = devNull, devNull
		return execute(cmd, 0)
	}
}

// isolation times an isolated command that does nothing, beside bubblewrap with the
// same namespaces and mounts, and in a small root beside a large one.
func (b *bench) isolation() {
	s, ok := b.newStarts("run")
	if !ok {
		return
	}
	defer os.RemoveAll(s.dir)
	isolated := func(account string) func() time.Duration {
		return s.timed(b.tool, "run", "--account", account, "--", "true")
	}
	isolated(s.small)() // It makes the home.

	var plan struct{ Places []place }
	check(json.Unmarshal(must(s.command(b.tool, "run", "--account", s.small, "--dry-run", "--json", "--", "true").Output()), &plan))
	times := takeTurns(s.turns, isolated(s.small), s.timed(s.bwrap, bubblewrapArgs(plan.Places)...), isolated(s.large))
	fmt.Printf("run -- true, %d mounts: %.2f ms, bubblewrap %.2f ms; among %d accounts %.2f ms\n",
		len(plan.Places), times[0].median(), times[1].median(), s.many, times[2].median())
	b.judge("run / bubblewrap", times[0].over(times[1]), 2, 1)
	b.judge(fmt.Sprintf("run, %d accounts / %d", s.many, fewAccounts), times[2].over(times[0]), 1.1, 1.05)
}

// place is one that run --dry-run lists.
type place struct{ Path, Access, Target string }

func bubblewrapArgs(places []place) []string {
	args := []string{"--unshare-user", "--unshare-pid", "--unshare-ipc", "--ro-bind", "/", "/", "--dev", "/dev", "--proc", "/proc"}
	var last []string
	for _, p := range places {
		switch p.Access {
		case "hidden":
			args, last = append(args, "--tmpfs", p.Path), append(last, "--remount-ro", p.Path)
		case "private":
			args = append(args, "--tmpfs", p.Path)
		case "link":
			args = append(args, "--symlink", p.Target, p.Path)
		case "writable", "pinned":
			args = append(args, "--bind", p.Path, p.Path)
		default:
			args = append(args, "--ro-bind", p.Path, p.Path)
		}
	}
	return append(append(args, last...), "--", "true")
}
