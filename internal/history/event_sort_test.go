package history

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/trail"
)

func TestEventsComeInOrderWhateverTheBatchSize(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	random := rand.New(rand.NewPCG(1, 2))
	var events []trail.Event
	for i := range 500 {
		e := trail.Event{Time: time.Unix(random.Int64N(40), 0).UTC(), Account: fmt.Sprint(random.IntN(3)), Run: fmt.Sprint(i)}
		if i%2 == 0 {
			e.UID = new(0)
		}
		events = append(events, e)
	}
	want := slices.SortedStableFunc(slices.Values(events), compareEvents)
	for _, limit := range []int{1, 7000, batchBytes} {
		sorter := eventSorter{limit: limit}
		for _, e := range events {
			sorter.add(e)
		}
		if left, _ := os.ReadDir(os.TempDir()); len(left) > 0 {
			t.Errorf("a kill would leave %v", left)
		}
		var got []trail.Event
		if err := sorter.drain(func(e trail.Event) { got = append(got, e) }); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("in batches of %d bytes: %d events, %v", limit, len(got), err)
		}
	}
}

func TestSortWithoutRoomFailsAndShowsNothing(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir()+"/missing")
	sorter := eventSorter{limit: 1}
	sorter.add(trail.Event{})
	err := sorter.drain(func(trail.Event) { t.Error("a part was shown") })
	if err == nil || !strings.Contains(err.Error(), "TMPDIR") {
		t.Error(err)
	}
}
