//go:build linux

// Command bench times the built binary beside floors and peers, taking turns in
// one run, and prints each ratio with its target. Run it with "make bench".
package main

import (
	"flag"
	"fmt"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"
)

// bench is one run's scratch folder and programs.
type bench struct {
	dir                                          string
	tool, readFloor, upgradeFloor, envelopeFloor string
	size                                         float64
	rounds                                       int
	missed                                       bool
	listed                                       map[int]listedRoot // by their number of accounts; list-scale leaves them for converged
}

const platformDir = "e2e/testdata/platform"

func main() {
	if len(os.Args) == 2 && os.Args[1] == firstRequestArg {
		serveFirstRequest()
		return
	}
	b := &bench{listed: map[int]listedRoot{}}
	parts := flag.String("parts", "guard,sandbox,run,first,upgrade,list,list-scale,converged,memory,plugins,handover,rulesync",
		"which measurements to take; scale is one more")
	flag.StringVar(&b.dir, "dir", "", "work in this folder, and keep the accounts")
	flag.IntVar(&b.rounds, "rounds", 9, "turns of each program in a pass that only reads; those that write get fewer")
	flag.Float64Var(&b.size, "size", 1, "multiply the numbers of accounts by this; the targets are for 1")
	flag.Parse()
	log.SetFlags(0)
	b.run(strings.Split(*parts, ","))
	if b.missed {
		log.Fatal("a target was missed")
	}
}

func (b *bench) run(names []string) {
	parts := map[string]func(){
		"guard": b.guard, "sandbox": b.sandbox, "run": b.isolation, "converged": b.converged, "first": b.first,
		"upgrade": b.upgrade, "memory": b.memory, "scale": b.scale, "list": b.list, "list-scale": b.listScale,
		"plugins": b.plugins, "handover": b.handOver, "rulesync": b.rulesync,
	}
	for _, name := range names {
		if parts[name] == nil {
			log.Fatalf("%q is no part; there are %v", name, slices.Sorted(maps.Keys(parts)))
		}
	}
	if b.dir == "" {
		b.dir = must(os.MkdirTemp("", "sitedesk-bench-"))
		defer os.RemoveAll(b.dir)
	}
	b.dir = must(filepath.Abs(b.dir))
	b.tool = b.build("./cmd/sitedesk-account")
	b.readFloor = b.build("./e2e/bench/readfloor")
	b.upgradeFloor = b.build("./e2e/bench/upgradefloor")
	b.envelopeFloor = b.build("./e2e/bench/envelopefloor")
	fmt.Printf("%s, %d cores; times are medians, and a ratio is the median of each turn's\n", runtime.Version(), runtime.NumCPU())
	for _, name := range names {
		began := time.Now()
		parts[name]()
		fmt.Printf("  (%s took %.0f s)\n", name, time.Since(began).Seconds())
	}
}

// scaled is a number of accounts or calls, times -size.
func (b *bench) scaled(n int) int { return max(int(float64(n)*b.size), 1) }

func (b *bench) build(pkg string) string {
	program := filepath.Join(b.dir, "bin", filepath.Base(pkg))
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", program, pkg)
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	execute(cmd, 0)
	// Written again in one piece, as the copy that hooks run is. How a file came
	// into the page cache changes how many faults it takes to start.
	data := must(os.ReadFile(program))
	check(os.Remove(program))
	check(os.WriteFile(program, data, 0o755))
	return program
}

// judge prints a figure of which less is better, beside its target and its aim.
func (b *bench) judge(what string, got, target, aim float64) {
	verdict := "aim met"
	if got > target {
		verdict, b.missed = "MISSED", true
	} else if got > aim {
		verdict = "target met"
	}
	fmt.Printf("  %-52s %6.2f  (target %.3g, aim %.3g: %s)\n", what, got, target, aim, verdict)
}

// check panics, so that the scratch folder is still removed.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
