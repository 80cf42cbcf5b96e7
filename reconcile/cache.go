package reconcile

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/release"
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
	tierPlugins   string // the most that the tier may have
	afterTemplate bool   // the template was merged just before
}

// profileRows is all that account.json contributes to SCHEMA.md, as it is written there.
type profileRows struct {
	plugins, buckets string
}

// schemaGroup is the cached schemas of one key.
type schemaGroup struct {
	schemas atomic.Pointer[[]*cachedSchema]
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
func (p *Planner) cacheKeyOf(d *plan.Draft, upgraded release.Result) (key cacheKey, ok bool) {
	file, err := d.Profile()
	sound := err == nil && !file.IsEmpty() && file.Doubts == nil
	key = cacheKey{profileRows: profileRows{file.Plugins.Raw, file.Buckets.Raw}, afterTemplate: upgraded.SchemaMerged}
	if tier := p.record(d, upgraded).Profile.Limits; tier != nil && tier.Plugins != nil {
		key.tierPlugins = "/" + strings.Join(tier.Plugins, "/")
	}
	return key, sound && upgraded.Regions == nil
}

// find returns the rules of an account that is like a cached one, or nil.
func (c *schemaCache) find(d *plan.Draft, key cacheKey) *topLevel {
	c.mu.RLock()
	group := c.groups[key]
	c.mu.RUnlock()
	if group == nil {
		return nil
	}
	data, exists, err := d.Read(layout.SchemaFile)
	if !exists || err != nil {
		return nil
	}
	for _, known := range *group.schemas.Load() {
		if known.outline.Matches(data) {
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
