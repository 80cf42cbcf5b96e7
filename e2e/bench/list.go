//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

func (b *bench) fromList(root, list, platform string) *exec.Cmd {
	return b.quiet("provision", root, "--from", list, "--platform", platform, "--quiet")
}

// inNewRoot times work on a root that is not there yet. The roots stay until the part
// ends, since a file system goes on freeing blocks long after a removal has returned.
func (b *bench) inNewRoot(scratch string, work func(root string) *exec.Cmd) func() time.Duration {
	return func() time.Duration {
		root := filepath.Join(must(os.MkdirTemp(scratch, "")), "root")
		b.settle()
		return execute(work(root), 0)
	}
}

// list creates accounts from a list, beside a copy of as many finished ones.
func (b *bench) list() {
	scratch := must(os.MkdirTemp(b.dir, "list-"))
	defer os.RemoveAll(scratch)
	accounts, platform := b.scaled(1_000), b.newReleases(realSpecialists).latest()
	list, finished := b.customerList(accounts), filepath.Join(scratch, "finished")
	execute(b.fromList(finished, list, platform), 0)
	times := takeTurns(max(b.rounds/5, 1),
		b.inNewRoot(scratch, func(root string) *exec.Cmd { return b.fromList(root, list, platform) }),
		b.inNewRoot(scratch, func(root string) *exec.Cmd {
			return exec.Command("sh", "-c", `cp -a "$0" "$1" && sync`, finished, root)
		}),
	)
	again := execute(b.fromList(finished, list, platform), 0)
	fmt.Printf("%d accounts: provision --from %.0f ms, cp -a and sync %.0f ms, the same list again %d ms\n",
		accounts, times[0].median(), times[1].median(), again.Milliseconds())
	b.judge("provision --from / cp -a and sync", times[0].over(times[1]), 3, 1.5)
}

// listScale compares one list with another of ten times its length.
func (b *bench) listScale() {
	scratch := must(os.MkdirTemp(b.dir, "list-"))
	defer os.RemoveAll(scratch)
	platform := b.newReleases(smallSpecialists).latest()
	var seconds, peak [2]float64
	for i, accounts := range []int{b.scaled(1_000), 10 * b.scaled(1_000)} {
		cmd := b.fromList(filepath.Join(scratch, fmt.Sprint(accounts)), b.customerList(accounts), platform)
		b.settle()
		start := time.Now()
		peak[i] = b.peakMiB(cmd)
		seconds[i] = time.Since(start).Seconds()
		fmt.Printf("%d accounts: provision --from %.1f s, %.0f MiB\n", accounts, seconds[i], peak[i])
	}
	b.judge("time for each account, long list / short", seconds[1]/seconds[0]/10, 1.5, 1.1)
	b.judge("memory for each account, long list / short", peak[1]/peak[0]/10, 1, 0.3)
}
