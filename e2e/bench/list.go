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
	times := takeTurns(max(b.rounds/3, 1),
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

// listedRoot is a root that was made from a list and not used since.
type listedRoot struct {
	dir              string
	releases         *releases
	seconds, peakMiB float64
}

// listRoot makes a root with small specialists, so that a large one fits on the disk.
func (b *bench) listRoot(accounts int) listedRoot {
	root := listedRoot{dir: must(os.MkdirTemp(b.dir, "listed-")), releases: b.newReleases(smallSpecialists)}
	cmd := b.fromList(root.dir, b.customerList(accounts), root.releases.latest())
	b.settle()
	start := time.Now()
	root.peakMiB = b.peakMiB(cmd)
	root.seconds = time.Since(start).Seconds()
	fmt.Printf("%d accounts: provision --from %.1f s, %.0f MiB\n", accounts, root.seconds, root.peakMiB)
	return root
}

// listScale compares one list with another of ten times its length.
func (b *bench) listScale() {
	few, many := b.scaled(1_000), b.scaled(10_000)
	short, long := b.listRoot(few), b.listRoot(many)
	b.listed[many] = long
	times := float64(many) / float64(few)
	b.judge("time for each account, long list / short", long.seconds/short.seconds/times, 1.5, 1.1)
	b.judge("memory for each account, long list / short", long.peakMiB/short.peakMiB/times, 1, 0.3)
}
