// Package diff shows a plan's steps as a unified diff in git's form, which
// "git apply" and "patch -p1" accept in the directory above the account.
package diff

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Steps leaves out directories, which a diff cannot show, and the tool's own records.
func Steps(account string, steps []plan.Step) string {
	var out strings.Builder
	for _, f := range follow(steps) {
		f.write(&out, account)
	}
	return out.String()
}

// fate is all that a plan does to one file. "" is no path: it is created, or removed.
type fate struct {
	from, to      string
	before, after *plan.File
}

// follow joins a move and a rewrite of the same file, which a diff must show as one.
func follow(steps []plan.Step) []*fate {
	var all []*fate
	at := map[string]*fate{}
	for _, s := range steps {
		if s.Op == plan.Mkdir || s.Op == plan.Rmdir || plan.IsState(s.Path) {
			continue
		}
		from := s.Path
		if s.Op == plan.Move {
			from = s.From
		}
		f := at[from]
		if delete(at, from); f == nil || s.Op == plan.Create {
			f = &fate{from: from}
			if s.Op == plan.Create {
				f.from = ""
			}
			all = append(all, f)
		}
		if f.to = s.Path; s.Op != plan.Move {
			if f.before == nil && f.from != "" {
				f.before = s.Before
			}
			f.after = s.After
		}
		if s.Op == plan.Remove {
			f.to = ""
		} else {
			at[f.to] = f
		}
	}
	return slices.DeleteFunc(all, func(f *fate) bool { return f.from == f.to && f.before == f.after })
}

func (f *fate) write(out *strings.Builder, account string) {
	from, to := account+"/"+cmp.Or(f.from, f.to), account+"/"+cmp.Or(f.to, f.from)
	older, newer := quote("a/"+from), quote("b/"+to)
	fmt.Fprintf(out, "diff --git %s %s\n", older, newer)
	switch {
	case f.from == "":
		fmt.Fprintf(out, "new file mode 100%03o\n", uint32(f.after.Mode))
		older = "/dev/null"
	case f.to == "":
		fmt.Fprintf(out, "deleted file mode 100%03o\n", uint32(f.before.Mode))
		newer = "/dev/null"
	case f.before != nil && f.before.Mode != f.after.Mode:
		fmt.Fprintf(out, "old mode 100%03o\nnew mode 100%03o\n", uint32(f.before.Mode), uint32(f.after.Mode))
	}
	if from != to {
		fmt.Fprintf(out, "rename from %s\nrename to %s\n", quote(from), quote(to))
	}
	out.WriteString(udiff.Unified(older, newer, readable(f.before), readable(f.after)))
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
