package plantest

import "strings"

// Expand turns each control byte from 0x0e to 0x1f into one of the pieces, so
// that a fuzzer that changes single bytes comes upon whole fences and markers.
func Expand(s string, pieces ...string) string {
	var out strings.Builder
	for _, c := range []byte(s) {
		if c >= 0x0e && c <= 0x1f {
			out.WriteString(pieces[int(c-0x0e)%len(pieces)])
		} else {
			out.WriteByte(c)
		}
	}
	return out.String()
}

// SchemaPieces is what SCHEMA.md is made of.
var SchemaPieces = []string{
	"```allowed-top-level\n",
	"```agent-denied-top-level\n",
	"```declared-files\n",
	"```\n",
	"\n",
	"\r\n",
	"    ",
	"- ",
	"# H\n",
	"---\n",
	"<!-- sitedesk:buckets:start -->\n",
	"<!-- sitedesk:buckets:end -->\n",
	"<!-- sitedesk:declared-files:start -->\n",
	"<!-- sitedesk:declared-files:end -->\n",
	"| `a/` | b |\n",
	"a\n",
	"secrets\tx\n",
	"~~~\n",
}

// RoutingPieces is what AGENTS.md is made of.
var RoutingPieces = []string{
	"- **specialists:off**: x\n",
	"* **specialists:on**:",
	"```\n",
	"\n",
	"\r\n",
	"  ",
	"    ",
	"- ",
	"a\n",
}
