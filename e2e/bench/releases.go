//go:build linux

package main

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
)

const (
	specialistTemplates = "/templates/specialists/agents/"
	schemaTemplate      = "/templates/account-schema/SCHEMA.md"
	adminTemplate       = "/templates/agents/admin/AGENTS.md"
	changingSpecialists = 3
)

// The size of all twelve specialists.
const (
	realSpecialists  = 65_000
	smallSpecialists = 6_000
)

// releases makes one platform after another. Each adds a line to three
// specialists and a deny row to the schema.
type releases struct {
	dir         string
	count       int
	specialists []string // file names; the first three change
}

// newReleases starts from the sample platform, with longer specialists and three tiers. The
// admin's prompt and the first specialist name the account's company.
func (b *bench) newReleases(specialistsSize int) *releases {
	r := &releases{dir: must(os.MkdirTemp(b.dir, "releases-"))}
	check(os.CopyFS(r.latest(), os.DirFS(platformDir)))
	random := rand.New(rand.NewPCG(1, 1))
	entries := must(os.ReadDir(platformDir + specialistTemplates))
	for _, e := range entries {
		r.specialists = append(r.specialists, e.Name())
		editFile(r.latest()+specialistTemplates+e.Name(), func(data []byte) []byte {
			return append(data, instructions(random, specialistsSize/len(entries)-len(data))...)
		})
	}
	for _, name := range []string{adminTemplate, specialistTemplates + r.specialists[0]} {
		editFile(r.latest()+name, func(data []byte) []byte { return append(data, "\nYou work for {{company}}.\n"...) })
		check(os.Rename(r.latest()+name, r.latest()+name+".tmpl"))
	}
	check(os.WriteFile(r.latest()+"/templates/tiers.json", []byte(tiersFile), 0o644))
	return r
}

func (r *releases) path(n int) string { return fmt.Sprint(r.dir, "/", n) }

func (r *releases) latest() string { return r.path(r.count) }

// next makes a release and returns its directory.
func (r *releases) next() string {
	r.count++
	check(os.CopyFS(r.latest(), os.DirFS(r.path(r.count-1))))
	for i, name := range r.specialists[:changingSpecialists] {
		if i == 0 {
			name += ".tmpl"
		}
		editFile(r.latest()+specialistTemplates+name, func(data []byte) []byte {
			return insertAfter(data, "## Part 2\n\n", fmt.Sprintf("- Follow rule %d of the platform.\n", r.count))
		})
	}
	editFile(r.latest()+schemaTemplate, func(data []byte) []byte {
		return insertAfter(data, ".git\tonly git writes here\n", fmt.Sprintf("logs-%d\tthe platform writes them\n", r.count))
	})
	return r.latest()
}

func editFile(path string, edit func([]byte) []byte) {
	check(os.WriteFile(path, edit(must(os.ReadFile(path))), 0o644))
}

func insertAfter(data []byte, place, more string) []byte {
	if !bytes.Contains(data, []byte(place)) {
		panic("there is no " + place)
	}
	return bytes.Replace(data, []byte(place), []byte(place+more), 1)
}

// instructions is Markdown of about this size. Its made-up words have the
// frequencies of real ones, so that it compresses about as well as a real specialist.
func instructions(random *rand.Rand, size int) string {
	const letters = "eeeeettttaaaooooiiinnnsssrrrhhlldcumfpgwybvk"
	rank := rand.NewZipf(random, 1.1, 4, 4000)
	var out strings.Builder
	for line := 0; out.Len() < size; line++ {
		if line%12 == 0 {
			fmt.Fprintf(&out, "\n## Part %d\n\n", line/12+1)
		}
		out.WriteString("-")
		for range 4 + random.IntN(8) {
			word := rand.New(rand.NewPCG(rank.Uint64(), 0))
			out.WriteByte(' ')
			for range 2 + word.IntN(8) {
				out.WriteByte(letters[word.IntN(len(letters))])
			}
		}
		out.WriteByte('\n')
	}
	return out.String()
}
