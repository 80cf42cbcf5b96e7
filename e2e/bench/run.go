//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// isolation times an isolated command that does nothing, beside bubblewrap with the
// same namespaces and mounts, and in a small root beside a large one.
func (b *bench) isolation() {
	const few = 2
	turns, many := b.scaled(400), b.scaled(10000)
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		fmt.Println("run: MISSED, because bubblewrap is not installed")
		b.missed = true
		return
	}
	dir := must(os.MkdirTemp("/var/tmp", "sitedesk-bench-"))
	defer os.RemoveAll(dir)
	check(os.Mkdir(dir+"/home", 0o755))
	command := func(program string, args ...string) *exec.Cmd {
		cmd := exec.Command(program, args...)
		cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + dir + "/home"}
		return cmd
	}
	timed := func(program string, args ...string) func() time.Duration {
		return func() time.Duration {
			cmd := command(program, args...)
			cmd.Stdout, cmd.Stderr = devNull, devNull
			return execute(cmd, 0)
		}
	}
	isolated := func(account string) func() time.Duration {
		return timed(b.tool, "run", "--account", account, "--", "true")
	}
	small, large := b.clientAmong(dir+"/a", few), b.clientAmong(dir+"/b", many)
	isolated(small)() // It makes the home.
	// A start lists a root that has changed in the last two seconds.
	time.Sleep(2100 * time.Millisecond)

	var plan struct{ Places []place }
	check(json.Unmarshal(must(command(b.tool, "run", "--account", small, "--dry-run", "--json", "--", "true").Output()), &plan))
	times := takeTurns(turns, isolated(small), timed(bwrap, bubblewrapArgs(plan.Places)...), isolated(large))
	fmt.Printf("run -- true, %d mounts: %.2f ms, bubblewrap %.2f ms; among %d accounts %.2f ms\n",
		len(plan.Places), times[0].median(), times[1].median(), many, times[2].median())
	b.judge("run / bubblewrap", times[0].over(times[1]), 2, 1)
	b.judge(fmt.Sprintf("run, %d accounts / %d", many, few), times[2].over(times[0]), 1.1, 1.05)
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
