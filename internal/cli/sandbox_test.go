package cli

import (
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
)

// A confined process can write any request to its parent's socket.
func TestTheSandboxsParentServesOnlySetAndUnset(t *testing.T) {
	for _, req := range []sandbox.Request{
		{Command: "apply", Args: []string{"x.yml"}},
		{Command: "set", Flags: map[string]string{"file": "/elsewhere.yml"}},
		{Command: "set", Flags: map[string]string{"account": "/other"}},
		{Command: "unset", Flags: map[string]string{"contract": "/mine.md"}},
	} {
		req.Account = t.TempDir()
		if serveSettings(req).Refusal == "" {
			t.Errorf("%+v was run", req)
		}
	}
	if got := serveSettings(sandbox.Request{Account: t.TempDir(), Command: "unset", Args: []string{"a.b", "--file=/elsewhere.yml"}}); got.Code != exitUsage {
		t.Errorf("an argument was read as a flag: %+v", got)
	}
}
