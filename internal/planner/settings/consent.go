package settings

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Answer is what the user said to a consent question. The zero value is no answer.
type Answer string

// The two answers.
const (
	Yes Answer = "yes"
	No  Answer = "no"
)

// Consent is one recorded answer.
type Consent struct {
	Key    string          `json:"key"`
	Value  json.RawMessage `json:"value"`
	Answer Answer          `json:"answer"`
	Time   time.Time       `json:"time"`
}

const recordFormat = 1

// record is every answer given, oldest first.
type record struct {
	Format   int       `json:"format"`
	Consents []Consent `json:"consents"`
}

// ConsentPath is where the answers for a settings file are kept: beside it.
func ConsentPath(values string) string {
	return strings.TrimSuffix(values, filepath.Ext(values)) + ".consent.json"
}

func (f File) record() (record, error) {
	src, _, err := f.optional().decode()
	if err != nil || strings.TrimSpace(src) == "" {
		return record{Format: recordFormat}, err
	}
	var r record
	err = json.Unmarshal([]byte(src), &r)
	if r.Format > recordFormat {
		return record{}, &text.Error{
			File:  f.Name,
			Cause: fmt.Sprintf("it has format %d, newer than this release's %d", r.Format, recordFormat),
			Cure:  "use the release that wrote it, or a later one",
			Code:  text.CodeNewerFormat,
		}
	}
	if err == nil && r.Format < 1 {
		err = errors.New("it has no format version")
	}
	if err == nil && slices.ContainsFunc(r.Consents, func(c Consent) bool { return c.Answer != Yes && c.Answer != No }) {
		err = errors.New("an answer is neither yes nor no")
	}
	if err != nil {
		fault := &text.Error{File: f.Name, Cause: "not a consent record: " + err.Error(), Cure: "repair it, or move it away to have the user asked again", Err: err}
		if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
			fault.Line = text.LineAt(src, int(syntax.Offset))
		}
		return record{}, fault
	}
	return r, nil
}

// consentLog finds the answer that covers a key.
type consentLog struct {
	record
	at map[string]int // the index of each key's latest answer
}

func (f File) consentLog() (consentLog, error) {
	r, err := f.record()
	l := consentLog{r, map[string]int{}}
	for i, c := range r.Consents {
		l.at[c.Key] = i
	}
	return l, err
}

// latest is the last answer about a key, or about an ancestor under the same
// row: a question about a parent never showed the reason of a child's own row.
func (l consentLog) latest(key string, r *row) *Consent {
	found := -1
	for len(key) >= len(r.key) {
		if i, ok := l.at[key]; ok {
			found = max(found, i)
		}
		key = key[:max(0, strings.LastIndexByte(key, '.'))]
	}
	if found < 0 {
		return nil
	}
	return &l.Consents[found]
}

// add records an answer and returns the new file.
func (l *consentLog) add(c Consent) (string, error) {
	l.at[c.Key] = len(l.Consents)
	l.Consents = append(l.Consents, c)
	out, err := json.MarshalIndent(l.record, "", "  ")
	return string(out) + "\n", err
}
