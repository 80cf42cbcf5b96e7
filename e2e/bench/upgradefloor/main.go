//go:build linux

// Command upgradefloor is the least that an upgrade of a root can do. It reads
// what a pass reads, and the named files of each account. With -replace N it also
// replaces the first N by themselves and one more line, adds a small record and
// a line of the trail, and syncs the file system twice in all: before the renames
// and after them.
//
//	upgradefloor [-replace N] ROOT FILE...
package main

import (
	"flag"
	"fmt"
	"time"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/e2e/bench/floor"
)

const (
	line  = "One more line from the platform.\n"
	trail = ".claude/sitedesk/audit-operator.jsonl"
)

func main() {
	replace := flag.Int("replace", 0, "how many of the files to replace")
	flag.Parse()
	root, files := floor.Open(flag.Arg(0)), flag.Args()[1:]
	named := map[string]bool{}
	for _, file := range files {
		named[file] = true
	}
	record := fmt.Sprint(".claude/sitedesk/history/", time.Now().UnixNano())
	root.Each(func(a floor.Account) {
		a.ReadForPass(named)
		for i, file := range files {
			data := a.Read(file)
			if i < *replace {
				write(a, file+".new", unix.O_EXCL, append(data, line...))
			}
		}
		if *replace > 0 {
			write(a, record, unix.O_EXCL, []byte(line))
			write(a, trail, unix.O_APPEND, []byte(line))
		}
	})
	if *replace == 0 {
		return
	}
	floor.Check(unix.Syncfs(root.FD))
	root.Each(func(a floor.Account) {
		for _, file := range files[:*replace] {
			floor.Check(unix.Renameat(a.FD, file+".new", a.FD, file))
		}
	})
	floor.Check(unix.Syncfs(root.FD))
}

func write(a floor.Account, name string, flags int, data []byte) {
	fd, err := unix.Openat(a.FD, name, unix.O_WRONLY|unix.O_CREAT|flags, 0o644)
	floor.Check(err)
	_, err = unix.Write(fd, data)
	floor.Check(err)
	floor.Check(unix.Close(fd))
}
