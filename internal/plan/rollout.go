package plan

import "time"

// Rollout is how far a release has come in a root.
type Rollout struct {
	Release     string    `json:"release"` // the one that was named, or withdrawn
	Version     string    `json:"version,omitempty"`
	Open        bool      `json:"open"`              // the periodic job keeps each account on its own release
	Opened      time.Time `json:"opened,omitzero"`   // while it is open
	Stopped     bool      `json:"stopped,omitempty"` // by failures, a verification or a rollback
	Failed      bool      `json:"failed,omitempty"`  // the release's verification failed, and has not passed since
	Established bool      `json:"-"`                 // the whole root was on the release before this call
	// RolledBack says that the call took its stopped rollout back, and Overruled that another call's rollback stopped it.
	RolledBack bool `json:"rolledBack,omitempty"`
	Overruled  bool `json:"overruled,omitempty"`
	// GuardReplaced says that the rollout has closed, and only then brought the root its guard.
	GuardReplaced bool `json:"guardReplaced,omitempty"`
	// Releases says which accounts are on which release, if they are not all on this one.
	Releases []ReleaseGroup `json:"releases,omitempty"`
}

// ReleaseGroup is the accounts that are on one release.
type ReleaseGroup struct {
	Release  string   `json:"release"` // empty if theirs is not known
	Version  string   `json:"version,omitempty"`
	Held     bool     `json:"held,omitempty"`
	Accounts []string `json:"accounts"`
}
