//go:build linux

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"time"
)

// The shape of a large public repository of plugins.
const (
	pluginCount = 90
	skillCount  = 181
	pluginBytes = 7_000_000
)

// pluginFiles returns 90 plugins of 7 MB together, by path below plugins/. Each
// has two skills with two references each, two agents and a command. Every skill names the version.
func pluginFiles(version int) map[string]string {
	const documents = 3*skillCount + 3*pluginCount
	random, files := rand.New(rand.NewPCG(2, 2)), map[string]string{}
	document := func(name string) string {
		return fmt.Sprintf("---\nname: %s\ndescription: Does the job of %[1]s. Use it when the user asks for that.\n---\n", name) +
			instructions(random, pluginBytes/documents-100)
	}
	for i := range pluginCount {
		dir := fmt.Sprintf("plugin-%d/", i)
		files[dir+".claude-plugin/plugin.json"] = fmt.Sprintf(`{"name": "plugin-%d", "version": "1.0.%d"}`, i, version)
		for _, name := range []string{"agents/builder", "agents/reviewer", "commands/start"} {
			files[dir+name+".md"] = document(filepath.Base(name))
		}
	}
	for i := range skillCount {
		name := fmt.Sprintf("skill-%d", i)
		dir := fmt.Sprintf("plugin-%d/skills/%s/", i%pluginCount, name)
		files[dir+"SKILL.md"] = document(name) + versionLine(version)
		files[dir+"references/one.md"], files[dir+"references/two.md"] = document("one"), document("two")
	}
	return files
}

func versionLine(version int) string { return fmt.Sprintf("\nThis is version %d.\n", version) }

func writeFiles(dir string, files map[string]string) {
	for name, data := range files {
		check(os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		check(os.WriteFile(filepath.Join(dir, name), []byte(data), 0o644))
	}
}

// withPlugins puts a version of the plugins into a platform, on in every account.
func withPlugins(platform string, version int) string {
	files := pluginFiles(version)
	for i := range pluginCount {
		files[fmt.Sprintf("plugin-%d/owned.json", i)] = `{"always": true}`
	}
	writeFiles(platform+"/plugins", files)
	return platform
}

// expectVersion panics unless an account's agent would be given that version of a skill.
func (b *bench) expectVersion(account string, version int) {
	var plan struct {
		Given struct{ Plugins []struct{ Name, Dir string } }
	}
	preview := exec.Command(b.tool, "run", "--account", account, "--dry-run", "--json", "--", "true")
	check(json.Unmarshal(must(preview.Output()), &plan))
	skill := must(os.ReadFile(plan.Given.Plugins[0].Dir + "/skills/skill-0/SKILL.md"))
	if len(plan.Given.Plugins) != pluginCount || !bytes.HasSuffix(skill, []byte(versionLine(version))) {
		panic("the account does not have the latest plugins")
	}
}

// plugins takes two roots through the same releases. In one, each release also changes all of 90 plugins.
func (b *bench) plugins() {
	accounts, plain, laden := b.scaled(1_000), b.newReleases(realSpecialists), b.newReleases(realSpecialists)
	withPlugins(laden.latest(), 0)
	plainRoot, ladenRoot := b.releasedRoot(plain, accounts), b.releasedRoot(laden, accounts)
	upgrade := func(root, platform string) time.Duration {
		b.settle()
		return execute(b.quiet("upgrade", root, "--platform", platform), 0)
	}
	times := takeTurns(max(b.rounds/3, 1),
		func() time.Duration {
			platform := laden.next()
			return upgrade(ladenRoot, withPlugins(platform, laden.count))
		},
		func() time.Duration { return upgrade(plainRoot, plain.next()) },
	)
	b.expectVersion(ladenRoot+"/"+accountName(0), laden.count)
	inAccounts := func(root string) int64 { return diskUse(root) - diskUse(root+"/.sitedesk") }
	growth := float64(inAccounts(ladenRoot)-inAccounts(plainRoot)) / float64(accounts) / 1000
	fmt.Printf("%d accounts: upgrade with %d changed plugins %.0f ms, without %.0f ms\n",
		accounts, pluginCount, times[0].median(), times[1].median())
	b.judge("upgrade with plugins / without", times[0].over(times[1]), 1.5, 1.1)
	b.judge("kB of disk for the plugins in each account", growth, 20, 1)
}
