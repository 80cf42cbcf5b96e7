//go:build linux

package main

import (
	"fmt"
	"os/exec"
	"time"
)

// convergedRoot returns a root of accounts that need nothing, and the arguments of the periodic job on it.
func (b *bench) convergedRoot(accounts int) (root string, job []string) {
	listed, exists := b.listed[accounts]
	if !exists {
		listed = b.listRoot(accounts)
	}
	delete(b.listed, accounts)
	root, r := listed.dir, listed.releases
	b.useAccounts(root, r, accounts)
	job = []string{"reconcile", "--all", root, "--platform", r.latest(), "--quiet"}
	execute(exec.Command(b.tool, append(job, "--check", "--fail-on", "stray,guard-unregistered,agent-parity")...), 0)
	return root, job
}

// besideFloor times the periodic job and the read floor on one root.
func (b *bench) besideFloor(accounts, rounds int) (job []string, tool, floor series) {
	root, job := b.convergedRoot(accounts)
	times := takeTurns(rounds,
		func() time.Duration { return execute(exec.Command(b.tool, job...), 0) },
		func() time.Duration { return execute(exec.Command(b.readFloor, root), 0) },
	)
	tool, floor = times[0], times[1]
	fmt.Printf("%d converged accounts: reconcile %.0f ms, read floor %.0f ms\n", accounts, tool.median(), floor.median())
	return job, tool, floor
}

func (b *bench) converged() {
	_, tool, floor := b.besideFloor(b.scaled(10_000), b.rounds)
	b.judge("reconcile --all --quiet / read floor", tool.over(floor), 2, 1.2)
}

// scale compares the periodic job on one root with that on another of a hundred times its size.
func (b *bench) scale() {
	_, toolFew, floorFew := b.besideFloor(b.scaled(1_000), b.rounds)
	job, toolMany, floorMany := b.besideFloor(b.scaled(100_000), max(b.rounds/3, 1))
	b.judge("growth per account / the floor's growth", toolMany.over(floorMany)/toolFew.over(floorFew), 1, 1)
	b.judge("peak MiB", b.peakMiB(b.quiet(job...)), 128, 64)
	b.judge("peak MiB with --json", b.peakMiB(b.quiet(append(job, "--json")...)), 128, 64)
}
