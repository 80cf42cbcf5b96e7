// Package diff shows a plan's steps as a unified diff in git's form, which
// "git apply" and "patch -p1" accept in the directory above the account.
package diff

import (
	"fmt"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/text"
)

// Steps leaves out directories, which a diff cannot show, and the tool's own records.
func Steps(account string, steps []plan.Step) string {
	var out strings.Builder
	for _, s := range steps {
		if s.Op == plan.Mkdir || s.Op == plan.Rmdir || plan.IsState(s.Path) {
			continue
		}
		name := account + "/" + s.Path
		if s.Op == plan.Move {
			from := account + "/" + s.From
			fmt.Fprintf(&out, "diff --git %s %s\nrename from %s\nrename to %s\n", quote("a/"+from), quote("b/"+name), quote(from), quote(name))
			continue
		}
		older, newer := quote("a/"+name), quote("b/"+name)
		fmt.Fprintf(&out, "diff --git %s %s\n", older, newer)
		switch {
		case s.Before == nil:
			fmt.Fprintf(&out, "new file mode 100%03o\n", uint32(s.After.Mode))
			older = "/dev/null"
		case s.After == nil:
			fmt.Fprintf(&out, "deleted file mode 100%03o\n", uint32(s.Before.Mode))
			newer = "/dev/null"
		case s.Before.Mode != s.After.Mode:
			fmt.Fprintf(&out, "old mode 100%03o\nnew mode 100%03o\n", uint32(s.Before.Mode), uint32(s.After.Mode))
		}
		out.WriteString(udiff.Unified(older, newer, readable(s.Before), readable(s.After)))
	}
	return out.String()
}

// readable shows UTF-16 and bare-CR files as text; all others keep their bytes.
func readable(f *plan.File) string {
	if f == nil {
		return ""
	}
	if decoded, enc, err := text.Decode(f.Data); err == nil && !enc.ByteReadable(1) {
		return decoded
	}
	return f.Data
}

// quote writes a name with spaces, quotes or controls as git does.
func quote(name string) string {
	control := text.HasControl(name)
	if !control && !strings.ContainsAny(name, ` "\`) {
		return name
	}
	var out strings.Builder
	for _, c := range []byte(name) {
		switch {
		case c == '"' || c == '\\':
			out.Write([]byte{'\\', c})
		case c < ' ' || (c >= 0x7f && control):
			fmt.Fprintf(&out, `\%03o`, c)
		default:
			out.WriteByte(c)
		}
	}
	return `"` + out.String() + `"`
}
