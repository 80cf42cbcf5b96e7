package cli

import (
	"bufio"
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"

	"github.com/charmbracelet/log"
	"github.com/muesli/termenv"
	"golang.org/x/term"

	"github.com/sitedesk/sitedesk-account/internal/format/jsonedit"
	"github.com/sitedesk/sitedesk-account/internal/format/text"
)

// console is where commands print: results to out, all else to the log. Both
// are buffered until flush, which finish calls too.
type console struct {
	out       *bufio.Writer
	stdout    stream
	stderr    stream
	logger    *log.Logger
	pending   bytes.Buffer // log lines, so that an account's arrive in one write
	screen    sync.Mutex   // between flush and the progress bar
	bar       string       // as it stands on the screen
	running   bool         // the command line was accepted
	wroteJSON bool
}

type stream struct {
	*os.File
	terminal, colour bool
}

func newStream(f *os.File) stream {
	terminal := term.IsTerminal(int(f.Fd())) && os.Getenv("TERM") != "dumb"
	return stream{f, terminal, terminal && os.Getenv("NO_COLOR") == ""}
}

func newConsole(stdout, stderr *os.File) *console {
	ui := &console{stdout: newStream(stdout), stderr: newStream(stderr)}
	ui.out = bufio.NewWriterSize(belowBar{ui, stdout}, 32<<10)
	return ui
}

// printf writes part of the result. Text from an account goes through text.Printable first.
func (ui *console) printf(format string, args ...any) {
	fmt.Fprintf(ui.out, format, args...)
}

// printJSON writes the command's one document.
func (ui *console) printJSON(document any) {
	ui.wroteJSON = true
	ui.printf("%s\n", jsonedit.Marshal(document))
}

// log writes one line of keys and values. A string stays one value: the logger
// quotes it, but would let a backslash or a newline end it.
func (ui *console) log(tag string, keyvals ...any) {
	if ui.logger == nil {
		ui.logger = log.New(&ui.pending)
		ui.logger.SetColorProfile(termenv.Ascii)
		if ui.stderr.colour {
			ui.logger.SetColorProfile(termenv.ANSI)
		}
	}
	for i, v := range keyvals {
		if s, ok := v.(string); ok {
			keyvals[i] = text.Printable(strings.ReplaceAll(s, `\`, `\\`))
		}
	}
	ui.logger.Print(tag, keyvals...)
}

// hint writes a sentence for a person to the log.
func (ui *console) hint(format string, args ...any) {
	ui.log(text.Printable(fmt.Sprintf(format, args...)))
}

// printError writes each line of an error to the log.
func (ui *console) printError(err error) {
	for line := range strings.Lines(err.Error()) {
		if line = strings.TrimSpace(line); line != "" {
			ui.log(ui.stderr.paint(bad, programName+":") + " " + text.Printable(line))
		}
	}
}

// flushLog writes the log lines so far. A log that cannot be written stops nothing.
func (ui *console) flushLog() {
	if ui.pending.Len() > 0 {
		_, _ = belowBar{ui, ui.stderr.File}.Write(ui.pending.Bytes())
		ui.pending.Reset()
	}
}

// flush writes the log, then the result. A write error stays in out for finish.
func (ui *console) flush() {
	ui.flushLog()
	_ = ui.out.Flush()
}
