package templates

import (
	"path"
	"slices"
)

// leftoverPatterns match the files and folders that editors and systems leave about.
var leftoverPatterns = []string{
	"*~", "*.bak", "*.old", "*.orig", "*.rej", // backups
	".*.sw[a-p]", ".#*", "#*#", "~$*", ".~lock.*#", // files of an open editor
	".DS_Store", "._*", "__MACOSX", "Thumbs.db", "desktop.ini",
	".git", ".hg", ".svn", "__pycache__",
}

// isLeftover reports whether a name is one that no account should get.
func isLeftover(name string) bool {
	return slices.ContainsFunc(leftoverPatterns, func(pattern string) bool {
		matches, _ := path.Match(pattern, name) // the patterns are well formed
		return matches
	})
}
