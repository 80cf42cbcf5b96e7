package e2e

import (
	"fmt"
	"strings"
	"testing"
)

// The accounts are enough to share their syncs, and the two runs race for each.
func TestTwoRunsOfOneListCreateEachAccountOnce(t *testing.T) {
	t.Parallel()
	const accounts = 24
	s, list := newSandbox(t), "account,tier\n"
	for i := range accounts {
		list += fmt.Sprintf("c%02d,tier%d\n", i, i)
	}
	s.write("list.csv", list)
	args := withTemplates("provision", "root", "--from", "list.csv", "--quiet", "--lock-timeout", "1m")
	_, first := s.inBackground(args...)
	_, second := s.inBackground(args...)
	created := 0
	for _, got := range []outcome{first(), second()} {
		if got.code != 0 {
			t.Fatal(got)
		}
		created += strings.Count(got.stderr, "op=create")
	}
	if created != accounts {
		t.Errorf("%d accounts were created", created)
	}
	for i := range accounts {
		matches(t, s.read(fmt.Sprintf("root/c%02d/account.json", i)), fmt.Sprintf(`"accountId": "c%02d",(?s:.*)"tier": "tier%d"`, i, i))
	}
	s.untouched("root", func() { s.ok(args...) })
}
