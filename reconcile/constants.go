package reconcile

import (
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// ErrorCode is the kind of a Result's error, such as "locked". docs/callers.md lists the codes.
type ErrorCode = text.ErrorCode

// The operations of a Change.
const (
	OpCreate = plan.Create
	OpUpdate = plan.Update
	OpRemove = plan.Remove
	OpMove   = plan.Move
	OpMkdir  = plan.Mkdir
	OpRmdir  = plan.Rmdir
)

// The kinds of Finding. docs/accounts.md says what each means.
const (
	KindStray             = plan.Stray
	KindAgentParity       = plan.AgentParity
	KindStoreUnreadable   = plan.StoreUnreadable
	KindNoAllowedFence    = plan.NoAllowedFence
	KindGuardUnregistered = plan.GuardUnregistered
	KindNameMismatch      = plan.NameMismatch
	KindPluginMissing     = plan.PluginMissing
	KindLegacyRegions     = plan.LegacyRegions
	KindLegacyUnreadable  = plan.LegacyUnreadable
	KindConflict          = plan.Conflict
	KindDropped           = plan.Dropped
	KindRenamed           = plan.Renamed
	KindRestored          = plan.Restored
	KindMisread           = plan.Misread
	KindMissingFile       = plan.MissingFile
	KindDenyRowMissing    = plan.DenyRowMissing
	KindStalePlatform     = plan.StalePlatform
	KindReleaseMissing    = plan.ReleaseMissing
	KindUpgradeUnfinished = plan.UpgradeUnfinished
	KindSettingsInvalid   = plan.SettingsInvalid
	KindTrailFailed       = plan.TrailFailed
	KindTrailDamaged      = plan.TrailDamaged
	KindSandboxBlocked    = plan.SandboxBlocked
	KindProfileMisread    = plan.ProfileMisread
)
