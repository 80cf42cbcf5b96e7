package settings

import (
	"strings"
	"testing"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

func TestApply(t *testing.T) {
	for _, c := range []struct {
		from, to, confirmed, unconfirmed string
		code                             text.ErrorCode
	}{
		{from: "ui: {tone: x}", to: "{}"},
		{from: "ui: {tone: x}", to: "", code: text.CodeInvalidFile},
		{from: "ui: {tone: x}", to: "null\n", code: text.CodeInvalidFile},
		{from: "ui: {tone: x}", to: "---\n# made by a page\n", code: text.CodeInvalidFile},
		{to: "\ufeff \r\n", code: text.CodeInvalidFile},
		{from: "# none is set\n", to: "# none is set yet\n"},
		{to: "\ufeffui: {tone: x, track: true}\r\nspend: {cap: ''}"},
		{to: "spend: {cap: 9}\nz: 1", confirmed: "z spend ui.lock", unconfirmed: "spend.cap", code: text.CodeGuarded},
		{to: "spend: {cap: 9}\nz: 1", confirmed: "z spend.cap"},
		{from: "spend: {cap: 9}", to: "ui: {size: 2}", unconfirmed: "spend.cap", code: text.CodeGuarded},
		{to: "spend: {cap: many}", confirmed: "spend.cap", code: text.CodeInvalidValue},
		{to: "ui: {size: {a: 1}}", code: text.CodeInvalidValue},
		{to: "any: !!python/name:os.system x", code: text.CodeInvalidValue},
		{from: "ui: {size: big}", to: "ui: {size: big, tone: x}"},
		{to: "a: 1\na: 2", confirmed: "a", code: text.CodeInvalidFile},
		{from: "[", to: "any: 1", code: text.CodeInvalidFile},
	} {
		r, err := sample(c.from).Apply(File{Name: "new.yml", Raw: c.to}, strings.Fields(c.confirmed))
		if text.CodeOf(err) != c.code || strings.Join(r.Unconfirmed, " ") != c.unconfirmed {
			t.Errorf("%q to %q: got %q, %v", c.from, c.to, r.Unconfirmed, err)
		}
		if written := r.Values != nil; written != (err == nil) || written && *r.Values != c.to {
			t.Errorf("%q to %q: %v, but the file to write is %v", c.from, c.to, err, r.Values)
		}
	}
}
