package release

import (
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/memo"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// Cache spares the accounts of one run the work that they have in common: most
// have the same record, and the same three texts to merge. Every entry is found
// by its whole input, so none can carry one account's text into another. The
// zero value remembers nothing.
type Cache struct {
	ids     *memo.Cache[string, string]
	records *memo.Cache[string, parsed]
	merges  *memo.Cache[mergeInput, merged]
	own     *memo.Cache[[2]string, OwnRules]
}

type parsed struct {
	record *Record
	err    error
}

// mergeInput is one file's texts, or with no key the two settings files'.
type mergeInput struct {
	key                string
	base, ours, theirs settings.Pair
	side               merge.Side
}

type merged struct {
	first, second merge.Result
	err           error
}

// NewCache returns the cache of one run.
func NewCache() Cache {
	return Cache{
		memo.New[string, string](4 << 20),
		memo.New[string, parsed](1 << 20),
		memo.New[mergeInput, merged](16 << 20),
		memo.New[[2]string, OwnRules](4 << 20),
	}
}

func (c Cache) TextID(text string) string {
	return c.ids.Get(text, len(text), func() string { return textID(text) })
}

func (c Cache) record(raw string) (*Record, error) {
	p := c.records.Get(raw, 3*len(raw), func() (p parsed) {
		p.record, p.err = parseRecord(state.ReleaseFile, raw)
		return p
	})
	return p.record, p.err
}

func (c Cache) Merge(key, base, ours, theirs string, side merge.Side) (merge.Result, error) {
	in := mergeInput{key, settings.Pair{Contract: base}, settings.Pair{Contract: ours}, settings.Pair{Contract: theirs}, side}
	m := c.merges.Get(in, len(base)+2*len(ours), func() (m merged) {
		m.first, m.err = merger(key)(base, ours, theirs, side)
		return m
	})
	return m.first, m.err
}

func (c Cache) MergePair(base, ours, theirs settings.Pair, side merge.Side) (contract, defaults merge.Result, err error) {
	size := len(base.Contract) + len(base.Defaults) + 2*(len(ours.Contract)+len(ours.Defaults))
	m := c.merges.Get(mergeInput{"", base, ours, theirs, side}, size, func() (m merged) {
		m.first, m.second, m.err = settings.MergePair(base, ours, theirs, side)
		return m
	})
	return m.first, m.second, m.err
}

// FindOwn is known.find. It remembers the schemas of accounts with no own rules recorded.
func (c Cache) FindOwn(known OwnRules, key, base, ours string) OwnRules {
	if key != layout.SchemaFile || len(known.Rows)+len(known.Classes) > 0 {
		return known.find(key, base, ours)
	}
	return c.own.Get([2]string{base, ours}, len(base)+len(ours), func() OwnRules { return known.find(key, base, ours) })
}
