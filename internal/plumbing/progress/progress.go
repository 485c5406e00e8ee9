// Package progress carries word of long work to whoever waits for it.
package progress

import (
	"context"
	"fmt"
	"sync"
)

type key struct{}

// With returns a context under which work is reported to report.
func With(ctx context.Context, report func(phase, text string)) context.Context {
	return context.WithValue(ctx, key{}, report)
}

// Report says what is being done.
func Report(ctx context.Context, phase, text string) {
	if report, ok := ctx.Value(key{}).(func(phase, text string)); ok {
		report(phase, text)
	}
}

// Count returns a function to call as each of some functions is done, which reports how many are.
func Count(ctx context.Context, phase string, functions int) (done func()) {
	var mu sync.Mutex
	count := 0
	return func() {
		mu.Lock()
		defer mu.Unlock()
		count++
		Report(ctx, phase, fmt.Sprintf("%d of %d functions", count, functions))
	}
}
