package upgrade

import (
	"cmp"
	"errors"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// pendingFile exists while an upgrade is writing. It holds the record that the
// account is to get, and the texts that are new to it. Without it, the next run
// would take what a killed one wrote for the operator's edits.
const (
	pendingFile = layout.StateDir + "/pending.texts"
	// Its members that are no templates.
	pendingRecord = "record"
	pendingSteps  = "steps"
)

// step is the merge that gives one file a new base. Its fields are textIDs.
type step struct {
	From   string `json:"from,omitempty"`   // the base before it
	Before string `json:"before,omitempty"` // the file before it, if there was one
	After  string `json:"after"`
	Order  int    `json:"order,omitempty"` // of its write among the run's, from 1
}

type stepsRecord struct {
	state.Versioned
	Release string          `json:"release,omitempty"` // the account's, before the run
	Steps   map[string]step `json:"steps"`
}

// readPending brings the record up to what a run that was cut short really did.
func (b *bases) readPending() error {
	texts, err := state.ReadTexts(b.d, pendingFile)
	if err != nil || len(texts) == 0 {
		return err
	}
	var steps stepsRecord
	next, err := parseRecord(pendingFile, texts[pendingRecord])
	if err = cmp.Or(err, state.Unmarshal(pendingFile, texts[pendingSteps], &steps, cureRecord)); err != nil {
		return err
	}
	for _, text := range texts {
		b.add(text)
	}
	b.cutShort = true
	b.Unfinished = without(appendLast(b.Unfinished, maxRows, append(slices.Clone(next.Unfinished), next.Release)...), b.Release)
	b.Own, b.Backfilled = b.Own.union(next.Own), b.Backfilled.union(next.Backfilled)
	b.Source, b.Created, b.Regions = cmp.Or(b.Source, next.Source), b.Created || next.Created, cmp.Or(b.Regions, next.Regions)
	if b.Format1 == nil {
		b.Format1 = next.Format1
	}
	before, reached := b.Files, b.lastReached(steps.Steps)
	recorded := b.Release == next.Release && b.Release != steps.Release // and so every file was written
	b.Files = next.clone().Files
	for key, f := range next.Files {
		s, merged := steps.Steps[key]
		if !merged {
			continue
		}
		path := locate(b.d, key)
		done, err := b.happened(s, f.Base, path)
		done = recorded || done && s.Order <= reached
		switch {
		case err != nil:
			return err
		case path == "" && (s.From == "" || f.Was != "" && before[key].Base == ""), !done && s.From == "":
			if name, ok := specialistOf(key); ok && path == "" {
				b.unwritten = append(b.unwritten, name)
			}
			delete(b.Files, key)
		case !done:
			f.Base, f.Had, f.BuiltIn = s.From, without(f.Had, s.From), before[key].BuiltIn
			b.Files[key] = f
		}
		if path != "" && f.Was != "" && locate(b.d, f.Was) == "" {
			delete(b.Files, f.Was)
		}
	}
	return nil
}

// lastReached bounds how far the run came: files are written in order, so none
// was after one that is still as it was found, whatever an operator has made of it since.
func (b *bases) lastReached(steps map[string]step) int {
	last := math.MaxInt
	for key, s := range steps {
		if s.Order == 0 || s.Before == s.After {
			continue
		}
		if ours, exists, err := b.d.Read(cmp.Or(locate(b.d, key), key)); exists && err == nil && b.cache.textID(ours) == s.Before {
			last = min(last, s.Order-1)
		}
	}
	return last
}

// happened reports whether a file has been through a step. One that has been
// edited since is taken to be on the base that it is nearer to.
func (b *bases) happened(s step, to, path string) (bool, error) {
	if path == "" {
		return false, nil
	}
	ours, _, err := b.d.Read(path)
	switch id := b.cache.textID(ours); {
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
	return distance(ours, b.text(to)) < distance(ours, b.text(s.From)), nil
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

// saveUpgrade writes the pending file before the account's files, and the record after them.
func (p *pass) saveUpgrade() error {
	b := p.bases
	writesFiles := slices.ContainsFunc(p.d.Steps, func(s plan.Step) bool { return !layout.IsState(s.Path) })
	if !b.cutShort && (!writesFiles || !b.changed()) {
		return b.save(plan.Late)
	}
	// An account that is not there yet appears whole, and needs none.
	if _, exists, _ := p.d.Type("."); exists {
		if err := state.WriteTexts(p.d, pendingFile, p.pendingTexts(), why, plan.Early); err != nil {
			p.d.Abandon(err) // what it wrote would pass for the operator's edits
			return err
		}
	}
	// Until the pending file goes, it and either base file hold every text between them.
	texts := b.textsOf(&b.record)
	if err := cmp.Or(b.err, b.writeRecord(plan.Late)); err != nil {
		return err
	}
	if err := state.WriteTexts(p.d, state.BaseTextsFile, texts, why, plan.Late); err != nil {
		return err
	}
	return b.removeReplaced()
}

func (p *pass) pendingTexts() state.Texts {
	b := p.bases
	next := b.clone()
	next.Own, next.Backfilled = next.Own.union(p.found.Own), next.Backfilled.union(p.found.Backfilled) // for either base
	for key, f := range p.found.Files {                                                                // a file that this run removes keeps its record until it is gone
		if _, kept := next.Files[key]; !kept {
			next.Files[key] = f
		}
	}
	texts := b.textsOf(&next)
	for key, s := range p.steps {
		path := cmp.Or(locate(p.d, key), key)
		after, _, _ := p.d.Read(path)
		s.After = b.cache.textID(after)
		if s.After != s.Before {
			s.Order = 1 + slices.IndexFunc(p.d.Steps, func(w plan.Step) bool { return w.Path == path && w.Op != plan.Move })
		}
		p.steps[key], texts[s.From] = s, b.text(s.From)
	}
	maps.DeleteFunc(texts, func(id, text string) bool { return b.storedTexts()[id] == text })
	texts[pendingRecord], texts[pendingSteps] = next.marshal(), state.Marshal(
		stepsRecord{state.Current(), b.loaded.Release, p.steps},
	)
	return texts
}
