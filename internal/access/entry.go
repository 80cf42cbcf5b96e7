package access

import (
	"encoding/json"
	"errors"
	"fmt"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// ClaimFile holds an account's own copy of its Entry, without House, which
// account.json states. The path is from the account's directory.
const ClaimFile = layout.ClaudeDir + "/sitedesk-access.json"

// format is the version of the stored Entry.
const format = 3

// Entry is what an account's agents may reach.
type Entry struct {
	// These loosen an account. Each holds only if the account claims it and the root's record grants it.
	House       bool `json:"house,omitempty"`
	NoSandbox   bool `json:"noSandbox,omitempty"`
	NoIsolation bool `json:"noIsolation,omitempty"`

	// These tighten an account. Each holds if the account or the record says so,
	// so neither a rename nor an edit from inside lifts it.

	// Private says that the account has the defaults that are staged: the sandbox,
	// the check before each prompt, and a closed directory. A new account has them
	// from the start, and an older one from its next upgrade.
	Private   bool `json:"private,omitempty"`
	Suspended bool `json:"suspended,omitempty"`

	// Upgrade is the one that made the account Private. Without one, nothing takes that back.
	Upgrade Upgrade `json:"upgrade,omitzero"`
}

// Upgrade is what a rollback must know of the upgrade that made an account private.
type Upgrade struct {
	Done bool `json:"done,omitempty"`
	// From and To are the account's releases before and after it.
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// KeepSandbox says that the operator had asked for the sandbox anyway.
	KeepSandbox bool `json:"keepSandbox,omitempty"`
}

// OnlyDefaults reports whether the upgrade left the account on its release.
func (u Upgrade) OnlyDefaults() bool { return u.Done && u.From == u.To }

// Within returns what holds for an account that claims e, given the record's entry for it.
func (e Entry) Within(recorded Entry) Entry {
	upgrade := e.Upgrade
	if recorded.Private {
		upgrade = recorded.Upgrade
	}
	return Entry{
		Upgrade:     upgrade,
		House:       e.House && recorded.House,
		NoSandbox:   e.NoSandbox && recorded.NoSandbox,
		NoIsolation: e.NoIsolation && recorded.NoIsolation,
		Private:     e.Private || recorded.Private,
		Suspended:   e.Suspended || recorded.Suspended,
	}
}

type storedEntry struct {
	Format int `json:"format"`
	Entry
}

// Encode returns the text of a stored entry.
func (e Entry) Encode() string {
	data, _ := json.Marshal(storedEntry{format, e}) // These types cannot fail.
	return string(data) + "\n"
}

// ParseEntry reads a stored entry. file is for the error.
func ParseEntry(file, raw string) (Entry, error) {
	stored, err := decodeEntry(raw)
	switch {
	case stored.Format > format:
		return Entry{}, &text.Error{
			File: file, Cause: fmt.Sprintf("it has format %d, and this program knows format %d", stored.Format, format),
			Cure: "use the release that wrote it, or a later one", Code: text.CodeNewerFormat,
		}
	case err != nil || stored.Format != format:
		return Entry{}, &text.Error{
			File: file, Cause: "it is damaged", Cure: "remove it and run reconcile", Code: text.CodeDamagedState,
		}
	}
	return stored.Entry, nil
}

// Change is a planned change of an entry in the record.
type Change struct{ Before, After Entry }

// Apply sets only what the change is about, so that it keeps what another run has set meanwhile.
func (c Change) Apply(e *Entry) {
	setIfChanged(&e.House, c.Before.House, c.After.House)
	setIfChanged(&e.NoSandbox, c.Before.NoSandbox, c.After.NoSandbox)
	setIfChanged(&e.NoIsolation, c.Before.NoIsolation, c.After.NoIsolation)
	setIfChanged(&e.Private, c.Before.Private, c.After.Private)
	setIfChanged(&e.Suspended, c.Before.Suspended, c.After.Suspended)
	setIfChanged(&e.Upgrade, c.Before.Upgrade, c.After.Upgrade)
}

func setIfChanged[T comparable](field *T, before, after T) {
	if before != after {
		*field = after
	}
}

// decodeEntry uses no reflection, whose set-up the guard would pay for before every tool call.
func decodeEntry(raw string) (stored storedEntry, err error) {
	doc, err := jsonedit.ParseObject(raw)
	flag := func(key, value jsonedit.Value) bool {
		if !value.IsBool() {
			err = errors.New(key.Str + " is neither true nor false")
		}
		return value.Bool()
	}
	var upgrade jsonedit.Value
	for key, value := range jsonedit.Children(doc.Root()) {
		switch key.Str {
		case "format":
			stored.Format = int(value.Num)
		case "house":
			stored.House = flag(key, value)
		case "noSandbox":
			stored.NoSandbox = flag(key, value)
		case "noIsolation":
			stored.NoIsolation = flag(key, value)
		case "private":
			stored.Private = flag(key, value)
		case "suspended":
			stored.Suspended = flag(key, value)
		case "upgrade":
			upgrade = value
		}
	}
	for key, value := range jsonedit.Children(upgrade) {
		switch key.Str {
		case "done":
			stored.Upgrade.Done = flag(key, value)
		case "keepSandbox":
			stored.Upgrade.KeepSandbox = flag(key, value)
		case "from":
			stored.Upgrade.From = value.Str
		case "to":
			stored.Upgrade.To = value.Str
		}
	}
	return stored, err
}
