// Package gitignore adds lines to a file of git's ignore patterns. git reads such
// a file as bytes, so the lines are appended as such.
package gitignore

import (
	"strings"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

var special = strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)

// Pattern matches one path from the repository's top, whatever characters it has.
func Pattern(path string) string {
	pattern := "/" + special.Replace(path)
	if rest, ok := strings.CutSuffix(pattern, " "); ok {
		return rest + `\ `
	}
	return pattern
}

// Has reports whether a file has a pattern as one of its lines.
func Has(file, pattern string) bool {
	for line := range strings.Lines(strings.TrimPrefix(file, "\ufeff")) {
		if strings.TrimRight(line, "\r\n") == pattern {
			return true
		}
	}
	return false
}

// Add appends the patterns that a file lacks.
func Add(file string, patterns []string) string {
	have := map[string]bool{}
	for line := range strings.Lines(strings.TrimPrefix(file, "\ufeff")) {
		have[strings.TrimRight(line, "\r\n")] = true
	}
	var lines strings.Builder
	for _, pattern := range patterns {
		if !have[pattern] {
			have[pattern] = true
			lines.WriteString(pattern + "\n")
		}
	}
	if lines.Len() == 0 {
		return file
	}
	return text.Splice(file, text.InsertLines(file, len(file), lines.String()))
}

// The comments around the lines that SetBlock keeps.
const (
	blockStart = "# sitedesk:closed:start\n"
	blockEnd   = "# sitedesk:closed:end\n"
)

// SetBlock makes these the patterns of the file's marked block. Without patterns the block goes.
func SetBlock(file string, patterns []string) string {
	var block string
	if len(patterns) > 0 {
		block = blockStart + strings.Join(patterns, "\n") + "\n" + blockEnd
	}
	// The last start before the end counts, so a marker that lost its partner takes no line with it.
	end := strings.LastIndex(file, strings.TrimSuffix(blockEnd, "\n"))
	start := strings.LastIndex(file[:max(end, 0)], strings.TrimSuffix(blockStart, "\n"))
	if start < 0 {
		if block == "" {
			return file
		}
		return text.Splice(file, text.InsertLines(file, len(file), block))
	}
	_, after, _ := strings.Cut(file[end:], "\n")
	if strings.HasPrefix(file[start+len(blockStart)-1:], "\r") {
		block = strings.ReplaceAll(block, "\n", "\r\n")
	}
	return file[:start] + block + after
}
