package fences

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/upgrade"
)

// schemaCache remembers, for one run, schemas that needed no change and gave no
// finding. Most accounts have the rules of an earlier one under other prose, and
// recognising those bytes costs far less than parsing and merging them again.
type schemaCache struct {
	mu     sync.RWMutex
	groups map[cacheKey]*schemaGroup
	size   int
}

// cacheKey is what decides SCHEMA.md besides the platform.
type cacheKey struct {
	profileRows
	afterTemplate bool // the template was merged just before
}

// profileRows is all that account.json contributes to SCHEMA.md, as it is written there.
type profileRows struct {
	plugins, buckets string
	sound            bool
}

var rowsOfProfile = &plan.Question[profileRows]{Path: layout.AccountFile, Answer: func(raw []byte, _ string) profileRows {
	file, err := layout.ParseProfile(string(raw))
	return profileRows{file.Plugins.Raw, file.Buckets.Raw, err == nil && !file.IsEmpty() && file.Doubts == nil}
}}

// schemaGroup is the cached schemas of one key.
type schemaGroup struct {
	schemas atomic.Pointer[[]*cachedSchema]
	rules   plan.Question[*topLevel] // of the one that a file is like, or nil
}

type cachedSchema struct {
	outline *schema.Outline
	top     topLevel
}

const (
	maxCachedPerKey = 8
	maxCacheSize    = 2 << 20
)

// cacheKeyOf reports false for an account.json that is not sound, and after a
// rollback, whose rows depend on more.
func cacheKeyOf(d *plan.Draft, upgraded upgrade.Result) (key cacheKey, ok bool) {
	key = cacheKey{rowsOfProfile.Ask(d), upgraded.Schema}
	return key, key.sound && upgraded.Regions == nil
}

// find returns the rules of an account that is like a cached one, or nil.
func (c *schemaCache) find(d *plan.Draft, key cacheKey) *topLevel {
	c.mu.RLock()
	group := c.groups[key]
	c.mu.RUnlock()
	if group == nil {
		return nil
	}
	return group.rules.Ask(d)
}

func (g *schemaGroup) find(raw []byte, _ string) *topLevel {
	for _, known := range *g.schemas.Load() {
		if known.outline.Matches(raw) {
			return &known.top
		}
	}
	return nil
}

func (c *schemaCache) add(key cacheKey, raw string, doc *schema.Doc) {
	key.plugins, key.buckets = strings.Clone(key.plugins), strings.Clone(key.buckets) // not all of account.json
	size := len(raw) + len(key.plugins) + len(key.buckets)
	c.mu.Lock()
	defer c.mu.Unlock()
	group := c.groups[key]
	if group == nil {
		group = new(schemaGroup)
		group.schemas.Store(new([]*cachedSchema))
		group.rules = plan.Question[*topLevel]{Path: layout.SchemaFile, Answer: group.find}
	}
	known := *group.schemas.Load()
	if len(known) >= maxCachedPerKey || c.size+size > maxCacheSize {
		return
	}
	c.size += size
	if outline := doc.Outline(); outline != nil {
		if c.groups == nil {
			c.groups = map[cacheKey]*schemaGroup{}
		}
		group.schemas.Store(new(append(slices.Clip(known), &cachedSchema{outline, topLevelOf(doc)})))
		c.groups[key] = group
	}
}
