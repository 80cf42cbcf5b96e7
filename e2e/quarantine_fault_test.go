//go:build linux && amd64

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/sitedesk/sitedesk-account/internal/testenv"
)

// A run's folder is named for it, so two runs never leave the same files, as those of the other scenes do.
func TestQuarantineFailedAndKilledAtEveryCall(t *testing.T) {
	testenv.Long(t)
	t.Parallel()
	failOnce := func(first bool, _ *sysCall) unix.Errno {
		if first {
			return unix.EIO
		}
		return 0
	}
	for name, disturb := range map[string]func(bool, *sysCall) unix.Errno{"failed": failOnce, "killed": killNow} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var strays []string
			r := writeScene{"quarantine", func(s *sandbox) []string {
				s.ok(withTemplates("provision", staleLine)...)
				strays = s.scatterStrays(staleLine)
				return []string{"quarantine", staleLine}
			}}.rehearse(memorySandbox(t))
			earlier := len(r.recordedRuns())
			left := func() bool {
				return slices.ContainsFunc(strays, func(name string) bool {
					_, err := os.Lstat(r.path(staleLine, name))
					return err == nil
				})
			}
			r.atEachCall(func(c *sysCall) bool { return c.changes || c.name == "fsync" }, disturb, func(got disturbed) string {
				if got.code > 1 || got.code == 0 && left() || got.unsynced != "" {
					return "it crashed, or reported success too soon " + got.unsynced
				}
				if again := capture(t, r.command(r.args...)); again.code != 0 || left() {
					return fmt.Sprint("the next run did not finish: ", again)
				}
				for _, run := range slices.Backward(r.recordedRuns()[earlier:]) {
					r.ok("undo", staleLine, "--run", run)
				}
				// A run that was killed before its record may leave its empty folder.
				aside := func(name string) bool {
					inQuarantine, _ := filepath.Match("*/.quarantine/*", name)
					return isLog(name) || isTemporary(name) || inQuarantine || filepath.Base(name) == ".quarantine"
				}
				return r.before.without(aside).differences(r.image("accounts").without(aside))
			})
		})
	}
}
