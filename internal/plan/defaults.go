package plan

// Defaults says what a run did to the defaults that make an existing account private.
type Defaults string

// The changes of the defaults.
const (
	DefaultsOn        Defaults = "on"
	DefaultsNeedRun   Defaults = "on, needs run" // and the account's agents must now start through run
	DefaultsTakenBack Defaults = "taken back"
)
