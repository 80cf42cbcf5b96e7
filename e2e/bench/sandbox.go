//go:build linux

package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"time"
)

// sandbox times a confined command that does nothing, beside bubblewrap with
// the same writable folders, and in a small root beside a large one.
func (b *bench) sandbox() {
	const few = 2
	turns, many := b.scaled(400), b.scaled(10000)
	bwrap, err := exec.LookPath("bwrap")
	if err != nil {
		fmt.Println("sandbox: MISSED, because bubblewrap is not installed")
		b.missed = true
		return
	}
	// Beside the scratch folder's other contents, a root under /tmp would have those granted one by one.
	dir := must(os.MkdirTemp("/var/tmp", "sitedesk-bench-"))
	defer os.RemoveAll(dir)
	env := []string{"PATH=/usr/bin:/bin", "HOME=/nonexistent"}
	timed := func(program string, args ...string) func() time.Duration {
		return func() time.Duration {
			cmd := exec.Command(program, args...)
			cmd.Env, cmd.Stdout, cmd.Stderr = env, devNull, devNull
			return execute(cmd, 0)
		}
	}
	confined := func(account string) func() time.Duration {
		return timed(b.tool, "sandbox", "run", "--account", account, "--", "true")
	}
	small, large := b.clientAmong(dir+"/a", few), b.clientAmong(dir+"/b", many)
	confined(small)() // it makes the folders

	show := exec.Command(b.tool, "sandbox", "show", "--account", small, "--json")
	show.Env = env
	var rules struct {
		Grants []struct{ Path, Access string }
	}
	check(json.Unmarshal(must(show.Output()), &rules))
	binds, folders := []string{"--ro-bind", "/", "/", "--dev", "/dev"}, 0
	for _, g := range rules.Grants {
		if g.Access == "write" {
			binds, folders = append(binds, "--bind", g.Path, g.Path), folders+1
		}
	}

	times := takeTurns(turns, confined(small), timed(bwrap, append(binds, "--", "true")...), confined(large))
	fmt.Printf("sandbox run -- true, %d writable folders: %.2f ms, bubblewrap %.2f ms; among %d accounts %.2f ms\n",
		folders, times[0].median(), times[1].median(), many, times[2].median())
	b.judge("sandbox run / bubblewrap", times[0].over(times[1]), 1, 0.7)
	b.judge(fmt.Sprintf("sandbox run, %d accounts / %d", many, few), times[2].over(times[0]), 1.1, 1.05)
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
