package registry

import "github.com/sitedesk/sitedesk-account/internal/planner/hooks"

// SandboxState is "off", "enforced", or what keeps a Sandbox from being enforced.
type SandboxState = hooks.State

// SandboxRow is the state of a Sandbox under one harness.
type SandboxRow = hooks.SandboxRow

// Harness names a program that runs agents: "claude", "codex", "opencode" or "pi".
type Harness = hooks.Harness
