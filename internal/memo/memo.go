// Package memo remembers results by their input. Most accounts of a root hold
// the same texts, so a run works on each distinct text once.
package memo

import "sync"

// Cache is safe for concurrent use. It forgets everything when it is full.
type Cache[K comparable, V any] struct {
	mu          sync.Mutex
	values      map[K]V
	used, limit int
}

// New returns a cache that keeps about limit bytes alive.
func New[K comparable, V any](limit int) *Cache[K, V] {
	return &Cache[K, V]{limit: limit}
}

// Get returns the value of a key, and calls compute if it has none. size is the
// memory that key and value keep alive. The value is shared, and must not be
// changed. A nil cache always computes.
func (c *Cache[K, V]) Get(key K, size int, compute func() V) V {
	if c == nil || size > c.limit/4 {
		return compute()
	}
	c.mu.Lock()
	value, known := c.values[key]
	c.mu.Unlock()
	if known {
		return value
	}
	value = compute()
	c.mu.Lock()
	defer c.mu.Unlock()
	c.used += size
	if c.used > c.limit || c.values == nil {
		c.values, c.used = map[K]V{}, size
	}
	c.values[key] = value
	return value
}
