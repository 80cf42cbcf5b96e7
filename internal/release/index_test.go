package release

import (
	"strings"
	"testing"
)

// play applies steps such as "provision a" to an empty index. "settle a b" is a survey of
// two accounts on those releases, and a release whose name starts with "B" is built in.
func play(steps string) Index {
	x := Index{BuiltIn: []string{"B"}}
	for step := range strings.SplitSeq(steps, ", ") {
		words := strings.Fields(step)
		id := words[1]
		switch words[0] {
		case "provision":
			x.Provision(id)
		case "upgrade":
			x.Name(id)
			x.Rollout = nil
		case "canary":
			x.Name(id)
			x.Rollout = &Rollout{Release: id}
		case "unverified":
			x.Rollout.Unverified = []string{id}
		case "fail":
			x.Rollout.Unverified = []string{"some"}
			x.Fail(id)
		case "pass":
			x.Rollout.Unverified = nil
			x.Pass(id)
		case "withdraw":
			x.Withdraw(id, "rollback")
		case "undo":
			x.Undo(id, "undo")
		case "settle":
			var survey Survey
			for _, id := range words[1:] {
				survey = append(survey, Account{Record: &Record{Position: Position{Release: id}}})
			}
			x.Settle(survey)
		}
	}
	return x
}

func TestWhichReleaseIsGood(t *testing.T) {
	const onTwo = "provision 1, upgrade 2, settle 2 2"
	for _, c := range []struct{ steps, current, newest, failed string }{
		{"provision 1, provision 2", "2", "2", ""},
		{"provision 1, settle 1, provision 2", "2", "2", ""},
		{onTwo + ", provision 3", "2", "3", ""},
		{"provision 1, upgrade 2, settle 1 2", "1", "2", ""},

		// A canary.
		{"provision 1, canary 2, provision 2, settle 1 2", "1", "2", ""},
		{"provision 1, provision 2, canary 2, canary 3", "1", "3", ""},
		{onTwo + ", withdraw 2, canary 2, settle 1 2", "1", "2", ""},

		// The built-in templates.
		{"provision B, provision 1, provision B", "1", "1", ""},
		{"provision 1, upgrade B, settle B", "1", "1", ""},
		{"provision B, upgrade 1, settle 1, withdraw 1, settle B", "B", "B", ""},

		// A failed check.
		{"provision 1, canary 2, fail 2, settle 2 2", "1", "1", "2"},
		{"provision 1, provision 2, canary 2, fail 2", "1", "1", "2"},
		{"provision 1, canary 2, fail 2, pass 2, settle 1 2", "1", "2", ""},
		{"provision 1, canary 2, fail 2, upgrade 2, settle 1 2", "1", "1", "2"},
		{"provision 1, canary 2, fail 2, upgrade 2, settle 2 2", "2", "2", ""},
		{"provision 1, canary 2, fail 2, canary 3, settle 2 2", "1", "1", "2"},
		{"provision 1, canary 2, unverified a, canary 3", "1", "3", "2"},
		{onTwo + ", canary 2, fail 2", "2", "2", ""},

		// A withdrawal, and its undo.
		{onTwo + ", withdraw 2", "1", "1", ""},
		{onTwo + ", withdraw 2, settle 2 2", "1", "1", ""},
		{onTwo + ", withdraw 2, undo rollback", "2", "2", ""},
		{onTwo + ", withdraw 2, undo rollback, undo undo", "1", "1", ""},
		{"provision 1, withdraw 1", "", "", ""},
	} {
		x := play(c.steps)
		if x.Current() != c.current || x.Newest() != c.newest || strings.Join(x.Failed, " ") != c.failed {
			t.Errorf("%s:\ncurrent %q, newest %q, failed %q; want %q, %q, %q",
				c.steps, x.Current(), x.Newest(), x.Failed, c.current, c.newest, c.failed)
		}
	}
}

func TestBeforePassesOverWhatNeverReachedTheRoot(t *testing.T) {
	for steps, want := range map[string]string{
		"provision 1, canary 2, canary 3":                        "1",
		"provision 1, upgrade 2, settle 2, canary 3":             "2",
		"canary 1, canary 2, fail 2, canary 3":                   "1",
		"provision 1, upgrade 2, settle 2, withdraw 2, canary 3": "1",
	} {
		if got := play(steps).Before("3"); got != want {
			t.Errorf("%s: %q, want %q", steps, got, want)
		}
	}
}

func TestWithdrawingAnotherReleaseLeavesTheRolloutOpen(t *testing.T) {
	if x := play("provision 1, upgrade 2, canary 3, withdraw 2"); !x.IsRollingOut("3") {
		t.Errorf("the rollout is %+v", x.Rollout)
	}
}
