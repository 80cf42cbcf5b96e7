package e2e

import (
	"testing"

	landlock "github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
	"github.com/sitedesk/sitedesk-account/internal/launch/boundary"
	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

func needLandlock(t *testing.T) {
	t.Helper()
	if err := landlock.ProbeKernel().Err(); err != nil {
		testenv.Missing(t, "Landlock: "+err.Error())
	}
}

func needNamespaces(t *testing.T) {
	t.Helper()
	if err := boundary.Probe(); err != nil {
		testenv.Missing(t, "namespaces: "+err.Error())
	}
}
