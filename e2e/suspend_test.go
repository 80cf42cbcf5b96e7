package e2e

import (
	"strings"
	"testing"
)

func TestALockOnTheAccountDoesNotStopASuspension(t *testing.T) {
	t.Parallel()
	s := newSandbox(t)
	s.ok(withTemplates("provision", "root/acme")...)
	s.hold("root/acme")
	s.ok("suspend", "root/acme", "--lock-timeout", "10ms")
	s.expect(1, "resume", "root/acme", "--lock-timeout", "10ms")
	if got := s.ok("status", "root/acme"); !strings.Contains(got.stdout, "\nsuspended\n") {
		t.Errorf("got %v", got)
	}
}
