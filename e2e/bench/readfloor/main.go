//go:build linux

// Command readfloor is the least that a pass over a root can do. On all cores
// and with raw system calls, it reads each account's five managed files and
// lists its top level and its two specialist folders.
package main

import (
	"log"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"syscall"
)

var (
	files   = [...]string{"SCHEMA.md", "account.json", "agents/admin/AGENTS.md", "agents-disabled.json", ".claude/settings.json"}
	folders = [...]string{"specialists/agents", "specialists/agents-disabled"}
)

func main() {
	root, err := os.Open(os.Args[1])
	check(err)
	names, err := root.Readdirnames(-1)
	check(err)
	at := int(root.Fd())
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			buf := make([]byte, 64<<10)
			for i := next.Add(1); int(i) <= len(names); i = next.Add(1) {
				if name := names[i-1]; name[0] != '.' {
					visit(at, name, buf)
				}
			}
		})
	}
	workers.Wait()
	check(root.Close())
}

func visit(root int, name string, buf []byte) {
	account := open(root, name)
	for _, file := range files {
		fd := open(account, file)
		_, err := syscall.Read(fd, buf) // one read holds any of the generated files
		check(err)
		check(syscall.Close(fd))
	}
	for _, folder := range folders {
		listAndClose(open(account, folder), buf)
	}
	listAndClose(account, buf)
}

func open(dir int, name string) int {
	fd, err := syscall.Openat(dir, name, syscall.O_RDONLY, 0)
	check(err)
	return fd
}

func listAndClose(fd int, buf []byte) {
	for n := 1; n > 0; {
		var err error
		n, err = syscall.Getdents(fd, buf)
		check(err)
	}
	check(syscall.Close(fd))
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
