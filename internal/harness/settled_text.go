package harness

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/guard/sandbox"
)

// sharedText is what a file may have in common with other accounts' files: the pieces around
// its permission rules, and around each place where it has the account's own path.
type sharedText struct {
	pieces [10]string
	count  int
	calls  int  // how often it names the account to the guard
	unfit  bool // it must not be compared
}

// ownPath is an account's directory, and the last part of that.
type ownPath struct{ dir, name string }

// What stands around an account's path in its hooks, and in the name of its shell.
const (
	callStart, callEnd   = " --account '", "'"
	shellStart, shellEnd = `"`, "/" + sandbox.ShellFile + `"`
)

// addSettings adds a file of settings.
func (t *sharedText) addSettings(raw string, own ownPath) {
	before, after := cutRules(raw)
	// An escape may spell the account's path, and be in order only here.
	t.unfit = strings.Contains(before, `\`) || strings.Contains(after, `\`)
	t.add(before, own)
	if after != "" {
		t.add(after, own)
	}
}

// add cuts a text wherever the path names the account to the guard, or leads to its shell.
func (t *sharedText) add(text string, own ownPath) {
	if strings.Contains(own.dir, "'") {
		t.addPiece(text) // The path would be quoted in another way.
		return
	}
	for from := 0; ; {
		// A short word is found much faster than the path.
		i := strings.Index(text[from:], own.name)
		if i < 0 {
			t.addPiece(text)
			return
		}
		end := from + i + len(own.name)
		before, isPath := strings.CutSuffix(text[:end], own.dir)
		after := text[end:]
		isCall := isPath && strings.HasSuffix(before, callStart) && strings.HasPrefix(after, callEnd)
		isShell := isPath && strings.HasSuffix(before, shellStart) && strings.HasPrefix(after, shellEnd)
		if isCall {
			t.calls++
		}
		if isCall || isShell {
			t.addPiece(before)
			text, from = after, 0
		} else {
			from += i + 1
		}
	}
}

func (t *sharedText) addPiece(piece string) {
	if t.count == len(t.pieces) {
		t.unfit = true
		return
	}
	t.pieces[t.count] = piece
	t.count++
}

// cutRules cuts out a "permissions" that holds only lists of rules, since none of those bears on hooks.
// Only that part is checked to be JSON: the rest counts only if it equals a text that was judged whole.
func cutRules(raw string) (before, after string) {
	if !strings.Contains(raw, `"permissions"`) {
		return raw, ""
	}
	for key, value := range jsonedit.Children(jsonedit.Doc{Text: raw}.Root()) {
		if key.Str == "permissions" && holdsOnlyRules(value) {
			return raw[:value.Index], raw[value.Index+len(value.Raw):]
		}
	}
	return raw, ""
}

func holdsOnlyRules(permissions jsonedit.Value) bool {
	doc, err := jsonedit.ParseObject(permissions.Raw)
	if err != nil || doc.Text != permissions.Raw || !permissions.IsObject() {
		return false
	}
	for key, list := range jsonedit.Children(permissions) {
		if key.Str != "allow" && key.Str != "deny" && key.Str != "ask" || !list.IsArray() {
			return false
		}
		for _, rule := range jsonedit.Children(list) {
			if !jsonedit.IsString(rule) {
				return false
			}
		}
	}
	return true
}
