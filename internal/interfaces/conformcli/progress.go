package conformcli

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/rea-conform/rea/internal/plumbing/display"
)

// progress shows what is being done to each binary: in one changing line on a
// terminal, and elsewhere in a line now and then, which keeps a CI job alive.
type progress struct {
	out      io.Writer
	terminal bool

	mu      sync.Mutex
	doing   map[string]string // by binary; nil once stopped
	timer   *time.Timer
	started time.Time
}

func showProgress(out io.Writer) *progress {
	p := &progress{out: out, terminal: display.TakesEscapes(out), doing: map[string]string{}, started: time.Now()}
	interval := 10 * time.Second
	if p.terminal {
		interval = 200 * time.Millisecond
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(interval, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.doing != nil {
			p.draw()
			p.timer.Reset(interval)
		}
	})
	return p
}

// update is a baseline.Progress.
func (p *progress) update(binary, text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if text == "" {
		delete(p.doing, binary)
		return
	}
	_, begun := p.doing[binary]
	p.doing[binary] = text
	if !begun && !p.terminal {
		p.draw()
	}
}

func (p *progress) draw() {
	if len(p.doing) == 0 {
		return
	}
	var parts []string
	for _, binary := range slices.Sorted(maps.Keys(p.doing)) {
		parts = append(parts, binary+": "+p.doing[binary])
	}
	line := fmt.Sprintf("%4.0fs  %s", time.Since(p.started).Seconds(), strings.Join(parts, "; "))
	if p.terminal {
		display.Redraw(p.out, line)
	} else {
		fmt.Fprintln(p.out, display.Escape(line))
	}
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer.Stop()
	p.doing = nil
	if p.terminal {
		display.Redraw(p.out, "")
	}
}
