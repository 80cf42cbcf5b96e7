// Package filehook answers a hook, and ends the process, while packages are
// still being initialised. Only the command may import it.
//
// A hook runs before every write of an agent, and most of its time would go to
// the start-up of libraries that it never uses. Go initialises the first package
// by import path whose imports are ready, so this one comes before regexp and
// all that waits for that: the YAML, diff, terminal and shell libraries. Any
// order gives the same answers.
package filehook

import (
	"os"
	"syscall"

	"github.com/sitedesk/sitedesk-account/internal/guard/hook"
	_ "github.com/sitedesk/sitedesk-account/internal/startup/stack" // for its effect
)

// Unanswered is a question about a shell command, left for package shellhook.
var Unanswered *hook.Question

func init() {
	k, ok := hook.Parse(os.Args[min(1, len(os.Args)):])
	if !ok {
		return
	}
	if Unanswered = k.Read(syscall.Stdin); !Unanswered.HasCommand() {
		os.Exit(Unanswered.Answer(nil))
	}
}
