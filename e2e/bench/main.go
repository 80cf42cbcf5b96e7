//go:build linux

// Command bench times the built binary beside floors and peers, taking turns in
// one run, and prints each ratio with its target. Run it with "make bench".
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// bench is one run's scratch folder and programs.
type bench struct {
	dir                            string
	tool, readFloor, envelopeFloor string
	rounds                         int
	missed                         bool
}

const platformDir = "e2e/testdata/platform"

func main() {
	parts := flag.String("parts", "guard,sandbox,converged,first,upgrade,scale", "which measurements to take")
	keep := flag.String("dir", "", "work in this folder and keep it, so that a later run reuses its accounts")
	rounds := flag.Int("rounds", 15, "turns of each program in a pass over a root")
	flag.Parse()
	log.SetFlags(0)
	if !run(strings.Split(*parts, ","), *keep, *rounds) {
		log.Fatal("a target was missed")
	}
}

func run(parts []string, dir string, rounds int) (met bool) {
	if dir == "" {
		dir = must(os.MkdirTemp("", "sitedesk-bench-"))
		defer os.RemoveAll(dir)
	}
	b := &bench{dir: must(filepath.Abs(dir)), rounds: rounds}
	b.tool = b.build("./cmd/sitedesk-account")
	b.readFloor = b.build("./e2e/bench/readfloor")
	b.envelopeFloor = b.build("./e2e/bench/envelopefloor")
	fmt.Printf("%s, %d cores; times are medians, and a ratio is the median of each turn's\n", runtime.Version(), runtime.NumCPU())
	for _, part := range []struct {
		name string
		run  func()
	}{{"guard", b.guard}, {"sandbox", b.sandbox}, {"converged", b.converged}, {"first", b.first}, {"upgrade", b.upgrade}, {"scale", b.scale}} {
		if slices.Contains(parts, part.name) {
			part.run()
		}
	}
	return !b.missed
}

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
