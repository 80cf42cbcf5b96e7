package access

import (
	"encoding/json"
	"fmt"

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
}

// Within returns what holds for an account that claims e, given the record's entry for it.
func (e Entry) Within(recorded Entry) Entry {
	return Entry{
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
	data, _ := json.Marshal(storedEntry{format, e}) // Booleans and a number cannot fail.
	return string(data) + "\n"
}

// ParseEntry reads a stored entry. file is for the error.
func ParseEntry(file, raw string) (Entry, error) {
	var stored storedEntry
	err := json.Unmarshal([]byte(raw), &stored)
	switch {
	case stored.Format > format:
		return Entry{}, &text.Error{
			File: file, Cause: fmt.Sprintf("it has format %d, and this program knows format %d", stored.Format, format),
			Cure: "use a newer sitedesk-account", Code: text.CodeUnsupported,
		}
	case err != nil || stored.Format != format:
		return Entry{}, &text.Error{
			File: file, Cause: "it is damaged", Cure: "remove it and run reconcile", Code: text.CodeInvalidFile,
		}
	}
	return stored.Entry, nil
}
