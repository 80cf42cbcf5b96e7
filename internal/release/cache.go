package release

import (
	"github.com/sitedesk/sitedesk-account/internal/format/merge"
	"github.com/sitedesk/sitedesk-account/internal/memo"
	"github.com/sitedesk/sitedesk-account/internal/settings"
	"github.com/sitedesk/sitedesk-account/internal/state"
	"github.com/sitedesk/sitedesk-account/templates"
)

// Cache spares the accounts of one run the work that they have in common: many
// have the same record, or the same three texts to merge. Every entry is found
// by its whole input, so none can carry one account's text into another. The
// zero value remembers nothing.
type Cache struct {
	ids        *memo.Cache[string, string]
	records    *memo.Cache[string, parsedRecord]
	merges     *memo.Cache[mergeInput, mergeOutput]
	pairMerges *memo.Cache[pairInput, pairOutput]
	rules      *memo.Cache[[2]string, OperatorRules]
}

type mergeInput struct {
	kind               *templates.Kind
	base, ours, theirs string
	side               merge.Side
}

type mergeOutput struct {
	result merge.Result
	err    error
}

type pairInput struct {
	base, ours, theirs settings.Pair
	side               merge.Side
}

type pairOutput struct {
	contract, defaults merge.Result
	err                error
}

// NewCache returns the cache of one run.
func NewCache() Cache {
	return Cache{
		ids:        memo.New[string, string](4 << 20),
		records:    memo.New[string, parsedRecord](256 << 10),
		merges:     memo.New[mergeInput, mergeOutput](16 << 20),
		pairMerges: memo.New[pairInput, pairOutput](4 << 20),
		rules:      memo.New[[2]string, OperatorRules](4 << 20),
	}
}

func (c Cache) textID(text string) string {
	return c.ids.Get(text, len(text), func() string { return state.TextID(text) })
}

// Merge is kind.Merge.
func (c Cache) Merge(kind *templates.Kind, base, ours, theirs string, side merge.Side) (merge.Result, error) {
	out := c.merges.Get(mergeInput{kind, base, ours, theirs, side}, len(base)+2*len(ours), func() (out mergeOutput) {
		out.result, out.err = kind.Merge(base, ours, theirs, side)
		return out
	})
	return out.result, out.err
}

// MergePair is settings.MergePair.
func (c Cache) MergePair(base, ours, theirs settings.Pair, side merge.Side) (contract, defaults merge.Result, err error) {
	size := len(base.Contract) + len(base.Defaults) + 2*(len(ours.Contract)+len(ours.Defaults))
	out := c.pairMerges.Get(pairInput{base, ours, theirs, side}, size, func() (out pairOutput) {
		out.contract, out.defaults, out.err = settings.MergePair(base, ours, theirs, side)
		return out
	})
	return out.contract, out.defaults, out.err
}
