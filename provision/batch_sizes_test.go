package provision_test

import (
	"slices"
	"testing"

	"github.com/sitedesk/sitedesk-account/provision"
)

func TestBatchSizes(t *testing.T) {
	for list, want := range map[string][]int{"1,10%": {1, 5, 5}, "1%": {1, 1, 1}, "2, 3, 100%": {2, 3, 59}} {
		sizes, err := provision.ParseBatches(list)
		if got := []int{sizes.Size(0, 59), sizes.Size(1, 59), sizes.Size(2, 59)}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%q gives %v, %v; want %v", list, got, err, want)
		}
	}
	for _, list := range []string{"", "0", "0%", "-1", "+1", "1,", "1.5", "%", "101%", "ten", "99999999999999999999"} {
		if _, err := provision.ParseBatches(list); err == nil {
			t.Errorf("%q is accepted", list)
		}
	}
}
