// Package view prints the results of operations as text, JSON, log lines,
// progress and metrics. It touches no account.
package view

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/log"

	"github.com/muesli/termenv"
	"golang.org/x/term"

	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// Program is the command's name.
const Program = "sitedesk-account"

// Stream is somewhere to print. A test needs to set only the Writer.
type Stream struct {
	io.Writer
	Terminal, Colour bool
}

// NewStream asks a file whether it is a terminal.
func NewStream(f *os.File) Stream {
	terminal := term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
	return Stream{f, terminal, terminal && os.Getenv("NO_COLOR") == ""}
}

// Columns is the terminal's width, or 80 if that is not known.
func (s Stream) Columns() int {
	if f, ok := s.Writer.(*os.File); ok {
		if columns, _, _ := term.GetSize(int(f.Fd())); columns > 0 {
			return columns
		}
	}
	return 80
}

// Console is a command's streams: results go to Out, all else to the log on
// Err. Both are buffered until Flush.
type Console struct {
	In       io.Reader
	Out, Err Stream
	JSON     bool // results are shown as one JSON document

	out       *bufio.Writer
	logger    *log.Logger
	pending   bytes.Buffer // log lines, so that an account's arrive in one write
	screen    sync.Mutex   // between a flush and the progress bar
	bar       string       // as it stands on the screen
	stopBar   func()
	wroteJSON bool
}

// NewConsole returns a console on these streams.
func NewConsole(in io.Reader, out, err Stream) *Console {
	ui := &Console{In: in, Out: out, Err: err}
	ui.out = bufio.NewWriterSize(belowBar{ui, out}, 32<<10)
	return ui
}

// Write writes part of the result as it is.
func (ui *Console) Write(p []byte) (int, error) { return ui.out.Write(p) }

// Printf writes part of the result. Text from an account goes through text.Printable first.
func (ui *Console) Printf(format string, args ...any) {
	fmt.Fprintf(ui.out, format, args...)
}

// Log writes one line of keys and values. A string stays one value: the logger
// quotes it, but would let a backslash or a newline end it.
func (ui *Console) Log(tag string, keyvals ...any) {
	if ui.logger == nil {
		ui.logger = log.New(&ui.pending)
		ui.logger.SetColorProfile(termenv.Ascii)
		if ui.Err.Colour {
			ui.logger.SetColorProfile(termenv.ANSI)
		} else {
			ui.logger.SetStyles(new(log.Styles)) // applying a style is slow, even where it shows nothing
		}
	}
	for i, v := range keyvals {
		if s, ok := v.(string); ok {
			keyvals[i] = text.Printable(strings.ReplaceAll(s, `\`, `\\`))
		}
	}
	ui.logger.Print(tag, keyvals...)
}

// Hint writes a sentence for a person to the log.
func (ui *Console) Hint(format string, args ...any) {
	ui.Log(text.Printable(fmt.Sprintf(format, args...)))
}

// Warn writes each warning to the log.
func (ui *Console) Warn(warnings ...error) {
	for _, w := range warnings {
		ui.Hint("warning: %v", w)
	}
}

// PrintError writes each line of an error to the log.
func (ui *Console) PrintError(err error) {
	for line := range strings.Lines(err.Error()) {
		line = strings.TrimSpace(line)
		if line != "" {
			ui.Log(ui.Err.Paint(Bad, Program+":") + " " + text.Printable(line))
		}
	}
}

// FlushLog writes the log lines so far. A log that cannot be written stops nothing.
func (ui *Console) FlushLog() {
	if ui.pending.Len() > 0 {
		_, _ = belowBar{ui, ui.Err}.Write(ui.pending.Bytes())
		ui.pending.Reset()
	}
}

// FlushResult writes the result so far. Its first error is returned by every later call too.
func (ui *Console) FlushResult() error { return ui.out.Flush() }

// Flush writes the log, then the result.
func (ui *Console) Flush() {
	ui.FlushLog()
	_ = ui.FlushResult() // reported when the command ends
}
