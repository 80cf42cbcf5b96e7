package release

import (
	"cmp"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// PendingFile exists while an upgrade is writing. It holds the record that the
// account is to get, and the texts that are new to it. Without it, the next run
// would take what a killed one wrote for the operator's edits.
const (
	PendingFile = layout.StateDir + "/pending.texts"
	// Its members that are no templates.
	PendingRecord = "record"
	PendingSteps  = "steps"
)

// MergeStep is the merge that gives one file a new base. Its fields are textIDs.
type MergeStep struct {
	From   string `json:"from,omitempty"`   // the base before it
	Before string `json:"before,omitempty"` // the file before it, if there was one
	After  string `json:"after"`
	Order  int    `json:"order,omitempty"` // of its write among the run's, from 1
}

type StepsRecord struct {
	state.Versioned
	Release string               `json:"release,omitempty"` // the account's, before the run
	Steps   map[string]MergeStep `json:"steps"`
}

// readPending brings the record up to what a run that was cut short really did.
func (b *Bases) readPending() error {
	texts, err := state.ReadTexts(b.Draft, PendingFile)
	if err != nil || len(texts) == 0 {
		return err
	}
	var steps StepsRecord
	next, err := parseRecord(PendingFile, texts[PendingRecord])
	if err = cmp.Or(err, state.Unmarshal(PendingFile, texts[PendingSteps], &steps, cureRecord)); err != nil {
		return err
	}
	for _, text := range texts {
		b.Add(text)
	}
	b.CutShort = true
	b.Unfinished = Without(AppendLast(b.Unfinished, MaxUnfinished, append(slices.Clone(next.Unfinished), next.Release)...), b.Release)
	b.Own, b.Backfilled = b.Own.Union(next.Own), b.Backfilled.Union(next.Backfilled)
	b.Source, b.Created, b.Regions = cmp.Or(b.Source, next.Source), b.Created || next.Created, cmp.Or(b.Regions, next.Regions)
	if b.Format1 == nil {
		b.Format1 = next.Format1
	}
	before, reached := b.Files, b.lastReached(steps.Steps)
	recorded := b.Release == next.Release && b.Release != steps.Release // and so every file was written
	b.Files = next.Clone().Files
	for key, f := range next.Files {
		s, merged := steps.Steps[key]
		if !merged {
			continue
		}
		path := Locate(b.Draft, key)
		done, err := b.happened(s, f.Base, path)
		done = recorded || done && s.Order <= reached
		switch {
		case err != nil:
			return err
		case path == "" && (s.From == "" || f.Was != "" && before[key].Base == ""), !done && s.From == "":
			if name, ok := SpecialistOf(key); ok && path == "" {
				b.Unwritten = append(b.Unwritten, name)
			}
			delete(b.Files, key)
		case !done:
			f.Base, f.Had, f.BuiltIn = s.From, Without(f.Had, s.From), before[key].BuiltIn
			b.Files[key] = f
		}
		if path != "" && f.Was != "" && Locate(b.Draft, f.Was) == "" {
			delete(b.Files, f.Was)
		}
	}
	return nil
}

// lastReached bounds how far the run came: files are written in order, so none
// was after one that is still as it was found, whatever an operator has made of it since.
func (b *Bases) lastReached(steps map[string]MergeStep) int {
	last := math.MaxInt
	for key, s := range steps {
		if s.Order == 0 || s.Before == s.After {
			continue
		}
		if ours, exists, err := b.Draft.Read(cmp.Or(Locate(b.Draft, key), key)); exists && err == nil && b.Cache.TextID(ours) == s.Before {
			last = min(last, s.Order-1)
		}
	}
	return last
}

// happened reports whether a file has been through a step. One that has been
// edited since is taken to be on the base that it is nearer to.
func (b *Bases) happened(s MergeStep, to, path string) (bool, error) {
	if path == "" {
		return false, nil
	}
	ours, _, err := b.Draft.Read(path)
	switch id := b.Cache.TextID(ours); {
	case errors.Is(err, plan.ErrLink):
		return false, nil
	case err != nil:
		return false, err
	case id == s.After:
		return true, nil
	case id == s.Before:
		return false, nil
	case s.From == "":
		return s.Before == "", nil
	}
	return distance(ours, b.Text(to)) < distance(ours, b.Text(s.From)), nil
}

// distance counts the lines that only one of two texts has.
func distance(a, b string) (n int) {
	surplus := map[string]int{}
	for sign, raw := range map[int]string{1: a, -1: b} {
		decoded, _, _ := text.Decode(raw)
		for line := range strings.Lines(decoded) {
			surplus[text.Trim(line)] += sign
		}
	}
	for _, count := range surplus {
		n += max(count, -count)
	}
	return n
}
