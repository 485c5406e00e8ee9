package cli

import (
	"context"
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/render"
)

// showProgress keeps one line on a terminal up to date while a provider works. stop erases it.
func (o *output) showProgress(ctx context.Context) (_ context.Context, stop func()) {
	terminal, ok := o.stderr.(*os.File)
	if !ok || !render.TakesEscapes(terminal) {
		return ctx, func() {}
	}
	const eraseLine, interval = "\r\x1b[K", 200 * time.Millisecond
	var mu sync.Mutex
	var message string
	var stopped bool
	var timer *time.Timer
	started := time.Now()
	mu.Lock()
	defer mu.Unlock()
	timer = time.AfterFunc(interval, func() {
		mu.Lock()
		defer mu.Unlock()
		if stopped {
			return
		}
		if width, _, err := term.GetSize(int(terminal.Fd())); message != "" {
			if err != nil || width < 2 {
				width = 80
			}
			fmt.Fprintf(terminal, "%s%.*s", eraseLine, width-1, fmt.Sprintf("%3.0fs  %s", time.Since(started).Seconds(), message))
		}
		timer.Reset(interval)
	})
	ctx = session.WithProgress(ctx, func(phase, text string) {
		mu.Lock()
		defer mu.Unlock()
		message = render.Escape(phase + ": " + text)
	})
	return ctx, func() {
		mu.Lock()
		defer mu.Unlock()
		if timer.Stop(); message != "" && !stopped {
			fmt.Fprint(terminal, eraseLine)
		}
		stopped = true
	}
}
