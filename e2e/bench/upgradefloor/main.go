//go:build linux

// Command upgradefloor is the least that an upgrade of a root can do. On all
// cores and with raw system calls, it reads the named files of each account,
// and lists those whose name ends in a slash.
// With -replace N it also replaces the first N by themselves and one more line,
// adds a small record, and syncs the file system twice in all: before the
// renames and after them.
//
//	upgradefloor [-replace N] ROOT FILE...
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sys/unix"
)

const line = "One more line from the platform.\n"

func main() {
	replace := flag.Int("replace", 0, "how many of the files to replace")
	flag.Parse()
	root, err := os.Open(flag.Arg(0))
	check(err)
	names, err := root.Readdirnames(-1)
	check(err)
	at, files := int(root.Fd()), flag.Args()[1:]
	record := fmt.Sprint(".claude/sitedesk/history/", time.Now().UnixNano())
	eachAccount(at, names, func(account int, buf []byte) {
		for i, file := range files {
			fd, err := unix.Openat(account, file, unix.O_RDONLY, 0)
			check(err)
			read := unix.Read
			if strings.HasSuffix(file, "/") {
				read = unix.Getdents
			}
			n, err := read(fd, buf) // one call gets all of what is generated
			check(err)
			check(unix.Close(fd))
			if i < *replace {
				create(account, file+".new", append(buf[:n], line...))
			}
		}
		if *replace > 0 {
			create(account, record, []byte(line))
		}
	})
	if *replace > 0 {
		check(unix.Syncfs(at))
		eachAccount(at, names, func(account int, _ []byte) {
			for _, file := range files[:*replace] {
				check(unix.Renameat(account, file+".new", account, file))
			}
		})
		check(unix.Syncfs(at))
	}
	check(root.Close())
}

func eachAccount(root int, names []string, visit func(account int, buf []byte)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			buf := make([]byte, 128<<10)
			for i := next.Add(1); int(i) <= len(names); i = next.Add(1) {
				if name := names[i-1]; name[0] != '.' {
					account, err := unix.Openat(root, name, unix.O_RDONLY, 0)
					check(err)
					visit(account, buf)
					check(unix.Close(account))
				}
			}
		})
	}
	workers.Wait()
}

func create(dir int, name string, data []byte) {
	fd, err := unix.Openat(dir, name, unix.O_WRONLY|unix.O_CREAT|unix.O_EXCL, 0o644)
	check(err)
	_, err = unix.Write(fd, data)
	check(err)
	check(unix.Close(fd))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
