package registry

import "github.com/sitedesk/sitedesk-account/internal/planner/hooks"

// The types of a Sandbox's fields.
type (
	SandboxState = hooks.State
	SandboxRow   = hooks.SandboxRow
	Harness      = hooks.Harness
)
