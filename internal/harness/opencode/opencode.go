// Package opencode knows OpenCode: the plugin that calls the guard, what keeps it from
// loading that, and how a start hands it an account.
package opencode

import (
	_ "embed"
	"os"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/harness/cmdline"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookfile"
	"github.com/sitedesk/sitedesk-account/internal/harness/hookscript"
)

// UserFile holds the user's hooks. The path is from the harness's folder in the home.
const UserFile = "plugins/" + hookscript.Name

//go:embed guard.js
var guardScript string

// Script is the text of that file, for hooks that run a program.
func Script(program string) string { return hookscript.Text(program, guardScript) }

// Skips finds what keeps OpenCode 1.19.5 from loading the script.
func Skips(start cmdline.Start) *text.Error {
	if pure := os.Getenv("OPENCODE_PURE"); hookfile.IsYes(pure) || pure == "y" {
		return hookfile.Setting{}.Fault("OPENCODE_PURE is set, so OpenCode loads no plugins")
	}
	if flag := start.HasFlag("--pure"); flag != "" {
		return cmdline.FlagFault(flag, "starts OpenCode without its plugins")
	}
	if flag := start.HasFlag("--attach"); flag != "" {
		return cmdline.FlagFault(flag, "has a server that was started elsewhere run the tools")
	}
	return nil
}
