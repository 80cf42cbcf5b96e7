package fleet

import "time"

// DefaultLockTimeout is how long a writer waits for an account's lock.
const DefaultLockTimeout = 5 * time.Second

// Write says how an operation writes. The zero value writes, and waits for locks.
type Write struct {
	DryRun      bool          // plan, report, and write nothing
	Diff        bool          // fill Result.Diff; implies DryRun
	LockTimeout time.Duration // 0 is DefaultLockTimeout; below 0 does not wait

	// Actor and Why go into the audit trail of each account that changes. No Actor
	// means $SITEDESK_ACTOR, or else the user who ran sudo, or else the user.
	Actor, Why string

	// BeforeMigration is called before a write raises an account's state to the current
	// format, perhaps for several at once. It may return a note for the result.
	BeforeMigration func(dir string) (note string)
}

// ReadOnly is the Write of an operation that only reads.
var ReadOnly = Write{DryRun: true}

// Preview reports whether nothing is to be written.
func (w Write) Preview() bool { return w.DryRun || w.Diff }

// As returns the options of a run, which the history knows by this command.
func (w Write) As(command string) Options { return Options{Write: w, Command: command} }
