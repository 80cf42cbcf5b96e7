//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// memory brings a deny row to accounts whose schemas are all different and near the limit.
func (b *bench) memory() {
	const size = 7_000_000
	accounts, r := max(b.scaled(48), 4), b.newReleases(realSpecialists)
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
		b.judge(fmt.Sprintf("peak MiB, %s of %d schemas of 7 MB", command[0], accounts), peak, 256, 128)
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
