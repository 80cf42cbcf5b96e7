package diff

import (
	"strconv"
	"strings"
)

// Block is one run of changed lines in a file, apart from where it stands.
type Block struct {
	Path  string // without its first segment, the account
	Lines string // each with its + or -; or a header that says what became of the file
}

// Blocks takes apart a diff that this package wrote.
func Blocks(unified string) (blocks []Block) {
	var path string
	var run strings.Builder
	inHunk := false
	flush := func() {
		if run.Len() > 0 {
			blocks = append(blocks, Block{path, run.String()})
			run.Reset()
		}
	}
	for line := range strings.Lines(unified) {
		line = strings.TrimRight(line, "\r\n")
		switch paths, isHeader := strings.CutPrefix(line, "diff --git "); {
		case isHeader:
			flush()
			path, inHunk = withoutSegments(firstPath(paths), 2), false
		case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, " "):
			if inHunk { // a header stays with the lines that follow it
				flush()
			}
			inHunk = true
		case inHunk:
			run.WriteString(line + "\n")
		case strings.HasPrefix(line, "rename to "):
			run.WriteString("rename to " + quote(withoutSegments(firstPath(line[len("rename to "):]), 1)) + "\n")
		case strings.HasPrefix(line, "new "), strings.HasPrefix(line, "old "), strings.HasPrefix(line, "deleted "):
			run.WriteString(line + "\n")
		}
	}
	flush()
	return blocks
}

// firstPath reads a path that quote wrote.
func firstPath(s string) string {
	if quoted, err := strconv.QuotedPrefix(s); err == nil && s[0] == '"' {
		path, _ := strconv.Unquote(quoted)
		return path
	}
	path, _, _ := strings.Cut(s, " ")
	return path
}

func withoutSegments(path string, n int) string {
	parts := strings.SplitN(path, "/", n+1)
	return parts[len(parts)-1]
}
