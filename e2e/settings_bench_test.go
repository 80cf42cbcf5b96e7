package e2e

import (
	"errors"
	"os"
	"slices"
	"strconv"
	"testing"
	"time"
)

// BenchmarkSettings times whole calls on a 140-key contract. Each is paired with
// a floor: starting the binary, and for a write also replacing the file durably.
func BenchmarkSettings(b *testing.B) {
	s := newSandbox(b)
	s.largeContract()
	values := s.read(settingsFile)
	s.write("edited.yml", values+"key0x: ''\n")
	n := 0
	for _, c := range []struct {
		name   string
		call   func()
		writes bool
	}{
		{"get", func() { s.settings(0, "get", "key6") }, false},
		{"list", func() { s.settings(0, "list") }, false},
		{"check", func() { s.settings(0, "check", settingsFile, "edited.yml") }, false},
		{"lint", func() { s.settings(0, "lint") }, false},
		{"set-refused", func() { s.settings(4, "set", "key2", "x") }, false},
		{"set", func() { n++; s.settings(0, "set", "key6", strconv.Itoa(n)) }, true},
	} {
		b.Run(c.name, func(b *testing.B) {
			s.t = b
			var calls, floors []time.Duration
			for b.Loop() {
				start := time.Now()
				c.call()
				between := time.Now()
				s.ok("--version")
				if c.writes {
					must(b, replaceDurably(s.dir, values))
				}
				calls, floors = append(calls, between.Sub(start)), append(floors, time.Since(between))
			}
			slices.Sort(calls)
			slices.Sort(floors)
			call, floor := calls[len(calls)/2].Seconds()*1e3, floors[len(floors)/2].Seconds()*1e3
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(call, "ms/call")
			b.ReportMetric(floor, "ms/floor")
			b.ReportMetric(call/floor, "x-floor")
		})
	}
}

func replaceDurably(dir, data string) error {
	f, err := os.CreateTemp(dir, "")
	if err != nil {
		return err
	}
	parent, err := os.Open(dir)
	if err != nil {
		return err
	}
	_, err = f.WriteString(data)
	return errors.Join(err, f.Sync(), f.Close(), os.Rename(f.Name(), dir+"/floor"), parent.Sync(), parent.Close())
}
