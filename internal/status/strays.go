package status

import (
	"cmp"
	"slices"

	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// mostStrays is how many names a summary gives.
const mostStrays = 5

// StrayCount is how many accounts have a stray of one name.
type StrayCount struct {
	Name     string `json:"name"`
	Accounts int    `json:"accounts"`
}

// strayCounts counts accounts by the names of their strays.
type strayCounts map[string]int

func (c strayCounts) add(findings []plan.Finding) {
	for _, f := range findings {
		if f.Kind == plan.Stray {
			c[f.Path]++
		}
	}
}

func (c strayCounts) commonest() []StrayCount {
	counts := make([]StrayCount, 0, len(c))
	for name, accounts := range c {
		counts = append(counts, StrayCount{name, accounts})
	}
	slices.SortFunc(counts, func(a, b StrayCount) int { return cmp.Or(b.Accounts-a.Accounts, cmp.Compare(a.Name, b.Name)) })
	return slices.Clone(counts[:min(len(counts), mostStrays)])
}
