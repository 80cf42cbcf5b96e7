package codex

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Codex runs a hook only if config.toml holds a digest of it, under a key made
// of the hooks file's path and the hook's position there.

// TrustStep is what an operator does so that Codex runs the hooks.
const TrustStep = "review the hooks with /hooks in Codex, or run hooks install with --trust"

// ConfigBeside is the user's configuration, given the path of the hooks file.
func ConfigBeside(hooks string) string { return filepath.Join(filepath.Dir(hooks), "config.toml") }

var eventNames = map[string]string{
	hookfile.BeforeEvent: "pre_tool_use",
	hookfile.AfterEvent:  "post_tool_use",
	hookfile.PromptEvent: "user_prompt_submit",
}

func trustKey(hooksPath string, e hookfile.Entry) string {
	return fmt.Sprintf("%s:%s:%d:%d", hooksPath, eventNames[e.Event], e.GroupAt, e.HandlerAt)
}

func trustDigest(e hookfile.Entry) string {
	optional := func(v jsonedit.Value) *string {
		if !v.Exists() {
			return nil
		}
		return &v.Str
	}
	if e.Event == hookfile.PromptEvent {
		e.Matcher = jsonedit.Value{} // Codex drops it there.
	}
	return hookIdentity{
		event:   eventNames[e.Event],
		command: e.Command,
		timeout: cmp.Or(jsonedit.Member(e.Handler, "timeout").Int(), defaultTimeout),
		status:  optional(jsonedit.Member(e.Handler, "statusMessage")),
		matcher: optional(e.Matcher),
	}.digest()
}

// defaultTimeout is the seconds that Codex gives a hook which names none.
const defaultTimeout = 600

// hookIdentity is what Codex's trust in a hook covers.
type hookIdentity struct {
	event, command  string
	timeout         int64
	status, matcher *string
}

// digest hashes a hook as Codex does: compact JSON with sorted keys and the defaults filled in.
func (h hookIdentity) digest() string {
	optional := func(name string, value *string) string {
		if value == nil {
			return ""
		}
		return `,"` + name + `":` + jsonedit.Marshal(*value)
	}
	identity := fmt.Sprintf(
		`{"event_name":%q,"hooks":[{"async":false,"command":%s%s,"timeout":%d,"type":"command"}]%s}`,
		h.event, jsonedit.Marshal(h.command), optional("statusMessage", h.status), h.timeout, optional("matcher", h.matcher),
	)
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))
}

const digestKey = "trusted_hash"

// WriteTrust plans Codex's trust in this tool's own entries, in the configuration at name.
func WriteTrust(d *plan.Draft, name, hooksPath string, entries []hookfile.Entry) error {
	raw, exists, err := d.Read(name)
	if err != nil {
		return err
	}
	s, encoding, err := text.Decode(raw)
	for _, e := range entries {
		if e.Own && err == nil {
			s, err = withTrust(s, trustKey(hooksPath, e), trustDigest(e))
		}
	}
	if err != nil {
		return text.InFile(name, err)
	}
	put := plan.Put{Path: name, Data: encoding.Encode(s), Why: "trust"}
	if !exists {
		put.Mode = plan.PrivateMode // tokens end up in it
	}
	return d.Write(put)
}

// withTrust splices one record in. It tries each place where the record could
// go, and takes the one after which the file means what it did, and that record.
func withTrust(s, key, digest string) (string, error) {
	want, err := parseTOML(s)
	if err != nil {
		return "", err
	}
	record := want.at("hooks", "state", key)
	old, _ := record[digestKey].(string)
	if old == digest {
		return s, nil
	}
	record[digestKey] = digest

	eol := text.EOL(s, 0)
	line := digestKey + ` = "` + digest + `"` + eol
	gap := eol
	if s == "" {
		gap = ""
	} else if !strings.HasSuffix(s, "\n") {
		gap += eol
	}
	tries := []text.Edit{{Start: len(s), End: len(s), Text: gap + "[hooks.state." + jsonedit.Marshal(key) + "]" + eol + line}}
	offset, position := 0, key[strings.LastIndexByte(key, '/')+1:]
	for l := range strings.Lines(s) {
		if i := strings.Index(l, old); old != "" && i >= 0 {
			tries = append(tries, text.Edit{Start: offset + i, End: offset + i + len(old), Text: digest})
		}
		offset += len(l)
		if strings.Contains(l, position) {
			tries = append(tries, text.Edit{Start: offset, End: offset, Text: line})
		}
	}
	const mostTries = 64
	for _, try := range tries[:min(len(tries), mostTries)] {
		edited := text.Splice(s, try)
		if got, err := parseTOML(edited); err == nil && reflect.DeepEqual(got, want) {
			return edited, nil
		}
	}
	return "", &text.Error{
		Cause: "hooks.state is written in a form that cannot be added to",
		Cure:  "review the hooks with /hooks in Codex instead",
	}
}

// Disables reports whether a configuration switches an entry of a hooks file off.
func (l Layer) Disables(hooksPath string, e hookfile.Entry) bool {
	return l.get("hooks", "state", trustKey(hooksPath, e), "enabled") == false
}

// Trusts reports whether a configuration holds the digest of an entry.
func (l Layer) Trusts(hooksPath string, e hookfile.Entry) bool {
	return l.get("hooks", "state", trustKey(hooksPath, e), digestKey) == trustDigest(e)
}
