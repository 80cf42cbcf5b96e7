package state

import (
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// MaxRecord is the size of the largest file in the state directory, and of the
// texts of one history record together: both sides of 16 files of the largest size.
const MaxRecord = 32 * fileio.MaxFile

// Header says which run a history record is of.
type Header struct {
	Versioned
	Run      string    `json:"run"`
	Time     time.Time `json:"time"`
	Command  string    `json:"command"`
	Subject  string    `json:"subject,omitempty"`
	Actor    string    `json:"actor,omitempty"`
	Why      string    `json:"why,omitempty"`
	Undoes   string    `json:"undoes,omitempty"`
	Created  bool      `json:"created,omitempty"`  // the run made this directory an account
	Releases []string  `json:"releases,omitempty"` // those that the account needs on either side of the run
	// Replaces is the TextID of the ReleaseFile that the run's ClosingStep replaces.
	Replaces string `json:"replaces,omitempty"`
}

// Record is what one run did to one account. It is written before the first
// change, so that of a killed run may list steps that never happened.
type Record struct {
	Header
	// Steps leaves out the write of the TextStore, unless the record was read without its files.
	Steps []plan.Step

	// Of a record of format 2.
	texts        Texts   // by id
	olderJournal plan.Op // how the run first wrote that format's journal, if it did
}

// A record is one JSON object on two lines, so that the first can be read alone.
type (
	firstLine struct {
		Header
		stepList
	}
	stepList struct {
		Steps    []storedChange `json:"steps"`
		Checksum uint32         `json:"crc32"` // of the second line
	}
	secondLine struct {
		Files []storedSides `json:"files"` // one for each step
		Texts []packedText  `json:"texts"`
	}
)

type storedChange struct {
	Path Bytes    `json:"path"`
	Op   plan.Op  `json:"op"`
	From Bytes    `json:"from,omitempty"`
	Why  []string `json:"why,omitempty"`
}

type storedSides struct {
	Before *storedFile `json:"before,omitempty"`
	After  *storedFile `json:"after,omitempty"`
}

// storedFile has the number of its text. In format 2, a file of Texts has members
// instead: those that the other side of its step lacks, or has with another text.
type storedFile struct {
	Mode    string         `json:"mode"`
	Text    *int           `json:"text,omitempty"`
	Members []storedMember `json:"members,omitempty"`
}

type storedMember struct {
	Name Bytes `json:"name"`
	Text int   `json:"text"`
}
