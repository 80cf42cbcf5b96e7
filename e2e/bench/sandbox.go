//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// sandbox times a confined command that does nothing, beside bubblewrap with
// the same writable folders, and in a small root beside a large one.
func (b *bench) sandbox() {
	s, ok := b.newStarts("sandbox")
	if !ok {
		return
	}
	defer os.RemoveAll(s.dir)
	confined := func(account string) func() time.Duration {
		return s.timed(b.tool, "sandbox", "run", "--account", account, "--", "true")
	}
	confined(s.small)() // It makes the folders.

	var rules struct {
		Grants []struct{ Path, Access string }
	}
	check(json.Unmarshal(must(s.command(b.tool, "sandbox", "show", "--account", s.small, "--json").Output()), &rules))
	binds, folders := []string{"--ro-bind", "/", "/", "--dev", "/dev"}, 0
	for _, g := range rules.Grants {
		if g.Access == "write" {
			binds = append(binds, "--bind", g.Path, g.Path)
			folders++
		}
	}

	times := takeTurns(s.turns, confined(s.small), s.timed(s.bwrap, append(binds, "--", "true")...), confined(s.large))
	fmt.Printf("sandbox run -- true, %d writable folders: %.2f ms, bubblewrap %.2f ms; among %d accounts %.2f ms\n",
		folders, times[0].median(), times[1].median(), s.many, times[2].median())
	b.judge("sandbox run / bubblewrap", times[0].over(times[1]), 1, 0.7)
	b.judge(fmt.Sprintf("sandbox run, %d accounts / %d", s.many, fewAccounts), times[2].over(times[0]), 1.1, 1.05)
}
