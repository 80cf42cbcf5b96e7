//go:build linux

package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

var devNull = must(os.OpenFile(os.DevNull, os.O_WRONLY, 0))

// quiet is a call of the tool whose output goes nowhere.
func (b *bench) quiet(args ...string) *exec.Cmd {
	cmd := exec.Command(b.tool, args...)
	cmd.Stderr = devNull
	return cmd
}

// execute runs a program, insists on its exit code, and returns how long it took.
func execute(cmd *exec.Cmd, code int) time.Duration {
	if cmd.Stderr == nil && code == 0 {
		cmd.Stderr = os.Stderr
	}
	start := time.Now()
	err := cmd.Run()
	took := time.Since(start)
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != code {
		panic(fmt.Sprintf("%s: want exit %d, got %v", cmd, code, err))
	}
	return took
}

// settle puts what the benchmark itself has written on disk, so that no contender
// pays for it. Without a journal, ext4's sync leaves some in the device's cache.
func (b *bench) settle() {
	syscall.Sync()
	dir := must(os.Open(b.dir))
	check(errors.Join(dir.Sync(), dir.Close()))
}

// series is one program's times, in milliseconds, turn by turn.
type series []float64

// takeTurns times each contender once a round, after one round to warm up. The
// order rotates, so that none always follows the same other.
func takeTurns(rounds int, contenders ...func() time.Duration) []series {
	all := make([]series, len(contenders))
	for round := range rounds + 1 {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			took := contenders[i]()
			if round > 0 {
				all[i] = append(all[i], took.Seconds()*1000)
			}
		}
	}
	return all
}

func (s series) median() float64 { return slices.Sorted(slices.Values(s))[len(s)/2] }

// over compares turn by turn, which cancels a machine's slow drifts.
func (s series) over(floor series) float64 {
	ratios := make(series, len(s))
	for i := range s {
		ratios[i] = s[i] / floor[i]
	}
	return ratios.median()
}
