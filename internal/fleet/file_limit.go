package fleet

import (
	"golang.org/x/sys/unix"
)

// withinFileLimit lowers a count to what the limit on open files allows, at so many each.
func withinFileLimit(count, filesEach uint64) int {
	var files unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &files) == nil {
		count = max(min(count, files.Cur/filesEach), 1)
	}
	return int(count)
}
