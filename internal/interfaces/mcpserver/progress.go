package mcpserver

import (
	"context"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rea-conform/rea/core/session"
)

const (
	heartbeat   = 10 * time.Second // keeps a client that resets its timeout on progress waiting
	minInterval = time.Second      // between notifications within one phase
)

// reportProgress sends a call's progress, if the client gave a token. Nothing is sent after stop.
func reportProgress(ctx context.Context, request *mcp.CallToolRequest) (_ context.Context, stop func()) {
	token := request.Params.GetProgressToken()
	if token == nil {
		return ctx, func() {}
	}
	p := &progress{phase: "waiting", text: "the provider is working", send: func(count int, message string) {
		// Progress is advisory; a broken connection shows when the reply is written.
		_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(count), Message: message})
	}}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(heartbeat, p.beat)
	return session.WithProgress(ctx, p.report), p.stop
}

type progress struct {
	mu          sync.Mutex
	send        func(count int, message string) // nil once stopped
	timer       *time.Timer
	phase, text string
	count       int
	sent        time.Time
}

func (p *progress) report(phase, text string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	due := phase != p.phase || time.Since(p.sent) >= minInterval
	if p.phase, p.text = phase, text; due {
		p.notify()
	}
}

func (p *progress) beat() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.notify()
}

func (p *progress) notify() {
	if p.send != nil {
		p.count++
		p.send(p.count, p.phase+": "+p.text)
		p.sent = time.Now()
		p.timer.Reset(heartbeat)
	}
}

func (p *progress) stop() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.send = nil
	p.timer.Stop()
}
