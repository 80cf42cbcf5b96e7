package agentsmd

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/routing"
	"github.com/sitedesk/sitedesk-account/internal/plan/plantest"
)

// scanAgrees reports whether the shortcut took the file on.
func scanAgrees(t *testing.T, src string) bool {
	lines := routing.Scan([]byte(src))
	if !lines.Known() {
		return false
	}
	var want []string
	for _, line := range parse(t, src).Lines {
		want = append(want, line.Name)
		if !line.Exact {
			t.Fatalf("%q: line %d is not exact", src, line.Number)
		}
	}
	if !slices.Equal(lines.Names(), want) {
		t.Fatalf("%q: Scan finds %q, and Parse %q", src, lines.Names(), want)
	}
	return true
}

func TestScanAgreesWithParse(t *testing.T) {
	r, scanned := rand.New(rand.NewPCG(17, 0)), 0
	for range 50000 {
		if scanAgrees(t, drawFile(r)) {
			scanned++
		}
	}
	if scanned < 1000 {
		t.Errorf("Scan read only %d files", scanned)
	}
}

func FuzzScan(f *testing.F) {
	for _, seed := range fuzzSeeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, src string) { scanAgrees(t, plantest.Expand(src, plantest.RoutingPieces...)) })
}
