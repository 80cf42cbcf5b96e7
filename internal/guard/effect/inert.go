package effect

import "strings"

// Inert reports a command in which the shell reader would find nothing: no
// redirect to a file, no word that is computed, and no mention of a writer or of
// the watched program. Most commands only read, and these need no parser.
func Inert(command, watched string) bool {
	for _, harmless := range [...]string{"2>&1", "2>/dev/null"} {
		command = strings.ReplaceAll(command+" ", harmless+" ", " ")
	}
	if strings.ContainsAny(command, ">$`\\{\x00") {
		return false
	}
	for _, quote := range [...]string{`"`, "'"} {
		command = strings.ReplaceAll(command, quote, "")
	}
	for word := range strings.FieldsFuncSeq(command, separates) {
		switch word {
		case watched, "cp", "mv", "ln", "install", "tee", "rm", "rmdir", "unlink", "touch", "mkdir", "truncate", "chmod", "chown", "chgrp",
			"dd", "sed", "gsed", "perl", "curl", "wget", "apply_patch", "applypatch", "env":
			return false
		}
	}
	return true
}

func separates(r rune) bool { return (r < 'a' || r > 'z') && r != '_' && r != '-' }
