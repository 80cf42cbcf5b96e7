package trail

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"strings"
	"time"

	"github.com/sitedesk/sitedesk-account/internal/fileio"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
	"github.com/sitedesk/sitedesk-account/internal/layout"
	"github.com/sitedesk/sitedesk-account/internal/plan"
)

// Span says which part of a stream's past its files hold.
type Span struct {
	First time.Time // of its oldest event; zero if it has none
	Cut   bool      // events before First may have been dropped
}

// Scan calls see with each of a stream's events, in the order of writing, and holds
// none of them. A line or a file that cannot be read hides no other, and is reported
// as a plan.TrailDamaged finding.
func Scan(d *plan.Draft, stream Stream, see func(Event)) (span Span) {
	newerPath, olderPath := stream.path(), stream.path()+olderSuffix
	note := func(e Event) {
		if span.First.IsZero() {
			span.First = e.Time
		}
		see(e)
	}
	// In this order, a file that is set aside meanwhile is opened twice, not missed.
	newer := openLines(d, newerPath)
	defer newer.close()
	older := openLines(d, olderPath)
	defer older.close()
	span.Cut = older.hasLine
	openedTwice := older.hasLine && newer.hasLine && bytes.Equal(older.Bytes(), newer.Bytes())
	older.parse(note)
	if !openedTwice {
		newer.parse(note)
	}
	return span
}

// lines is a file of the trail, with its next line in hand.
type lines struct {
	*bufio.Scanner
	d       *plan.Draft
	path    string
	file    io.Closer // nil if it could not be opened
	hasLine bool
}

func openLines(d *plan.Draft, path string) *lines {
	l := &lines{d: d, path: path}
	file, err := d.Open(path)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			d.Report(plan.TrailDamaged, path, 0, "its events are left out: "+err.Error())
		}
		return l
	}
	l.file, l.Scanner = file, bufio.NewScanner(file)
	l.Buffer(nil, fileio.MaxFile)
	l.hasLine = l.Scan()
	return l
}

func (l *lines) close() {
	if l.file != nil {
		_ = l.file.Close() // opened for reading
	}
}

func (l *lines) parse(see func(Event)) {
	if l.file == nil {
		return
	}
	account := l.d.Name()
	number, damaged, firstDamaged := 0, 0, 0
	for ; l.hasLine; l.hasLine = l.Scan() {
		number++
		// A whole line may follow the start of a torn one.
		line := l.Bytes()
		start := max(bytes.LastIndex(line, []byte(lineStart)), 0)
		var e Event
		whole := json.Unmarshal(line[start:], &e) == nil && !e.Time.IsZero() && e.Kind != ""
		if whole {
			e.Account = account // it may have been renamed
			see(e)
		}
		if start > 0 || (!whole && len(bytes.TrimSpace(line)) > 0) {
			damaged++
			if damaged == 1 {
				firstDamaged = number
			}
		}
	}
	if damaged > 0 {
		message := "left out: " + text.Count(damaged, "damaged line") + "; the other events are shown"
		l.d.Report(plan.TrailDamaged, l.path, firstDamaged, message)
	}
	if err := l.Err(); errors.Is(err, bufio.ErrTooLong) {
		l.d.Report(plan.TrailDamaged, l.path, number+1, "this line is too long for an event, so the rest is left out")
	} else if err != nil {
		l.d.Report(plan.TrailDamaged, l.path, number+1, "the rest is left out: "+err.Error())
	}
}

// LastRan returns when the guard last ran in the account under a harness, or the zero time.
func LastRan(d *plan.Draft, harness string) time.Time {
	raw, _, _ := d.Read(layout.StateDir + "/" + ranFile(harness))
	line, _, _ := strings.Cut(raw, "\n")
	at, _ := time.Parse(timeLayout, line)
	return at
}
