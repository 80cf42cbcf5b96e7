package harness

import (
	"os"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// openCodeSkips finds what keeps OpenCode 1.19.5 from loading the script.
func openCodeSkips(start Start) *text.Error {
	if pure := os.Getenv("OPENCODE_PURE"); isYes(pure) || pure == "y" {
		return setting{}.fault("OPENCODE_PURE is set, so OpenCode loads no plugins")
	}
	if flag := start.hasFlag("--pure"); flag != "" {
		return flagFault(flag, "starts OpenCode without its plugins")
	}
	if flag := start.hasFlag("--attach"); flag != "" {
		return flagFault(flag, "has a server that was started elsewhere run the tools")
	}
	return nil
}
