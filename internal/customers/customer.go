package customers

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
)

// noPlugins is the cell for an account without plugins, since an empty one changes nothing.
const noPlugins = "none"

// builder turns records into a List.
type builder struct {
	*List
	columns  columns
	headings map[string]string // the column under each heading so far, or ""
	first    map[string]Place  // of each account, by its name in lower case
}

// columnOf notes a heading that is not read, the first time that it is met.
func (b *builder) columnOf(heading string) string {
	column, seen := b.headings[heading]
	if !seen {
		if b.headings == nil {
			b.headings = map[string]string{}
		}
		column = b.columns.named(heading)
		b.headings[heading] = column
		if column == "" {
			b.Unused = append(b.Unused, heading)
		}
	}
	return column
}

func (b *builder) add(r record) {
	if r.fault != nil {
		b.Fault(r.Place, r.fault.Cause, r.fault.Cure)
		return
	}
	c := Customer{Place: r.Place}
	var filled []string
	for _, cell := range r.cells {
		column := b.columnOf(cell.heading)
		switch {
		case !utf8.ValidString(cell.text):
			const cure = `save the list as UTF-8, which a spreadsheet calls "CSV UTF-8"`
			b.Fault(r.Place, fmt.Sprintf("%q is not UTF-8, so its encoding cannot be known", cell.text), cure)
			return
		case column == "" || cell.text == "":
		case slices.Contains(filled, column):
			b.Fault(r.Place, fmt.Sprintf("it has %q twice", column), "remove one")
		case cell.nested || cell.items != nil && column != columnPlugins:
			b.Fault(r.Place, fmt.Sprintf("%q is not text", column), "write it in quotes")
		default:
			filled = append(filled, column)
			b.set(&c, column, cell)
		}
	}
	if cause, cure := b.nameFault(c.Account); cause != "" {
		b.Fault(r.Place, cause, cure)
		return
	}
	b.first[strings.ToLower(c.Account)] = r.Place
	b.Customers = append(b.Customers, c)
}

func (b *builder) set(c *Customer, column string, from cell) {
	switch column {
	case columnAccount:
		c.Account = from.text
	case columnTier:
		c.Tier = from.text
		if text.HasControl(c.Tier) {
			b.Fault(c.Place, fmt.Sprintf("the tier %q is not one line of text", c.Tier), "correct the cell")
		}
	case columnOwner:
		c.Owner = from.text
	case columnRole:
		c.Role = strings.ToLower(from.text)
		if c.Role != layout.RoleHouse && c.Role != layout.RoleClient {
			b.Fault(c.Place, fmt.Sprintf("%q is no role", from.text), "give "+layout.RoleHouse+" or "+layout.RoleClient)
		}
	case columnPlugins:
		c.Plugins = pluginsOf(from)
	default:
		if c.Values == nil {
			c.Values = map[string]string{}
		}
		c.Values[column] = from.text
	}
}

// pluginsOf takes any of the separators that people put between names in one cell.
func pluginsOf(from cell) []string {
	names := from.items
	if names == nil && !strings.EqualFold(from.text, noPlugins) {
		names = strings.FieldsFunc(from.text, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(",;|", r) })
	}
	distinct, seen := []string{}, map[string]bool{}
	for _, name := range names {
		if !seen[name] {
			distinct, seen[name] = append(distinct, name), true
		}
	}
	return distinct
}

// roundedNumber is what a spreadsheet makes of a long number, such as 1.23457E+11.
var roundedNumber = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\d([.,]\d+)?E\+\d+$`) })

// nameFault says why a name cannot be that of one more account. Its first character
// keeps out hidden directories, flags, comments and a spreadsheet's formulas and errors.
// A separator in it is most likely that of a row which was saved differently from the header.
func (b *builder) nameFault(name string) (cause, cure string) {
	const longest = 255 // of a directory's name
	first, _ := utf8.DecodeRuneInString(name)
	earlier, repeated := b.first[strings.ToLower(name)]
	switch {
	case name == "":
		return "it names no account", "fill in the name, or remove the row"
	case len(name) > longest:
		return fmt.Sprintf("the account's name has %d bytes", len(name)), fmt.Sprintf("give at most %d", longest)
	case !unicode.IsLetter(first) && !unicode.IsDigit(first) && first != '_',
		strings.ContainsFunc(name, func(r rune) bool { return strings.ContainsRune(`/,;"`, r) || !unicode.IsPrint(r) }),
		name == "lost+found":
		return fmt.Sprintf("%q cannot be an account's name", name),
			"start it with a letter or a digit, and leave out slashes, commas, semicolons, quotes and invisible characters"
	case roundedNumber().MatchString(name):
		return fmt.Sprintf("the name %q is a number that a spreadsheet has rounded", name), "format the column as text"
	case repeated:
		return fmt.Sprintf("the account %q is in row %d already", name, earlier.Row), "keep one of the two"
	}
	return "", ""
}
