package session

import (
	"context"
	"errors"
	"io"
	"sync"
)

// line makes calls take effect in the order they arrived, while reads overlap.
//
// A call first decides: it consults or invalidates the cache, after the call
// before it has done so. Only then does it run, which may take long. So a slow
// call never delays a cache hit, and no hit can overtake an earlier mutation.
type line struct {
	mu      sync.Mutex
	decided chan struct{} // the last call has decided
	writer  chan struct{} // the last writer, and all before it, have finished
	readers *sync.WaitGroup
}

// turn is one call's place in line.
type turn struct {
	mayDecide, mayRun chan struct{}
	decide, finish    func()
}

// join takes the next place. A writer runs alone; readers run beside each other.
func (l *line) join(ctx context.Context, writer bool) *turn {
	defer reportQueued(ctx)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.readers == nil {
		l.decided, l.writer, l.readers = make(chan struct{}), make(chan struct{}), new(sync.WaitGroup)
		close(l.decided)
		close(l.writer)
	}
	t := &turn{mayDecide: l.decided, mayRun: l.writer}
	l.decided = make(chan struct{})
	t.decide = sync.OnceFunc(closeAfter(t.mayDecide, l.decided))
	if !writer {
		l.readers.Add(1)
		t.finish = l.readers.Done
		return t
	}
	earlierWriter, earlierReaders, drained := l.writer, l.readers, make(chan struct{})
	go func() {
		<-earlierWriter
		earlierReaders.Wait()
		close(drained)
	}()
	l.writer, l.readers = make(chan struct{}), new(sync.WaitGroup)
	t.mayRun, t.finish = drained, closeAfter(drained, l.writer)
	return t
}

// closeAfter returns a function that closes next, but never ahead of previous:
// a call that gives up must not let later calls overtake earlier ones.
func closeAfter(previous, next chan struct{}) func() {
	return func() {
		select {
		case <-previous:
			close(next)
		default:
			go func() {
				<-previous
				close(next)
			}()
		}
	}
}

// leave gives up the place, at whatever stage.
func (t *turn) leave() {
	t.decide()
	t.finish()
}

func await(ctx context.Context, ready chan struct{}) error {
	select {
	case <-ready:
	case <-ctx.Done():
	}
	return ctx.Err()
}

// alone runs act after every earlier call has finished, and before any later one decides.
//
// A context that ends with the cause io.EOF means that the caller has left, and not that it has changed
// its mind. Then act still runs, since it may be a save, or decide what a later save holds.
func (l *line) alone(ctx context.Context, act func() error) error {
	t := l.join(ctx, true)
	defer t.leave()
	if err := await(ctx, t.mayRun); err != nil && !errors.Is(context.Cause(ctx), io.EOF) {
		return err
	}
	<-t.mayRun
	return act()
}

// promptly runs act after every earlier call has decided, without waiting for providers.
func (l *line) promptly(ctx context.Context, act func() error) error {
	t := l.join(ctx, false)
	defer t.leave()
	if err := await(ctx, t.mayDecide); err != nil {
		return err
	}
	return act()
}
