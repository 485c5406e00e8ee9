package session

import "context"

type (
	progressKey struct{}
	queuedKey   struct{}
)

// WithProgress returns a context under which providers report long work to report.
func WithProgress(ctx context.Context, report func(phase, text string)) context.Context {
	return context.WithValue(ctx, progressKey{}, report)
}

// Progress tells whoever waits for a call what its provider is doing, such as
// ("analysis", "Decompiler Switch Analysis"). The text may come from the binary.
func Progress(ctx context.Context, phase, text string) {
	if report, ok := ctx.Value(progressKey{}).(func(phase, text string)); ok {
		report(phase, text)
	}
}

// WithQueued returns a context under which a session calls queued as soon as a
// call has its place in line. A server that holds back the next request until
// then keeps the order of arrival without waiting for replies.
func WithQueued(ctx context.Context, queued func()) context.Context {
	return context.WithValue(ctx, queuedKey{}, queued)
}

func reportQueued(ctx context.Context) {
	if queued, ok := ctx.Value(queuedKey{}).(func()); ok {
		queued()
	}
}
