package cli

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

// showProgress keeps one line on a terminal up to date while a provider works. stop erases it.
func (o *output) showProgress(ctx context.Context) (_ context.Context, stop func()) {
	if !display.TakesEscapes(o.stderr) {
		return ctx, func() {}
	}
	const interval = 200 * time.Millisecond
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
		if message != "" {
			display.Redraw(o.stderr, fmt.Sprintf("%3.0fs  %s", time.Since(started).Seconds(), message))
		}
		timer.Reset(interval)
	})
	ctx = session.WithProgress(ctx, func(phase, text string) {
		mu.Lock()
		defer mu.Unlock()
		message = phase + ": " + text
	})
	return ctx, func() {
		mu.Lock()
		defer mu.Unlock()
		if timer.Stop(); message != "" && !stopped {
			display.Redraw(o.stderr, "")
		}
		stopped = true
	}
}
