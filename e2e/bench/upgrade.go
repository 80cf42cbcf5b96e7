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
	"syscall"
	"time"
)

// quiet is a call of the tool whose output goes nowhere.
func (b *bench) quiet(args ...string) *exec.Cmd {
	cmd := exec.Command(b.tool, args...)
	cmd.Stderr = devNull
	return cmd
}

// releasedRoot makes accounts on the latest release, with eight sets of plugins.
// In a tenth, the operator has edited the schema and a specialist that will change.
func (b *bench) releasedRoot(r *releases, accounts int) string {
	root := must(os.MkdirTemp(b.dir, "released-"))
	for i := range accounts {
		plugins := `"admin"`
		for bit, plugin := range []string{"billing", "calendar", "whatsapp"} {
			if i>>bit&1 == 1 {
				plugins += `, "` + plugin + `"`
			}
		}
		check(os.Mkdir(root+"/"+accountName(i), 0o755))
		profile := fmt.Appendf(
			nil,
			"{\n  \"accountId\": %q,\n  \"role\": \"client\",\n  \"enabledPlugins\": [%s]\n}\n",
			accountName(i),
			plugins,
		)
		check(os.WriteFile(root+"/"+accountName(i)+"/account.json", profile, 0o644))
	}
	execute(b.quiet("upgrade", root, "--platform", r.latest()), 0)
	for i := 0; i < accounts; i += 10 {
		for _, file := range []string{"SCHEMA.md", "specialists/agents/" + r.specialists[i%3]} {
			editFile(root+"/"+accountName(i)+"/"+file, func(data []byte) []byte { return append(data, notes(i)...) })
		}
	}
	b.settle()
	return root
}

// upgrade takes one root through release after release, while the floor does
// the same writes in another.
func (b *bench) upgrade() {
	accounts, r := b.scaled(1_000), b.newReleases()
	root, floorRoot := b.releasedRoot(r, accounts), b.releasedRoot(r, accounts)
	files := []string{"SCHEMA.md"} // the four that change come first
	for _, name := range r.specialists {
		files = append(files, "specialists/agents/"+name)
	}
	files = append(
		files,
		"account.json",
		"agents/admin/AGENTS.md",
		".claude/settings.json",
		".claude/settings-classes.md",
		".claude/agent-settings.defaults.yml",
	)
	floor := func(root, replace string, more ...string) func() time.Duration {
		return func() time.Duration {
			return execute(exec.Command(b.upgradeFloor, slices.Concat([]string{"-replace", replace, root}, files, more)...), 0)
		}
	}
	upgrade := func() time.Duration {
		platform := r.next()
		b.settle()
		return execute(b.quiet("upgrade", root, "--platform", platform), 0)
	}
	before := diskUse(root)
	times := takeTurns(3, upgrade, floor(floorRoot, "4"))
	growth := float64(diskUse(root)-before) / float64(accounts*r.count) / 1000
	b.history(root, accounts) // the accounts have had five runs now
	more := takeTurns(max(b.rounds/4, 1), upgrade, floor(floorRoot, "4"))
	tool, least := slices.Concat(times[0], more[0]), slices.Concat(times[1], more[1])
	edited := must(os.ReadFile(root + "/" + accountName(0) + "/" + files[1]))
	if !bytes.Contains(edited, fmt.Appendf(nil, "Follow rule %d ", r.count)) || !bytes.Contains(edited, []byte(notes(0))) {
		panic("an edited specialist was not merged")
	}
	peer := mergeFileLoop(floorRoot, r)
	fmt.Printf(
		"%d accounts: upgrade %.0f ms, write floor %.0f ms, a loop of git merge-file %d ms (the upgrade takes %.2f of that)\n",
		accounts,
		tool.median(),
		least.median(),
		peer.Milliseconds(),
		tool.median()/float64(peer.Milliseconds()),
	)
	b.judge("upgrade / write floor", tool.over(least), 2.5, 1.5)
	b.judge("kB of disk for each account and upgrade", growth, 40, 10)

	checkOnly := func() time.Duration { return execute(b.quiet("upgrade", root, "--platform", r.latest(), "--check"), 0) }
	times = takeTurns(
		b.rounds,
		checkOnly,
		floor(
			root,
			"0",
			".claude/sitedesk/release.json",
			".claude/sitedesk/routing.json",
			"./",
			"specialists/",
			"specialists/agents/",
		),
	)
	fmt.Printf(
		"%d current accounts: upgrade --check %.0f ms, reading their files %.0f ms\n",
		accounts,
		times[0].median(),
		times[1].median(),
	)
	b.judge("upgrade --check / reading the same files", times[0].over(times[1]), 2, 1.3)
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
    git merge-file "$account/specialists/agents/$name" "$old` + specialistTemplates + `$name" "$new` + specialistTemplates + `$name" || [ $? -lt 127 ] || exit
  done
done`
	return execute(
		exec.Command("sh", append([]string{"-c", script, "sh", root, r.path(0), r.path(1)}, r.specialists[:3]...)...),
		0,
	)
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

// memory brings a deny row to accounts whose schemas are all different and near the limit.
func (b *bench) memory() {
	const size = 7_000_000
	accounts, r := max(b.scaled(48), 4), b.newReleases()
	root := b.releasedRoot(r, accounts)
	for i := range accounts {
		editFile(root+"/"+accountName(i)+"/SCHEMA.md", func(data []byte) []byte {
			data = slices.Grow(append(data, "\n## Notes\n\n"...), size)
			for n := 0; len(data) < size; n++ {
				data = fmt.Appendf(data, "- Note %d of account %d, about a job on site that took longer than its quote said.\n", n, i)
			}
			return data
		})
	}
	for _, command := range [][]string{{"upgrade"}, {"reconcile", "--all"}} {
		peak := b.peakMiB(b.quiet(append(command, root, "--platform", r.next())...))
		if !bytes.Contains(must(os.ReadFile(root+"/"+accountName(0)+"/SCHEMA.md")), fmt.Appendf(nil, "logs-%d\t", r.count)) {
			panic("the deny row did not arrive")
		}
		b.judge(fmt.Sprintf("peak MiB, %s of %d schemas of 7 MB", command[0], accounts), peak, 512, 256)
	}
	check(os.RemoveAll(root))
}

// peakMiB asks GNU time, since a child of this program starts with this one's peak.
func (b *bench) peakMiB(cmd *exec.Cmd) float64 {
	out := filepath.Join(b.dir, "peak")
	cmd.Path, cmd.Args = "/usr/bin/time", append([]string{"time", "-f", "%M", "-o", out}, cmd.Args...)
	execute(cmd, 0)
	var kib float64
	must(fmt.Sscan(string(must(os.ReadFile(out))), &kib))
	return kib / 1024
}
