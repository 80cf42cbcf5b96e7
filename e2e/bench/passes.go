//go:build linux

package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"time"
)

func (b *bench) pass(root string, flags ...string) *exec.Cmd {
	return exec.Command(b.tool, append([]string{"reconcile", "--all", root, "--platform", platformDir}, flags...)...)
}

// besideFloor times the periodic job and the read floor on one root.
func (b *bench) besideFloor(accounts, rounds int) (tool, floor series) {
	root := b.convergedRoot(accounts)
	times := takeTurns(rounds,
		func() time.Duration { return execute(b.pass(root, "--quiet"), 0) },
		func() time.Duration { return execute(exec.Command(b.readFloor, root), 0) },
	)
	tool, floor = times[0], times[1]
	fmt.Printf(
		"%d converged accounts: reconcile %.1f ms, read floor %.1f ms (%.2f times)\n",
		accounts,
		tool.median(),
		floor.median(),
		tool.over(floor),
	)
	return tool, floor
}

func (b *bench) converged() {
	tool, floor := b.besideFloor(b.scaled(10_000), b.rounds)
	b.judge("reconcile --all --quiet / read floor", tool.over(floor), 1.5, 1.2)
}

func (b *bench) scale() {
	few, many := b.scaled(1_000), b.scaled(100_000)
	toolFew, floorFew := b.besideFloor(few, b.rounds)
	toolMany, floorMany := b.besideFloor(many, max(b.rounds/3, 1))
	growth := func(few, many series) float64 { return many.median() / few.median() / 100 }
	fmt.Printf(
		"time per account, %d over %d accounts: reconcile %.2f, read floor %.2f\n",
		many,
		few,
		growth(toolFew, toolMany),
		growth(floorFew, floorMany),
	)
	b.judge("growth per account / the floor's growth", toolMany.over(floorMany)/toolFew.over(floorFew), 1, 1)
	for _, flags := range [][]string{{"--quiet"}, {"--json"}} {
		cmd := b.pass(b.convergedRoot(many), flags...)
		cmd.Stderr = devNull
		b.judge("peak MiB with "+flags[0], b.peakMiB(cmd), 128, 64)
	}
}

var devNull = must(os.OpenFile(os.DevNull, os.O_WRONLY, 0))

// policy has CFEngine do a small part of a first pass: one line in, one line out.
const policy = `body common control { bundlesequence => { "main" }; }
bundle agent main {
  vars: "account" slist => lsdir("%[1]s", "[0-9a-f].*", "false");
  files:
    "%[1]s/$(account)/SCHEMA.md" edit_line => fence, edit_defaults => plain;
    "%[1]s/$(account)/agents/admin/AGENTS.md" edit_line => withhold, edit_defaults => plain;
}
body edit_defaults plain { edit_backup => "false"; }
bundle edit_line fence { insert_lines: "Agents may not write secrets."; }
bundle edit_line withhold { delete_lines: "- \*\*specialists:copywriter\*\*:.*"; }
`

func (b *bench) first() {
	accounts := b.scaled(1_000)
	if _, err := exec.LookPath("cf-agent"); err != nil {
		fmt.Println("first pass: NOT MEASURED, since cf-agent (Debian's cfengine3) is not installed")
		b.missed = true
		return
	}
	// The roots go only at the end: ext4 is slow to reuse inodes that it has just freed.
	var roots []string
	onOlderRoot := func(command func(root string) *exec.Cmd) func() time.Duration {
		return func() time.Duration {
			root := b.olderRoot(accounts)
			roots = append(roots, root)
			took := execute(command(root), 0)
			last := root + "/" + accountName(accounts-1)
			if slices.Equal(
				must(os.ReadFile(last+"/agents/admin/AGENTS.md")),
				append(must(os.ReadFile(root+"/.model/agents/admin/AGENTS.md")), notes(accounts-1)...),
			) {
				panic("the pass left " + last + " as it was")
			}
			return took
		}
	}
	times := takeTurns(max(b.rounds/3, 1),
		onOlderRoot(func(root string) *exec.Cmd {
			cmd := b.pass(root)
			cmd.Stderr = devNull
			return cmd
		}),
		onOlderRoot(func(root string) *exec.Cmd {
			check(os.WriteFile(root+"/.policy.cf", fmt.Appendf(nil, policy, root), 0o600))
			return exec.Command("cf-agent", "-K", "-f", root+"/.policy.cf")
		}),
	)
	for _, root := range roots {
		check(os.RemoveAll(root))
	}
	fmt.Printf("%d older accounts: first reconcile %.0f ms, cf-agent %.0f ms\n", accounts, times[0].median(), times[1].median())
	b.judge("first reconcile --all / cf-agent", times[0].over(times[1]), 0.6, 1.0/3)
}
