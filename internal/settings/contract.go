// Package settings reads and writes an agent's settings, and decides who may write each.
// Set, Apply, CheckFiles and the lint all class keys through one parsed contract, so they
// refuse the same keys for the same reason.
package settings

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sitedesk/sitedesk-account/internal/format/markdown"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// The three files, as named in an account's .claude and, the first two, in a
// platform's templates/settings.
const (
	ContractFile = "settings-classes.md"
	DefaultsFile = "agent-settings.defaults.yml"
	ValuesFile   = "agent-settings.yml"
)

// The same three, as paths in an account.
const (
	ContractPath = ".claude/" + ContractFile
	DefaultsPath = ".claude/" + DefaultsFile
	ValuesPath   = ".claude/" + ValuesFile
)

// Class says who may write a key. A later letter is stricter.
type Class string

const (
	preference Class = "A"
	consent    Class = "B"
	guarded    Class = "C"
)

func (c Class) valid() bool { return c == preference || c == consent || c == guarded }

// row is a key row of the contract.
type row struct {
	markdown.Line
	key     string
	class   Class // any letter; only a valid one classifies
	cells   []markdown.Cell
	reason  string
	heading string // the last one above it
}

// count is a declared count: of a class, or of all keys if class is empty.
type count struct {
	class    Class
	declared int
	line     int
	at, end  int // offsets of the digits in the file
}

// contract is a parsed settings-classes.md. The zero value guards every key.
type contract struct {
	src           string
	rows          []*row          // in file order, bad and repeated ones included
	first         map[string]*row // the row that counts for each key
	below         map[string]*row // the strictest row under each ancestor
	malformedRows []*row          // rows of a key table that are no key rows, such as one with class **C**
	unclear       map[string]*row // a stand-in of class C for each key with a row whose class cannot be read
	counts        []count
	longest       int // key, in bytes
}

// maxSegments matches the limit on YAML nesting: no longer key can have a value.
const maxSegments = 100

// parseContract reads decoded text. Anything that would hide rows is an error, since a
// hidden C row could leave its key to an A ancestor.
func parseContract(src string) (*contract, error) {
	c := &contract{src: src, first: map[string]*row{}, below: map[string]*row{}, unclear: map[string]*row{}}
	comment := 0 // the line of an open HTML comment
	var table []count
	var heading string
	var current keyTable
	sc := markdown.Scan(src)
	for sc.Next() {
		if sc.Kind != markdown.Prose {
			continue
		}
		if err := sc.Conflict(); err != nil {
			return nil, err
		}
		if comment == 0 && strings.HasPrefix(text.Trim(sc.Text), "<!--") {
			comment = sc.No
		}
		if comment > 0 {
			if strings.Contains(sc.Text, "-->") {
				comment = 0
			}
			continue
		}
		cells := markdown.Cells(sc.Text)
		if len(cells) < 2 {
			c.addMalformed(current)
			current = keyTable{}
			if !text.Blank(sc.Text) {
				table = nil
			}
			if level, _ := sc.Heading(); level > 0 {
				heading = sc.Text
			}
		} else if r := keyRow(sc.Line, cells); r != nil {
			r.heading, current.classesKeys = heading, current.classesKeys || r.class.valid()
			c.add(r)
		} else if n, ok := countRow(sc.Line, cells); ok {
			// Any table may have a total; ours follows the classes' counts.
			table = append(table, n)
			if table[0].class != "" {
				c.counts = append(c.counts, n)
			}
			if n.class == "" {
				table = nil
			}
		} else if strings.Trim(cells[0].Text, ":-") == "" {
			table = nil
			current.endHeader()
		} else {
			current.note(sc.Line, cells)
		}
	}
	c.addMalformed(current)
	if comment > 0 {
		return nil, &text.Error{Line: comment, Cause: "the comment that opens here is never closed", Cure: "end it with -->"}
	}
	return c, sc.Err()
}

// keyTable is the table that is being read. Only one that classes keys can have malformed rows.
type keyTable struct {
	classesKeys bool // it has a key row, a column "Class", or a class in emphasis
	hasHeader   bool
	secondCell  string // of the last line
	suspects    []*row // they may be meant as key rows
}

// note takes a line that is neither a key row, a count nor a rule.
func (t *keyTable) note(line markdown.Line, cells []markdown.Cell) {
	t.secondCell = strings.Trim(cells[1].Text, "*_")
	if strings.Contains(cells[0].Text, "`") || Class(cells[1].Text).valid() {
		key := strings.Trim(cells[0].Text, "`*")
		t.suspects = append(t.suspects, &row{Line: line, key: key, class: Class(cells[1].Text), cells: cells})
		t.classesKeys = t.classesKeys || cells[0].Text[0] == '`' && Class(t.secondCell).valid()
	}
}

// endHeader takes a rule, which shows that the line above it was a header.
func (t *keyTable) endHeader() {
	if n := len(t.suspects); n > 0 && !t.hasHeader {
		t.suspects = t.suspects[:n-1]
	}
	t.hasHeader, t.classesKeys = true, t.classesKeys || strings.EqualFold(t.secondCell, "class")
}

// addMalformed ends a table. A row that stands alone, as one appended to the file does, counts too.
func (c *contract) addMalformed(t keyTable) {
	for _, r := range t.suspects {
		standsAlone := !t.hasHeader && len(r.cells) > 2 && strings.HasPrefix(text.Trim(r.Text), "|")
		if !t.classesKeys && !standsAlone {
			continue
		}
		c.malformedRows = append(c.malformedRows, r)
		c.guardUnclear(r.key, r.No)
		// The cell may have more than the key, or several.
		for i, part := range strings.Split(r.cells[0].Text, "`") {
			if i%2 == 1 {
				c.guardUnclear(text.Trim(part), r.No)
			}
		}
	}
}

// guardUnclear closes a key whose row cannot be read, since that row may have been meant to.
func (c *contract) guardUnclear(key string, line int) {
	if key == "" || c.unclear[key] != nil {
		return
	}
	reason := "its row, on line " + strconv.Itoa(line) + " of the contract, has no class that can be read"
	c.unclear[key] = &row{key: key, class: guarded, reason: reason}
	c.index(c.unclear[key])
}

func (c *contract) add(r *row) {
	c.rows = append(c.rows, r)
	if !r.class.valid() {
		c.guardUnclear(r.key, r.No)
	} else if c.first[r.key] == nil {
		c.first[r.key] = r
		c.index(r)
	}
}

// index notes a row under each of its ancestors.
func (c *contract) index(r *row) {
	c.longest = max(c.longest, len(r.key))
	for i, dots := 0, 0; i < len(r.key) && dots < maxSegments; i++ {
		if r.key[i] != '.' {
			continue
		}
		dots++
		if old := c.below[r.key[:i]]; old == nil || r.class > old.class {
			c.below[r.key[:i]] = r
		}
	}
}

func keyRow(line markdown.Line, cells []markdown.Cell) *row {
	key, opened := strings.CutPrefix(cells[0].Text, "`")
	key, closed := strings.CutSuffix(key, "`")
	letter, size := utf8.DecodeRuneInString(cells[1].Text)
	key = text.Trim(key)
	if !opened || !closed || key == "" || strings.Contains(key, "`") || size != len(cells[1].Text) || !unicode.IsLetter(letter) {
		return nil
	}
	r := &row{Line: line, key: key, class: Class(cells[1].Text), cells: cells}
	if len(cells) > 3 {
		r.reason = cells[3].Text
	} else if len(cells) == 3 && !strings.HasPrefix(cells[2].Text, "`") {
		r.reason = cells[2].Text
	}
	r.reason = text.OneLine(strings.ReplaceAll(r.reason, `\|`, "|"))
	return r
}

// countRow reads a label by its letters alone, since editors change the dash.
func countRow(line markdown.Line, cells []markdown.Cell) (count, bool) {
	digits := strings.Trim(cells[1].Text, "*_")
	declared, err := strconv.Atoi(digits)
	if err != nil {
		return count{}, false
	}
	n := count{declared: declared, line: line.No, at: line.Start + cells[1].At + strings.Index(cells[1].Text, digits)}
	n.end = n.at + len(digits)
	label := strings.Map(func(r rune) rune {
		if r < 'a' || r > 'z' {
			return -1
		}
		return r
	}, strings.ToLower(cells[0].Text))
	switch label {
	case "apreference":
		n.class = preference
	case "bconsent":
		n.class = consent
	case "cguarded":
		n.class = guarded
	case "total":
	default:
		return n, false
	}
	return n, true
}

// tally is the number of keys in each class, and of all keys under "".
func (c *contract) tally() map[Class]int {
	n := map[Class]int{"": len(c.first)}
	for _, r := range c.first {
		n[r.class]++
	}
	return n
}

// nearest is the valid row of a dotted key, else of its nearest classified ancestor, else nil.
func (c *contract) nearest(key string) *row { return c.lookUp(key, c.first) }

// inForce is nearest, but that a row which cannot be read guards its key.
func (c *contract) inForce(key string) *row { return c.lookUp(key, c.unclear, c.first) }

func (c *contract) lookUp(key string, tables ...map[string]*row) *row {
	for {
		for _, rows := range tables {
			if len(key) <= c.longest && rows[key] != nil {
				return rows[key]
			}
		}
		i := strings.LastIndexByte(key, '.')
		if i < 0 {
			return nil
		}
		key = key[:i]
	}
}

// governing is the row that classes a path of YAML keys, or nil if none does.
//
// A YAML key with a dot in it is one name to most readers and a path to some,
// so it gets the stricter of both readings. Some readers merge even a quoted "<<".
func (c *contract) governing(path []string) *row {
	r := c.inForce(join(path))
	for i, name := range path {
		if name == "<<" {
			return nil
		}
		if strings.Contains(name, ".") {
			r = stricter(r, c.inForce(join(path[:i])))
		}
	}
	return r
}

func stricter(a, b *row) *row {
	if classOf(b) > classOf(a) {
		return b
	}
	return a
}

func classOf(r *row) Class {
	if r == nil {
		return guarded
	}
	return r.class
}

func join(path []string) string { return strings.Join(path, ".") }
