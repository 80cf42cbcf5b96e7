package fences

import (
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/schema"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// schemaCache remembers, for one run, schemas that needed no change and gave no
// finding. Most accounts have the rules of an earlier one under other prose, and
// recognising those bytes costs far less than parsing and merging them again.
type schemaCache struct {
	mu      sync.RWMutex
	schemas map[cacheKey][]cachedSchema
	size    int
}

// cacheKey is all that account.json contributes to SCHEMA.md, as it is written there.
type cacheKey struct{ plugins, buckets string }

type cachedSchema struct {
	outline schema.Outline
	top     topLevel
}

const (
	maxCachedPerKey = 8
	maxCacheSize    = 2 << 20
)

// cacheInputs reads the two files that decide the schema, if both are sound so far.
func cacheInputs(d *plan.Draft) (key cacheKey, rawSchema string, size int, ok bool) {
	rawProfile, _, _ := d.Read(layout.AccountFile)
	rawSchema, _, _ = d.Read(layout.SchemaFile)
	file, err := layout.ParseProfile(rawProfile)
	return cacheKey{file.Plugins.Raw, file.Buckets.Raw}, rawSchema, len(rawSchema) + len(rawProfile), err == nil && !file.IsEmpty()
}

// find returns the rules of an account that is like a cached one, or nil.
func (c *schemaCache) find(d *plan.Draft) *topLevel {
	key, raw, _, ok := cacheInputs(d)
	if !ok {
		return nil
	}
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

func (c *schemaCache) add(d *plan.Draft, doc *schema.Doc) {
	key, _, size, ok := cacheInputs(d)
	c.mu.Lock()
	defer c.mu.Unlock()
	if !ok || len(c.schemas[key]) >= maxCachedPerKey || c.size+size > maxCacheSize {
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
