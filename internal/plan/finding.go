package plan

// Kind names a sort of finding.
type Kind string

// The kinds of finding.
const (
	Stray             Kind = "stray"
	AgentParity       Kind = "agent-parity"
	StoreUnreadable   Kind = "store-unreadable"
	NoAllowedFence    Kind = "no-allowed-fence"
	GuardUnregistered Kind = "guard-unregistered"
	NameMismatch      Kind = "name-mismatch"
	PluginMissing     Kind = "plugin-missing"
	PluginDamaged     Kind = "plugin-damaged"
	LegacyRegions     Kind = "legacy-regions"
	LegacyUnreadable  Kind = "legacy-unreadable"
	Conflict          Kind = "conflict"
	Dropped           Kind = "dropped"
	Renamed           Kind = "renamed"
	Restored          Kind = "restored"
	Misread           Kind = "misread"
	MissingFile       Kind = "missing-file"
	DenyRowMissing    Kind = "deny-row-missing"
	StalePlatform     Kind = "stale-platform"
	ReleaseMissing    Kind = "release-missing"
	ReleaseWithdrawn  Kind = "release-withdrawn"
	ReleaseFailed     Kind = "release-failed"
	UpgradeUnfinished Kind = "upgrade-unfinished"
	SettingsInvalid   Kind = "settings-invalid"
	Displaced         Kind = "displaced"
	TrailFailed       Kind = "trail-failed"
	TrailDamaged      Kind = "trail-damaged"
	NotPrivate        Kind = "not-private"
	UnrecordedClaim   Kind = "unrecorded-claim"
	OpenToOthers      Kind = "open-to-others"
	SandboxMissing    Kind = "sandbox-missing"
	IsolationMissing  Kind = "isolation-missing"
	SandboxBlocked    Kind = "sandbox-blocked"
	TierUnknown       Kind = "tier-unknown"
	ProfileChanged    Kind = "profile-changed"
	ProfileMisread    Kind = "profile-misread"
)

// Kinds lists every kind of finding.
func Kinds() []Kind {
	return []Kind{
		Stray, AgentParity, StoreUnreadable, NoAllowedFence, GuardUnregistered, NameMismatch,
		NotPrivate, UnrecordedClaim, OpenToOthers, SandboxMissing, IsolationMissing,
		PluginMissing, PluginDamaged, LegacyRegions, LegacyUnreadable, Conflict, Dropped, Renamed, Restored, Misread,
		MissingFile, DenyRowMissing, StalePlatform, ReleaseMissing, ReleaseWithdrawn, ReleaseFailed,
		UpgradeUnfinished, SettingsInvalid,
		Displaced, TrailFailed, TrailDamaged, SandboxBlocked, ProfileMisread, TierUnknown, ProfileChanged,
	}
}

// Finding is something that is reported and never acted on.
type Finding struct {
	Kind    Kind   `json:"kind"`
	Path    string `json:"path"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}
