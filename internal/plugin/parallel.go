package plugin

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// InParallel calls work once for each of count plugins, on all cores. An upgrade and a start wait for such
// work, and a plugin takes several system calls for each of its files.
func InParallel(count int, work func(i int)) {
	var workers sync.WaitGroup
	var taken atomic.Int64
	for range min(count, runtime.GOMAXPROCS(0)) {
		workers.Go(func() {
			for i := int(taken.Add(1)); i <= count; i = int(taken.Add(1)) {
				work(i - 1)
			}
		})
	}
	workers.Wait()
}
