package pi

import (
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/harness/hookscript"
)

func FuzzAnyPatternIsTaken(f *testing.F) {
	f.Add("**/*.{js,ts}")
	f.Fuzz(func(_ *testing.T, glob string) {
		matchesGlob(glob, hookscript.Name) // It must not panic.
	})
}
