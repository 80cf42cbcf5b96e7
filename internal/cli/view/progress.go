package view

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

const (
	barDelay  = time.Second // shorter work shows no bar
	barPeriod = 100 * time.Millisecond
	clearLine = "\r\x1b[K"
)

// belowBar takes the progress bar off the screen while it writes.
type belowBar struct {
	ui *Console
	to io.Writer
}

func (w belowBar) Write(p []byte) (int, error) {
	w.ui.screen.Lock()
	defer w.ui.screen.Unlock()
	shown := w.ui.bar
	w.ui.showBar("")
	n, err := w.to.Write(p)
	if bytes.HasSuffix(p, []byte("\n")) {
		w.ui.showBar(shown)
	}
	return n, err
}

// LogWriter passes another program's output to the log.
func (ui *Console) LogWriter() io.Writer { return belowBar{ui, ui.Err} }

func (ui *Console) showBar(bar string) {
	if bar != ui.bar {
		ui.bar = bar
		_, _ = io.WriteString(ui.Err, clearLine+bar)
	}
}

// Progress shows a bar on a terminal until the report is closed. Elsewhere it returns nil.
func (ui *Console) Progress(label string) func(done, total int) {
	if !ui.Err.Terminal {
		return nil
	}
	var done, total atomic.Int64
	var drawing sync.WaitGroup
	start, stopped := time.Now(), make(chan struct{})
	drawing.Go(func() {
		for pause := barDelay; ; pause = barPeriod {
			select {
			case <-stopped:
				return
			case <-time.After(pause):
			}
			ui.screen.Lock()
			if total.Load() > 0 {
				ui.showBar(bar(label, int(done.Load()), int(total.Load()), time.Since(start), ui.Err.Columns()))
			}
			ui.screen.Unlock()
		}
	})
	ui.stopBar = func() {
		close(stopped)
		drawing.Wait()
		ui.showBar("")
	}
	return func(d, t int) {
		done.Store(int64(d))
		total.Store(int64(t))
	}
}

// StopProgress takes the bar away, if there is one.
func (ui *Console) StopProgress() {
	if stop := ui.stopBar; stop != nil {
		ui.stopBar = nil
		stop()
	}
}

// bar stays narrower than the terminal: a line that wraps cannot be cleared.
func bar(label string, done, total int, elapsed time.Duration, columns int) string {
	const widest, narrowest = 30, 5
	figures := fmt.Sprintf("%d/%d  %v", done, total, elapsed.Round(time.Second))
	width := min(widest, columns-len(label)-len(figures)-5)
	if width < narrowest {
		return figures[:min(len(figures), columns-1)]
	}
	full := width * done / total
	return label + " [" + strings.Repeat("#", full) + strings.Repeat(".", width-full) + "] " + figures
}
