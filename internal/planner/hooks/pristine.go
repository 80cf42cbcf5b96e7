package hooks

import (
	"strings"
	"sync"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
)

// pristine is the settings file of a new account, cut at each place where the
// root's path or the account's stands, in turn.
var pristine = sync.OnceValue(func() []string {
	const mark = "\ufdd0"
	var doc jsonedit.Doc
	for _, s := range Claude.slots() {
		doc, _ = Claude.setEntry(doc, s, hookCall{program: mark + "/" + copyInRoot, account: mark}) // an empty file cannot be at fault
	}
	return strings.Split(doc.Text, mark)
})

// isPristine recognises, without parsing it, a file that holds only what Install wrote.
func isPristine(raw, dir string) bool {
	for i := range len(dir) {
		if c := dir[i]; c < ' ' || c == '\'' || c == '"' || c == '\\' {
			return false // it would have to be escaped
		}
	}
	paths := [2]string{dir[:max(strings.LastIndexByte(dir, '/'), 0)], dir}
	for i, part := range pristine() {
		var ok bool
		if i > 0 {
			if raw, ok = strings.CutPrefix(raw, paths[(i-1)%2]); !ok {
				return false
			}
		}
		if raw, ok = strings.CutPrefix(raw, part); !ok {
			return false
		}
	}
	return raw == ""
}
