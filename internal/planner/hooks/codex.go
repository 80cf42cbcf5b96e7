package hooks

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Codex runs a hook only if config.toml holds a digest of it, under a key made
// of the hooks file's path and the hook's position there.

// trustStep is what an operator does so that Codex runs the hooks.
const trustStep = "review the hooks with /hooks in Codex, or run hooks install with --trust"

func codexConfigBeside(hooks string) string { return filepath.Join(filepath.Dir(hooks), "config.toml") }

var codexEvents = map[string]string{beforeEvent: "pre_tool_use", afterEvent: "post_tool_use"}

func trustKey(hooksPath string, e entry) string {
	return fmt.Sprintf("%s:%s:%d:%d", hooksPath, codexEvents[e.event], e.groupAt, e.handlerAt)
}

// trustDigest hashes an entry as Codex does: compact JSON with sorted keys and
// the defaults filled in.
func trustDigest(e entry) string {
	optional := func(name string, v jsonedit.Value) string {
		if !v.Exists() {
			return ""
		}
		return `,"` + name + `":` + jsonedit.Marshal(v.Str)
	}
	timeout := cmp.Or(jsonedit.Member(e.handler, "timeout").Int(), 600)
	identity := fmt.Sprintf(`{"event_name":%q,"hooks":[{"async":false,"command":%s%s,"timeout":%d,"type":"command"}]%s}`, codexEvents[e.event],
		jsonedit.Marshal(e.command), optional("statusMessage", jsonedit.Member(e.handler, "statusMessage")), timeout, optional("matcher", e.matcher))
	return fmt.Sprintf("sha256:%x", sha256.Sum256([]byte(identity)))
}

// table is a TOML table. Codex's configuration is read whole, whatever its
// shape, to prove that an edit changed nothing else.
type table map[string]any

func parseTOML(s string) (table, error) {
	t := table{}
	err := toml.Unmarshal([]byte(s), (*map[string]any)(&t))
	if err == nil {
		return t, nil
	}
	fault := &text.Error{Cause: "it is not valid TOML: " + strings.TrimPrefix(err.Error(), "toml: "), Cure: "correct it"}
	if at := new(toml.DecodeError); errors.As(err, &at) {
		fault.Line, _ = at.Position()
	}
	return nil, fault
}

// at returns a table below this one, which it creates if need be.
func (t table) at(keys ...string) table {
	for _, key := range keys {
		next, ok := t[key].(map[string]any)
		if !ok {
			next = map[string]any{}
			t[key] = next
		}
		t = next
	}
	return t
}

const digestKey = "trusted_hash"

func writeTrust(d *plan.Draft, name, hooksPath string, entries []entry) error {
	raw, exists, err := d.Read(name)
	if err != nil {
		return err
	}
	s, encoding, err := text.Decode(raw)
	for _, e := range entries {
		if e.own && err == nil {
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
		if offset += len(l); strings.Contains(l, position) {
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
	return "", &text.Error{Cause: "hooks.state is written in a form that cannot be added to", Cure: "review the hooks with /hooks in Codex instead"}
}

func codexStatus(f hooksFile, j judge) []Row {
	configPath := codexConfigBeside(f.name)
	raw, err := readOptional(configPath)
	var config table
	if err == nil {
		config, err = parseTOML(strings.TrimPrefix(raw, "\ufeff"))
	}
	if err != nil {
		return switchOff(j.rows(f), &text.Error{Cause: text.InFile(configPath, err).Error()})
	}
	j.trust = func(e entry) (State, string) {
		switch record := config.at("hooks", "state", trustKey(f.name, e)); {
		case record["enabled"] == false:
			return Absent, configPath + " switches this hook off; switch it on with /hooks in Codex"
		case record[digestKey] != trustDigest(e):
			return AwaitingTrust, trustStep
		}
		return Enforced, ""
	}
	for _, feature := range [...]string{"hooks", "codex_hooks"} {
		if config.at("features")[feature] == false {
			return switchOff(j.rows(f), &text.Error{File: configPath, Cause: "it sets features." + feature + " to false", Cure: "remove that"})
		}
	}
	return switchOff(j.rows(f), codexIgnores(f))
}

// codexIgnores finds what makes Codex drop a whole hooks file.
func codexIgnores(f hooksFile) *text.Error {
	wrong := func(at jsonedit.Value, what string) *text.Error {
		return f.fault(at, "Codex ignores this file because "+what, "correct it")
	}
	if f.doc.Raw() != f.doc.Text {
		return wrong(f.doc.Root(), "it is not UTF-8 without a byte order mark")
	}
	for key, value := range jsonedit.Children(f.doc.Root()) {
		if key.Str != "hooks" && key.Str != "description" {
			return wrong(value, "it does not know the key "+key.Raw)
		}
	}
	for event, groups := range jsonedit.Children(jsonedit.Member(f.doc.Root(), "hooks")) {
		for _, group := range jsonedit.Children(groups) {
			if at, what := groupFault(group); what != "" && handlersOf(group).Exists() {
				return wrong(at, "a "+event.Str+" entry "+what)
			}
		}
	}
	return nil
}
