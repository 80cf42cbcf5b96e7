package hook

import (
	"path"

	"github.com/sitedesk/sitedesk-account/internal/guard"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
)

// isOwnNote reports a path where Claude Code has its agent keep this project's memory,
// or the plan that it is making. Nothing runs those, and no other account loads them.
func (r *response) isOwnNote(name string) bool {
	config, err := sandbox.HarnessDir(Claude)
	rel, inConfig := guard.Below(name, config)
	if r.harness != Claude || err != nil || !inConfig || name != path.Clean(name) || path.Ext(name) != ".md" {
		return false
	}
	var disk guard.Disk
	if disk.Real(name) != path.Join(disk.Real(config), rel) {
		return false // a link leads elsewhere
	}
	_, isMemory := guard.Below(name, path.Dir(r.envelope.member("transcript_path"))+"/memory")
	return isMemory || path.Dir(rel) == "plans" && r.envelope.member("permission_mode") == "plan"
}
