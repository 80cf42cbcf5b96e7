// Package diff shows a change to a file as a unified diff in git's form, which
// "git apply" and "patch -p1" accept.
package diff

import (
	"cmp"
	"fmt"
	"io/fs"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// File is one side of a change. Without a Path the file is absent.
type File struct {
	Path string
	Data string
	Mode fs.FileMode
}

// Git returns the diff from one side to the other, with git's header lines.
func Git(before, after File) string {
	var out strings.Builder
	from, to := cmp.Or(before.Path, after.Path), cmp.Or(after.Path, before.Path)
	older, newer := quote("a/"+from), quote("b/"+to)
	fmt.Fprintf(&out, "diff --git %s %s\n", older, newer)
	switch {
	case before.Path == "":
		fmt.Fprintf(&out, "new file mode 100%03o\n", uint32(after.Mode))
		older = "/dev/null"
	case after.Path == "":
		fmt.Fprintf(&out, "deleted file mode 100%03o\n", uint32(before.Mode))
		newer = "/dev/null"
	case before.Mode != after.Mode:
		fmt.Fprintf(&out, "old mode 100%03o\nnew mode 100%03o\n", uint32(before.Mode), uint32(after.Mode))
	}
	if from != to {
		fmt.Fprintf(&out, "rename from %s\nrename to %s\n", quote(from), quote(to))
	}
	oldText, newText := readable(before.Data), readable(after.Data)
	if oldText != newText && (strings.Contains(oldText, "\x00") || strings.Contains(newText, "\x00")) {
		fmt.Fprintf(&out, "Binary files %s and %s differ\n", older, newer)
		return out.String()
	}
	return out.String() + udiff.Unified(older, newer, oldText, newText)
}

// readable shows UTF-16 and bare-CR files as text; all others keep their bytes.
func readable(data string) string {
	if decoded, enc, err := text.Decode(data); err == nil && !enc.ByteReadable(1) {
		return decoded
	}
	return data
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
