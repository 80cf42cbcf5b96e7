package customers

import (
	"strings"
	"unicode"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// The known columns.
const (
	columnAccount = "account"
	columnRole    = "role"
	columnTier    = "tier"
	columnPlugins = "plugins"
	columnOwner   = "owner"
)

// knownColumns lists the columns that every list may have.
func knownColumns() []string {
	return []string{columnAccount, columnRole, columnTier, columnPlugins, columnOwner}
}

// NearColumn returns the known column that an unused heading may have been meant for, or "".
func NearColumn(heading string) string { return text.Near(heading, knownColumns()) }

// columns has the name of each column that is read, by its headingKey.
type columns map[string]string

func newColumns(values []string) columns {
	c := columns{}
	for _, names := range [][]string{values, knownColumns()} {
		for _, name := range names {
			c[headingKey(name)] = name
		}
	}
	return c
}

// named returns the column under a heading, or "" for one that is not read.
func (c columns) named(heading string) string { return c[headingKey(heading)] }

// headingKey is the same for "Company Name", "company_name" and "companyName".
func headingKey(heading string) string {
	return strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToLower(r)
	}, heading)
}
