package cli

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/term"
)

const (
	barDelay  = time.Second // shorter work shows no bar
	barPeriod = 100 * time.Millisecond
	clearLine = "\r\x1b[K"
)

// belowBar takes the progress bar off the screen while it writes.
type belowBar struct {
	ui *console
	to *os.File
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

func (ui *console) showBar(bar string) {
	if bar != ui.bar {
		ui.bar = bar
		_, _ = ui.stderr.WriteString(clearLine + bar)
	}
}

// progress shows a bar on a terminal until stop is called. Elsewhere update is nil.
func (ui *console) progress(label string) (update func(done, total int), stop func()) {
	if !ui.stderr.terminal {
		return nil, func() {}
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
			columns, _, _ := term.GetSize(int(ui.stderr.Fd()))
			ui.screen.Lock()
			if total.Load() > 0 {
				ui.showBar(bar(label, int(done.Load()), int(total.Load()), time.Since(start), columns))
			}
			ui.screen.Unlock()
		}
	})
	update = func(d, t int) {
		done.Store(int64(d))
		total.Store(int64(t))
	}
	return update, sync.OnceFunc(func() {
		close(stopped)
		drawing.Wait()
		ui.showBar("")
	})
}

// bar stays narrower than the terminal: a line that wraps cannot be cleared.
func bar(label string, done, total int, elapsed time.Duration, columns int) string {
	const widest, narrowest = 30, 5
	if columns <= 0 {
		columns = 80
	}
	figures := fmt.Sprintf("%d/%d  %v", done, total, elapsed.Round(time.Second))
	width := min(widest, columns-len(label)-len(figures)-5)
	if width < narrowest {
		return figures[:min(len(figures), columns-1)]
	}
	full := width * done / total
	return label + " [" + strings.Repeat("#", full) + strings.Repeat(".", width-full) + "] " + figures
}
