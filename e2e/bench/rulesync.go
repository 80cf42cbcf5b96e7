//go:build linux

package main

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"
)

const rulesyncPackage = "rulesync@17.0.0"

// harnesses returns the folder with Node and the pinned harnesses, which it installs if need be.
func harnesses() string {
	install := exec.Command(".ci/harnesses")
	install.Stderr = os.Stderr
	return strings.TrimSpace(string(must(install.Output())))
}

// rulesync brings 181 changed skills to each account of a root, beside a tool that copies them into each.
func (b *bench) rulesync() {
	accounts, node := b.scaled(5), harnesses()
	dir := must(os.MkdirTemp(b.dir, "rulesync-"))
	search := node + "/bin:" + os.Getenv("PATH") + ":" + node + "/node/bin"
	execute(exec.Command("env", "PATH="+search, "npm", "install", "--prefix", b.dir+"/npm", "--ignore-scripts",
		"--no-audit", "--no-fund", "--loglevel=silent", rulesyncPackage), 0)

	r := b.newReleases(realSpecialists)
	root := b.releasedRoot(r, accounts)
	var copies []string
	for i := range accounts {
		copies = append(copies, dir+"/root/"+accountName(i))
		check(os.MkdirAll(copies[i], 0o755))
	}
	before, ours, theirs := diskUse(root), 0, 0
	times := takeTurns(1,
		func() time.Duration {
			ours++
			withPlugins(r.latest(), ours)
			b.settle()
			return execute(b.quiet("upgrade", root, "--platform", r.latest()), 0)
		},
		func() time.Duration {
			theirs++
			writeFiles(dir+"/.rulesync/skills", skillFiles(theirs))
			b.settle()
			generate := exec.Command(b.dir+"/npm/node_modules/.bin/rulesync", "generate", "--silent",
				"--targets", "claudecode", "--features", "skills", "--output-roots", strings.Join(copies, ","))
			generate.Dir, generate.Env = dir, []string{"HOME=" + dir, "TMPDIR=" + dir, "PATH=" + node + "/bin"}
			return execute(generate, 0)
		},
	)
	b.expectVersion(root+"/"+accountName(accounts-1), ours)
	copied := must(os.ReadFile(copies[accounts-1] + "/.claude/skills/skill-0/SKILL.md"))
	if !bytes.Contains(copied, []byte(versionLine(theirs))) {
		panic("rulesync did not bring the latest skills")
	}
	fmt.Printf("%d accounts, %d changed skills: upgrade %.0f ms and %.1f MB for both versions, rulesync %.0f ms and %.1f MB\n",
		accounts, skillCount, times[0].median(), float64(diskUse(root)-before)/1e6,
		times[1].median(), float64(diskUse(dir+"/root"))/1e6)
	b.judge("upgrade / rulesync generate", times[0].over(times[1]), 1, 0.1)
}

// skillFiles are the plugins' skills alone, by path below one skills/.
func skillFiles(version int) map[string]string {
	skills := map[string]string{}
	for name, data := range pluginFiles(version) {
		if _, inSkills, isSkill := strings.Cut(name, "/skills/"); isSkill {
			skills[inSkills] = data
		}
	}
	return skills
}
