package memo

import "testing"

func TestComputesOnceWithinItsLimit(t *testing.T) {
	c, calls := New[string, int](100), 0
	get := func(key string, size int) int { return c.Get(key, size, func() int { calls++; return calls }) }
	if first, again := get("a", 25), get("a", 25); first != again {
		t.Error("a known key was computed again")
	}
	if first, again := get("large", 26), get("large", 26); first == again {
		t.Error("a value over a quarter of the limit was kept")
	}
	for _, key := range []string{"b", "c", "d", "e"} {
		get(key, 25)
	}
	if get("a", 25) == 1 {
		t.Error("the cache grew past its limit")
	}
}
