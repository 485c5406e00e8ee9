// Package parallel spreads a loop over the processors.
package parallel

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Each calls step for every index below n. Each worker takes one run of indexes
// and has a State of its own. The error is that of the lowest failing index, so
// it does not depend on timing. A step's panic is raised again in the caller,
// who may be able to recover from it.
func Each[State any](n int, step func(state *State, i int) error) error {
	workers := min(n, runtime.GOMAXPROCS(0))
	errs, panics := make([]error, workers), make([]string, workers)
	var group sync.WaitGroup
	for w := range workers {
		group.Go(func() {
			defer func() {
				if cause := recover(); cause != nil {
					panics[w] = fmt.Sprintf("%v\n\n%s", cause, debug.Stack())
				}
			}()
			var state State
			for i := w * n / workers; i < (w+1)*n/workers && errs[w] == nil; i++ {
				errs[w] = step(&state, i)
			}
		})
	}
	group.Wait()
	if first := cmp.Or(panics...); first != "" {
		panic(first)
	}
	return cmp.Or(errs...)
}

// For is Each for steps that keep no state and cannot fail.
func For(n int, step func(i int)) {
	_ = Each(n, func(_ *struct{}, i int) error {
		step(i)
		return nil
	})
}

// Calls starts step for every index below n, in order, with up to four in progress for each
// processor. It suits steps that mostly wait for an answer. The first error cancels the rest.
func Calls(ctx context.Context, n int, step func(ctx context.Context, i int) error) error {
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(4 * runtime.GOMAXPROCS(0))
	for i := 0; i < n && groupCtx.Err() == nil; i++ {
		group.Go(func() error { return step(groupCtx, i) })
	}
	return cmp.Or(group.Wait(), ctx.Err())
}
