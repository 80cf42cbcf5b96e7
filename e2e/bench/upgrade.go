//go:build linux

package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"
	"time"
)

// upgrade takes one root through release after release, while the floor does
// the same writes in another.
func (b *bench) upgrade() {
	accounts, r := b.scaled(1_000), b.newReleases(realSpecialists)
	root, floorRoot := b.releasedRoot(r, accounts), b.releasedRoot(r, accounts)
	// Those that each release changes come first.
	files := []string{".claude/sitedesk/release.json", "SCHEMA.md"}
	for _, name := range r.specialists {
		files = append(files, "specialists/agents/"+name)
	}
	files = append(files, ".claude/settings-classes.md", ".claude/agent-settings.defaults.yml", ".claude/sitedesk/routing.json")
	floor := func(root string, replace int) func() time.Duration {
		args := append([]string{"-replace", strconv.Itoa(replace), root}, files...)
		return func() time.Duration { return execute(exec.Command(b.upgradeFloor, args...), 0) }
	}
	writeFloor := floor(floorRoot, 2+changingSpecialists)
	upgrade := func() time.Duration {
		platform := r.next()
		b.settle()
		return execute(b.quiet("upgrade", root, "--platform", platform), 0)
	}
	before := diskUse(root)
	times := takeTurns(3, upgrade, writeFloor)
	growth := float64(diskUse(root)-before) / float64(accounts*r.count) / 1000
	b.history(root, accounts) // the accounts have had five runs now
	more := takeTurns(max(b.rounds/4, 1), upgrade, writeFloor)
	tool, least := slices.Concat(times[0], more[0]), slices.Concat(times[1], more[1])
	edited := must(os.ReadFile(root + "/" + accountName(0) + "/" + files[2]))
	if !bytes.Contains(edited, fmt.Appendf(nil, "Follow rule %d ", r.count)) || !bytes.Contains(edited, []byte(notes(0))) {
		panic("an edited specialist was not merged")
	}
	peer := mergeFileLoop(floorRoot, r).Milliseconds()
	fmt.Printf("%d accounts: upgrade %.0f ms, write floor %.0f ms\n", accounts, tool.median(), least.median())
	fmt.Printf("a loop of git merge-file %d ms; the upgrade takes %.2f of that\n", peer, tool.median()/float64(peer))
	b.judge("upgrade / write floor", tool.over(least), 2.5, 1.5)
	b.judge("kB of disk for each account and upgrade", growth, 20, 10)

	checkOnly := func() time.Duration { return execute(b.quiet("upgrade", root, "--platform", r.latest(), "--check"), 0) }
	times = takeTurns(b.rounds, checkOnly, floor(root, 0))
	checking, reading := times[0], times[1]
	fmt.Printf("%d current accounts: upgrade --check %.0f ms, reading their files %.0f ms\n", accounts, checking.median(), reading.median())
	b.judge("upgrade --check / reading the same files", checking.over(reading), 2, 1.3)
}

func (b *bench) history(root string, accounts int) {
	all := func(command string) func() time.Duration {
		return func() time.Duration { return execute(b.quiet(command, "--all", root), 0) }
	}
	times := takeTurns(b.rounds, all("history"), all("status"))
	fmt.Printf("%d accounts after five runs: history %.0f ms, status %.0f ms\n", accounts, times[0].median(), times[1].median())
	b.judge("history --all / status --all", times[0].over(times[1]), 3, 1)
}

// mergeFileLoop is what an installer's script would do: merge the four files in
// each account, with no record and no sync. A conflict is no failure here.
func mergeFileLoop(root string, r *releases) time.Duration {
	const script = `root=$1 old=$2 new=$3; shift 3
for account in "$root"/*; do
  git merge-file "$account/SCHEMA.md" "$old` + schemaTemplate + `" "$new` + schemaTemplate + `" || [ $? -lt 127 ] || exit
  for name; do
    template=` + specialistTemplates + `$name
    [ -e "$old$template" ] || template=$template.tmpl
    git merge-file "$account/specialists/agents/$name" "$old$template" "$new$template" || [ $? -lt 127 ] || exit
  done
done`
	args := append([]string{"-c", script, "sh", root, r.path(0), r.path(1)}, r.specialists[:changingSpecialists]...)
	return execute(exec.Command("sh", args...), 0)
}

// diskUse counts the blocks of a root, the stored releases among them.
func diskUse(root string) (used int64) {
	check(filepath.Walk(root, func(_ string, info fs.FileInfo, err error) error {
		if err == nil {
			used += info.Sys().(*syscall.Stat_t).Blocks * 512
		}
		return err
	}))
	return used
}
