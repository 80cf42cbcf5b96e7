package fences

import (
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// settled remembers, for one run, schemas that needed no change and gave no
// finding. Most accounts have the rules of an earlier one under other prose, and
// recognising those bytes costs far less than parsing and merging them again.
type settled struct {
	mu     sync.RWMutex
	byNeed map[need][]settledSchema
	spent  int // bytes that were parsed for it
}

// need is all that account.json contributes to SCHEMA.md, as it is written there.
type need struct{ plugins, buckets string }

type settledSchema struct {
	outline schema.Outline
	top     topLevel
}

const (
	settledPerNeed = 8
	settledBudget  = 2 << 20
)

// inputs reads the two files that decide the schema, if both are sound so far.
func inputs(d *plan.Draft) (n need, rawSchema string, ok bool) {
	rawProfile, _, _ := d.Read(layout.AccountFile)
	rawSchema, _, _ = d.Read(layout.SchemaFile)
	file, err := parseProfile(rawProfile)
	return file.need(), rawSchema, err == nil
}

// find returns the rules of an account that is like a settled one, or nil.
func (s *settled) find(d *plan.Draft) *topLevel {
	n, raw, ok := inputs(d)
	if !ok {
		return nil
	}
	s.mu.RLock()
	known := s.byNeed[n]
	s.mu.RUnlock()
	for i := range known {
		if known[i].outline.Matches(raw) {
			return &known[i].top
		}
	}
	return nil
}

// add copies what it keeps, since the draft's memory may be reused.
func (s *settled) add(d *plan.Draft) {
	n, raw, ok := inputs(d)
	s.mu.Lock()
	defer s.mu.Unlock()
	size := len(raw) + len(n.plugins) + len(n.buckets)
	if !ok || len(s.byNeed[n]) >= settledPerNeed || s.spent+size > settledBudget {
		return
	}
	s.spent += size
	doc, err := schema.Parse(strings.Clone(raw))
	if err != nil {
		return
	}
	if outline := doc.Outline(); outline != nil {
		if s.byNeed == nil {
			s.byNeed = map[need][]settledSchema{}
		}
		n = need{strings.Clone(n.plugins), strings.Clone(n.buckets)}
		s.byNeed[n] = append(s.byNeed[n], settledSchema{outline, topLevelOf(doc)})
	}
}
