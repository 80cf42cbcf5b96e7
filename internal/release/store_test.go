package release_test

import (
	"errors"
	"testing"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/release"
	"github.com/sitedesk/sitedesk-account/templates"
)

func TestRolloutWaitsForAPassButNotForARollout(t *testing.T) {
	at := release.Open(t.TempDir())
	if err := at.Store(t.Context(), templates.Defaults()); err != nil {
		t.Fatal(err)
	}
	endPass, err := at.Lock(true, 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := at.Lock(false, 0); !errors.Is(err, release.ErrBusy) {
		t.Fatalf("beside a pass, without waiting: %v", err)
	}
	time.AfterFunc(30*time.Millisecond, endPass)
	endRollout, err := at.Lock(false, time.Hour)
	if err != nil {
		t.Fatal(err)
	}
	defer endRollout()
	for _, shared := range []bool{false, true} {
		if _, err := at.Lock(shared, time.Hour); !errors.Is(err, release.ErrBusy) {
			t.Errorf("beside a rollout, shared %v: %v", shared, err)
		}
	}
}
