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

// consentLog is every answer given, oldest first.
type consentLog struct {
	Format   int       `json:"format"`
	Consents []Consent `json:"consents"`
}

// consentPath is where the answers for a settings file are kept: beside it.
func consentPath(values string) string {
	return strings.TrimSuffix(values, filepath.Ext(values)) + ".consent.json"
}

func (f File) consentLog() (consentLog, error) {
	src, _, err := f.optional().decode()
	if err != nil || strings.TrimSpace(src) == "" {
		return consentLog{Format: recordFormat}, err
	}
	var r consentLog
	err = json.Unmarshal([]byte(src), &r)
	if r.Format > recordFormat {
		return consentLog{}, &text.Error{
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
		fault := &text.Error{
			File:  f.Name,
			Cause: "not a consent record: " + err.Error(),
			Cure:  "repair it, or move it away to have the user asked again",
			Err:   err,
		}
		if syntax := (*json.SyntaxError)(nil); errors.As(err, &syntax) {
			fault.Line = text.LineAt(src, int(syntax.Offset))
		}
		return consentLog{}, fault
	}
	return r, nil
}

// latest is the last answer about a key, or about an ancestor under the same
// row: a question about a parent never showed the reason of a child's own row.
func (l consentLog) latest(key string, r *row) *Consent {
	for i, c := range slices.Backward(l.Consents) {
		if len(c.Key) >= len(r.key) && strings.HasPrefix(key+".", c.Key+".") {
			return &l.Consents[i]
		}
	}
	return nil
}

// add records an answer and returns the new file.
func (l *consentLog) add(c Consent) (string, error) {
	l.Consents = append(l.Consents, c)
	out, err := json.MarshalIndent(l, "", "  ")
	return string(out) + "\n", err
}
