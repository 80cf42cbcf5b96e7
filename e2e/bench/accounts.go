//go:build linux

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// model is an account that the tool itself made, from which many are cloned.
type model struct {
	dir     string
	folders []string
	files   map[string][]byte // those that a pass reads; each clone has its own
	shared  []string          // the others, which clones hold as hard links
}

var managed = map[string]bool{
	"SCHEMA.md":                     true,
	"account.json":                  true,
	"agents/admin/AGENTS.md":        true,
	"agents-disabled.json":          true,
	".claude/settings.json":         true,
	".claude/sitedesk/release.json": true,
}

func (b *bench) quietly(args ...string) {
	cmd := exec.Command(b.tool, append(args, "--platform", platformDir)...)
	cmd.Stderr = io.Discard
	execute(cmd, 0)
}

// models provisions one account for each set of plugins, some with a bucket,
// each with twelve specialists of which one is disabled.
func (b *bench) models() []model {
	plugins := []string{"billing", "calendar", "whatsapp"}
	specialists := must(os.ReadDir(platformDir + "/templates/specialists/agents"))
	root := must(os.MkdirTemp(b.dir, "models-"))
	var models []model
	for set := range 1 << len(plugins) {
		dir := fmt.Sprintf("%s/model-%d", root, set)
		args := []string{"provision", dir, "--tier", "standard", "--plugin", ""}
		for i, plugin := range plugins {
			if set>>i&1 == 1 {
				args = append(args, "--plugin", plugin)
			}
		}
		for _, folder := range []string{"projects", "output"} {
			check(os.MkdirAll(dir+"/"+folder, 0o755))
		}
		profile := fmt.Sprintf("{\n  \"accountId\": \"model-%d\",\n  \"role\": \"client\",\n  \"timezone\": \"Europe/London\"", set)
		if set%3 == 0 {
			profile += ",\n  \"buckets\": [{\"name\": \"tenders\", \"purpose\": \"bids in progress\"}]"
		}
		check(os.WriteFile(dir+"/account.json", []byte(profile+"\n}\n"), 0o644))
		b.quietly(args...)
		b.quietly("disable", dir, specialists[set].Name())
		models = append(models, readModel(dir))
	}
	return models
}

// readModel leaves out the insides of folders that no pass opens, to save inodes.
func readModel(dir string) model {
	m := model{dir: dir, files: map[string][]byte{}}
	check(fs.WalkDir(os.DirFS(dir), ".", func(name string, e fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case e.IsDir() && (strings.HasPrefix(name, ".git/") || strings.HasPrefix(name, ".claude/sitedesk/")):
			return fs.SkipDir
		case e.IsDir():
			m.folders = append(m.folders, name)
		case managed[name]:
			m.files[name] = must(os.ReadFile(filepath.Join(dir, name)))
		default:
			m.shared = append(m.shared, name)
		}
		return nil
	}))
	return m
}

func accountName(i int) string { return fmt.Sprintf("%08x-customer", uint32(i)*2654435761) }

// notes is operator prose that no two accounts share.
func notes(i int) string {
	random := rand.New(rand.NewPCG(uint64(i), 0))
	text := "\n## Notes from the operator\n\n"
	for range 1 + random.IntN(6) {
		text += fmt.Sprintf(
			"Jobs over %d need a second quote, and their drawings are kept for %d years.\n",
			random.IntN(90000),
			random.IntN(30),
		)
	}
	return text
}

// convergedRoot returns a root of accounts that need nothing.
func (b *bench) convergedRoot(accounts int) string {
	root := fmt.Sprintf("%s/converged-%d", b.dir, accounts)
	if _, err := os.Stat(root + "/.sitedesk"); errors.Is(err, fs.ErrNotExist) {
		models := b.models()
		for i := range accounts {
			models[i%len(models)].clone(root+"/"+accountName(i), notes(i))
		}
		b.quietly("reconcile", root+"/"+accountName(0)) // it puts the guard's program there
		b.settle()
	}
	execute(
		exec.Command(
			b.tool,
			"reconcile",
			"--all",
			root,
			"--platform",
			platformDir,
			"--quiet",
			"--check",
			"--fail-on",
			"stray,guard-unregistered,agent-parity",
		),
		0,
	)
	return root
}

func (m model) clone(dir, notes string) {
	for _, folder := range m.folders {
		check(os.MkdirAll(filepath.Join(dir, folder), 0o755))
	}
	for _, name := range m.shared {
		check(os.Link(filepath.Join(m.dir, name), filepath.Join(dir, name)))
	}
	for name, data := range m.files {
		for _, change := range [][2]string{{m.dir, dir}, {filepath.Dir(m.dir), filepath.Dir(dir)}, {filepath.Base(m.dir), filepath.Base(dir)}} {
			data = bytes.ReplaceAll(data, []byte(change[0]), []byte(change[1]))
		}
		if strings.HasSuffix(name, ".md") {
			data = append(data, notes...)
		}
		check(os.WriteFile(filepath.Join(dir, name), data, 0o644))
	}
}

// olderRoot makes accounts as the older scripts leave them: no deny fence, no
// regions, no state, and a routing line for their disabled specialist.
func (b *bench) olderRoot(accounts int) string {
	const sample = "e2e/testdata/accounts/5e6f7a8b-stale-line"
	root := must(os.MkdirTemp(b.dir, "older-"))
	dir := root + "/.model"
	check(os.CopyFS(dir, os.DirFS(sample)))
	check(os.RemoveAll(dir + "/specialists/agents"))
	check(os.CopyFS(dir+"/specialists/agents", os.DirFS(platformDir+"/templates/specialists/agents")))
	check(os.Remove(dir + "/agents-disabled.json"))
	b.quietly("agents-md", dir)
	check(os.Remove(dir + "/specialists/agents/copywriter.md"))
	check(os.WriteFile(dir+"/agents-disabled.json", must(os.ReadFile(sample+"/agents-disabled.json")), 0o600))
	check(os.RemoveAll(dir + "/.claude"))
	m := readModel(dir)
	for i := range accounts {
		m.clone(root+"/"+accountName(i), notes(i))
	}
	b.settle()
	return root
}
