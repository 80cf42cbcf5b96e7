// Package state encodes the records that this tool keeps in an account: their
// format version, and the history of runs. It does no I/O of its own.
package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Format is the version of everything under layout.StateDir.
const Format = 3

// FormatFile holds the format of the account's state as a whole.
const FormatFile = layout.StateDir + "/state.json"

// ReleaseFile holds the id of the account's release as "release", and its "version".
const ReleaseFile = layout.ReleaseFile

// Versioned starts every record, so that each can be judged by itself.
type Versioned struct {
	Format int `json:"format"`
}

// Current is the version that new records get.
func Current() Versioned { return Versioned{Format} }

// ErrNewerFormat is wrapped by the refusal of state from a later release.
var ErrNewerFormat = errors.New("newer state format")

// Marshal is a record as it is stored.
func Marshal(record any) string { return jsonedit.Marshal(record) + "\n" }

// Unmarshal reads a stored record, which embeds Versioned. The cure says what
// to do if it is damaged.
func Unmarshal(name, raw string, record any, cure string) error {
	doc, err := jsonedit.ParseObject(raw)
	if err != nil {
		return Damaged(name, err, cure)
	}
	switch format := int(jsonedit.Member(doc.Root(), "format").Int()); {
	case format > Format:
		return newerFormat(name, format)
	case format < 1:
		return Damaged(name, errors.New("it has no format version"), cure)
	}
	return Damaged(name, json.Unmarshal([]byte(doc.Text), record), cure)
}

// Damaged words the error of a record that cannot be read, unless it is nil.
func Damaged(name string, err error, cure string) error {
	if err == nil {
		return nil
	}
	fault := &text.Error{
		File:  name,
		Code:  text.CodeDamagedState,
		Cause: "this record is damaged: " + err.Error(),
		Cure:  cure,
		Err:   err,
	}
	if inner := new(text.Error); errors.As(err, &inner) {
		fault.Line, fault.Cause = inner.Line, "this record is damaged: "+inner.Cause
	}
	return fault
}

func newerFormat(name string, format int) error {
	return &text.Error{
		File: name, Code: text.CodeNewerFormat, Err: ErrNewerFormat,
		Cause: fmt.Sprintf("it has format %d, newer than this release's %d", format, Format),
		Cure:  "use the release that wrote it, or a later one",
	}
}

// Write plans a record, which embeds Versioned. A record of an older format that
// says the same stays: an account is migrated only by a run that changes something.
func Write(d *plan.Draft, name string, record any, why string, phase plan.Phase) error {
	data := Marshal(record)
	old, _, _ := d.Read(name)
	for older := 1; older < Format; older++ {
		if rest, ok := strings.CutPrefix(old, recordStart(older)); ok && recordStart(Format)+rest == data {
			return nil
		}
	}
	return d.Write(plan.Put{Path: name, Data: data, Why: why, Phase: phase})
}

// recordStart is how a record of a format begins.
func recordStart(format int) string { return `{"format":` + strconv.Itoa(format) }

// Read is Unmarshal of a file in a draft. An absent one leaves the record as it is.
func Read(d *plan.Draft, name string, record any, cure string) error {
	raw, exists, err := d.Read(name)
	if !exists || err != nil {
		return err
	}
	return Unmarshal(name, raw, record, cure)
}

// Bytes is a user's text in a record. JSON strings cannot hold bytes that are
// not UTF-8, so such text is stored as {"base64": "..."}.
type Bytes string

type encodedBytes struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON implements json.Marshaler.
func (b Bytes) MarshalJSON() ([]byte, error) {
	if utf8.ValidString(string(b)) {
		return []byte(jsonedit.Marshal(string(b))), nil
	}
	return json.Marshal(encodedBytes{[]byte(b)})
}

// UnmarshalJSON implements json.Unmarshaler.
func (b *Bytes) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(b))
	}
	var encoded encodedBytes
	if err := json.Unmarshal(data, &encoded); err != nil {
		return err
	}
	if encoded.Base64 == nil {
		return errors.New("a text is neither a string nor base64")
	}
	*b = Bytes(encoded.Base64)
	return nil
}
