package fences

import (
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/planner/upgrade"
)

// schemaCache remembers, for one run, schemas that needed no change and gave no
// finding. Most accounts have the rules of an earlier one under other prose, and
// recognising those bytes costs far less than parsing and merging them again.
type schemaCache struct {
	mu      sync.RWMutex
	schemas map[cacheKey][]cachedSchema
	size    int
}

// cacheKey is all that account.json contributes to SCHEMA.md, as it is written
// there, and whether the template was merged just before.
type cacheKey struct {
	plugins, buckets string
	afterTemplate    bool
}

type cachedSchema struct {
	outline schema.Outline
	top     topLevel
}

const (
	maxCachedPerKey = 8
	maxCacheSize    = 2 << 20
)

// cacheInputs reads the two files that decide the schema. It reports whether
// both are sound so far; what follows a rollback depends on more than them.
func cacheInputs(d *plan.Draft, upgraded upgrade.Result) (key cacheKey, rawSchema string, ok bool) {
	rawProfile, _, _ := d.Read(layout.AccountFile)
	rawSchema, _, _ = d.Read(layout.SchemaFile)
	file, err := layout.ParseProfile(rawProfile)
	return cacheKey{file.Plugins.Raw, file.Buckets.Raw, upgraded.Schema}, rawSchema, err == nil && !file.IsEmpty() && file.Doubts == nil && upgraded.Regions == nil
}

// find returns the rules of an account that is like a cached one, or nil.
func (c *schemaCache) find(key cacheKey, raw string) *topLevel {
	c.mu.RLock()
	known := c.schemas[key]
	c.mu.RUnlock()
	for i := range known {
		if known[i].outline.Matches(raw) {
			return &known[i].top
		}
	}
	return nil
}

func (c *schemaCache) add(key cacheKey, raw string, doc *schema.Doc) {
	key.plugins, key.buckets = strings.Clone(key.plugins), strings.Clone(key.buckets) // not all of account.json
	size := len(raw) + len(key.plugins) + len(key.buckets)
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.schemas[key]) >= maxCachedPerKey || c.size+size > maxCacheSize {
		return
	}
	c.size += size
	if outline := doc.Outline(); outline != nil {
		if c.schemas == nil {
			c.schemas = map[cacheKey][]cachedSchema{}
		}
		c.schemas[key] = append(c.schemas[key], cachedSchema{outline, topLevelOf(doc)})
	}
}
