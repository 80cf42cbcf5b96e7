// Package handover collects what a start must do for a harness to get an account's
// instructions, specialists and plugins. Each harness's package adds its part.
package handover

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/plugin"
)

// Equipment is what an account has for its agents. The zero value is nothing, as under --plain.
type Equipment struct {
	Account      string // its folder
	Instructions []Instruction
	Specialists  []Subagent
	Plugins      []*plugin.Parts
	Memory       string // a folder in which the agent may keep notes, or ""
}

// Instruction is a Markdown file of the account.
type Instruction struct{ Path, Text string }

// Occasion is the start for which equipment is handed over.
type Occasion struct {
	cmdline.Start
	Harnesses []string
	// Direct is set if the command is the one harness itself, so that it can be given flags.
	Direct bool
	// PrivateHome is set if HOME is the account's own. No other home is written to.
	PrivateHome bool
	// CodexConfined is set if Codex runs in the sandbox, where it asks for no approval.
	CodexConfined bool
	// Folders holds a folder of files for each hand-over. No agent may write there.
	Folders string
}

// Handover is all that must be done for a start to have its equipment. Making one writes nothing.
type Handover struct {
	Digest string            // names its folder, in Occasion.Folders
	Files  map[string]string // by path in that folder
	Links  map[string]string // targets, by path in that folder
	// Home gives what each link in the private home is to lead to. "" means nothing.
	Home     map[HomeLink]string
	Args     []string // in place of the start's
	Env      []string // as NAME=VALUE
	Absent   []Absence
	Warnings []string

	// UpdateSettings, unless it is nil, brings a harness's settings in the private home in line.
	UpdateSettings func(context.Context) error
}

// Builder makes a Handover.
type Builder struct {
	Handover
	Equipment
	On      Occasion
	harness string // whose turn it is
}

// digestMark stands for the digest in paths until all the files, from which it is made, are known.
const digestMark = "digest-of-the-handed-over-files"

// Make works out how each harness of a start gets the equipment. give has each one's way, by its name.
func Make(e Equipment, on Occasion, give map[string]func(*Builder) error) (Handover, error) {
	b := &Builder{Equipment: e, On: on, Handover: Handover{
		Files: map[string]string{}, Links: map[string]string{}, Home: map[HomeLink]string{}, Args: on.Args,
	}}
	for _, b.harness = range on.Harnesses {
		if err := give[b.harness](b); err != nil {
			return Handover{}, err
		}
	}
	b.fillInDigest()
	return b.Handover, nil
}

// fillInDigest names the folder after what it holds. So starts that overlap share one or have one each, and its
// path, which some harnesses put in the prompt, does not defeat the model's cache.
func (b *Builder) fillInDigest() {
	sum := sha256.New()
	for _, members := range []map[string]string{b.Files, b.Links} {
		for _, name := range slices.Sorted(maps.Keys(members)) {
			fmt.Fprintf(sum, "%q %d %s", name, len(members[name]), members[name])
		}
	}
	b.Digest = fmt.Sprintf("%x", sum.Sum(nil)[:16])
	fill := strings.NewReplacer(digestMark, b.Digest).Replace
	for name, data := range b.Files {
		b.Files[name] = fill(data)
	}
	for link, target := range b.Home {
		b.Home[link] = fill(target)
	}
	b.Args = slices.Clone(b.Args)
	for _, list := range [][]string{b.Args, b.Env} {
		for i, value := range list {
			list[i] = fill(value)
		}
	}
}

// Path is where a name of the present harness will lie.
func (b *Builder) Path(name string) string {
	return filepath.Join(b.On.Folders, digestMark, b.harness, name)
}

// AddFile adds a file, and returns its path.
func (b *Builder) AddFile(name, data string) string {
	b.Files[path.Join(b.harness, name)] = data
	return b.Path(name)
}

// AddFlags go before the caller's arguments, so that theirs win and a prompt stays last.
func (b *Builder) AddFlags(flags ...string) { b.Args = slices.Concat(flags, b.Args) }

// IsOurs reports whether a path is one that a hand-over gave, now or to a start that this one descends from.
func (b *Builder) IsOurs(name string) bool { return strings.HasPrefix(name, b.On.Folders+"/") }
