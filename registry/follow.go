package registry

import (
	"crypto/sha256"
	"encoding/hex"
	"maps"
	"slices"
	"strings"

	"github.com/sitedesk/sitedesk-account/agentsmd"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/memo"
	"github.com/sitedesk/sitedesk-account/internal/plan"
	"github.com/sitedesk/sitedesk-account/internal/specialist"
	"github.com/sitedesk/sitedesk-account/internal/state"
)

// writtenFile says which wording the tool gave each routing line.
const writtenFile = layout.StateDir + "/routing.json"

type wordings struct {
	state.Versioned
	Lines map[string][]string `json:"lines"` // by specialist, each a wordingID
}

type parsedWordings struct {
	wordings
	err error
}

// Most accounts have the same record and the same specialists, so each is read once.
var (
	knownWordings = memo.New[string, parsedWordings](256 << 10)
	summaries     = memo.New[[2]string, summary](4 << 20)
)

func readWordings(d *plan.Draft) (map[string][]string, error) {
	raw, exists, err := d.Read(writtenFile)
	if !exists || err != nil {
		return map[string][]string{}, err
	}
	record := knownWordings.Get(raw, 4*len(raw), func() (p parsedWordings) {
		p.err = state.Unmarshal(writtenFile, raw, &p.wordings, "delete it; the next upgrade writes it again")
		return p
	})
	lines := make(map[string][]string, len(record.Lines))
	maps.Copy(lines, record.Lines)
	return lines, record.err
}

// summary is what an upgrade needs of a specialist's text.
type summary struct {
	line, wordingID string // of its routing line
	misread         bool
}

func summarize(name, raw string) summary {
	return summaries.Get([2]string{name, raw}, len(raw)+256, func() summary {
		line := text.Trim(lineFor(name, raw).Text)
		return summary{line, wordingID(name, line), len(specialist.Misreadings(name, raw)) > 0}
	})
}

func writeWordings(d *plan.Draft, lines map[string][]string, phase plan.Phase) error {
	if len(lines) == 0 {
		return d.Remove(writtenFile, WhyRouting, phase)
	}
	old, err := readWordings(d)
	if err == nil && maps.EqualFunc(old, lines, slices.Equal) {
		return nil
	}
	return state.Write(d, writtenFile, wordings{state.Current(), lines}, WhyRouting, phase)
}

// wordingID stands for a line's text, whatever its specialist is called.
func wordingID(name, line string) string {
	sum := sha256.Sum256([]byte(strings.Replace(text.Trim(line), ":"+name+"**:", "", 1)))
	return hex.EncodeToString(sum[:6])
}

// lineFor is the routing line that the tool writes for a specialist's file.
func lineFor(name, raw string) agentsmd.Entry {
	_, description := agentsmd.Describe(raw)
	return agentsmd.NewEntry(name, description)
}

// recordWritten goes first: a record of a line that is not there does no harm.
func recordWritten(d *plan.Draft, lines map[string][]string) error {
	if len(lines) == 0 {
		return nil
	}
	written, err := readWordings(d)
	if err != nil {
		return err
	}
	maps.Copy(written, lines)
	return writeWordings(d, written, plan.Early)
}

// Described is a specialist whose routing line is to follow its description.
type Described struct {
	Path    string   // of its file, live or parked
	Earlier []string // texts that the file had, from which its line may have been made
	// Older, if set, gives more such texts. It is called only where no record says who wrote the line.
	Older func() []string
}

// FollowDescriptions rewords each routing line that the tool wrote and nobody
// has changed, also the saved line of a disabled specialist.
func FollowDescriptions(d *plan.Draft, specialists map[string]Described) error {
	file, _, err := readRouting(d, "")
	if err != nil {
		return nil // reconciling the lines reports it
	}
	f := follower{d: d, file: file, linesOf: indexLines(file)}
	if f.written, err = readWordings(d); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(specialists)) {
		if err := f.follow(name, specialists[name]); err != nil {
			return err
		}
	}
	if err := replaceLines(d, file, f.remove, f.add); err != nil {
		return err
	}
	return writeWordings(d, f.written, plan.Late)
}

// indexLines lists, by name, the indexes in a file's Lines.
func indexLines(file *agentsmd.File) map[string][]int {
	linesOf := make(map[string][]int, len(file.Lines))
	for i, line := range file.Lines {
		linesOf[line.Name] = append(linesOf[line.Name], i)
	}
	return linesOf
}

type follower struct {
	d       *plan.Draft
	file    *agentsmd.File
	linesOf map[string][]int
	written map[string][]string
	remove  []int
	add     []agentsmd.Entry
}

func (f *follower) follow(name string, s Described) error {
	raw, exists, err := f.d.Read(s.Path)
	if !exists || err != nil || agentsmd.CheckName(name) != nil || specialist.IsDocument(name, raw) {
		return nil
	}
	summary := summarize(name, raw)
	want, id := summary.line, summary.wordingID
	reword := func(e *agentsmd.Entry) bool {
		have := id
		if text.Trim(e.Text) != want {
			have = wordingID(name, e.Text)
		}
		madeFrom := func(earlier string) bool {
			return earlier != "" && summarize(name, earlier).wordingID == have
		}
		switch {
		case have == id, slices.Contains(f.written[name], have), slices.ContainsFunc(s.Earlier, madeFrom):
		case f.written[name] == nil && s.Older != nil && slices.ContainsFunc(s.Older(), madeFrom):
		default:
			return false
		}
		f.written[name] = []string{id}
		if have == id {
			return false
		}
		e.Text = strings.Replace(e.Text, text.Trim(e.Text), want, 1)
		return true
	}
	routed := false
	for _, i := range f.linesOf[name] {
		e := f.file.Entry(i)
		routed = true
		if reword(&e) {
			f.remove, f.add = append(f.remove, i), append(f.add, e)
		}
	}
	if s.Path == specialist.PathIn(specialist.LiveDir, name) && routed {
		if summary.misread {
			reportMisreadings(f.d, name, raw) // reconciling reads only those that lack a line
		}
		return nil
	}
	saved, _ := savedLines(f.d, name) // whoever puts them back reports a damaged record
	changed := false
	for i := range saved {
		changed = reword(&saved[i]) || changed
	}
	if !changed {
		return nil
	}
	return writeSavedLines(f.d, name, saved, plan.Main)
}

// replaceLines plans an edit in which each entry takes the place of a removed line.
func replaceLines(d *plan.Draft, file *agentsmd.File, remove []int, add []agentsmd.Entry) error {
	if len(remove) == 0 {
		return nil
	}
	return d.Write(plan.Put{Path: specialist.RoutingFile, Data: file.Edit(remove, add), Why: WhyRouting})
}
