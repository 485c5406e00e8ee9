package session

import (
	"context"
	"errors"
	"io"
	"sync"
)

// queue makes calls take effect in the order they arrived, while reads overlap.
//
// A call first decides: it consults or invalidates the cache, after the call
// before it has done so. Only then does it run, which may take long. So a slow
// call never delays a cache hit, and no hit can overtake an earlier mutation.
type queue struct {
	mu      sync.Mutex
	decided chan struct{} // the last call has decided
	writer  chan struct{} // the last writer, and all before it, have finished
	readers *sync.WaitGroup
}

// turn is one call's place in a queue.
type turn struct {
	mayDecide, mayRun chan struct{}
	finished          chan struct{} // of a writer: it, and all before it, have finished
	decide, finish    func()
}

// join takes the next place. A writer runs alone; readers run beside each other.
func (q *queue) join(writer bool) *turn {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.readers == nil {
		q.decided, q.writer, q.readers = make(chan struct{}), make(chan struct{}), new(sync.WaitGroup)
		close(q.decided)
		close(q.writer)
	}
	t := &turn{mayDecide: q.decided, mayRun: q.writer}
	q.decided = make(chan struct{})
	t.decide = sync.OnceFunc(closeAfter(t.mayDecide, q.decided))
	if !writer {
		q.readers.Add(1)
		t.finish = q.readers.Done
		return t
	}
	earlierWriter, earlierReaders, drained := q.writer, q.readers, make(chan struct{})
	go func() {
		<-earlierWriter
		earlierReaders.Wait()
		close(drained)
	}()
	q.writer, q.readers = make(chan struct{}), new(sync.WaitGroup)
	t.mayRun, t.finished, t.finish = drained, q.writer, closeAfter(drained, q.writer)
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

// awaitEvenIfLeft is await for a step that may be a save, or decide what a later save holds. A context
// that ends with the cause io.EOF means that the caller has left, and not that it has changed its mind.
func awaitEvenIfLeft(ctx context.Context, ready chan struct{}) error {
	if err := await(ctx, ready); err != nil && !errors.Is(context.Cause(ctx), io.EOF) {
		return err
	}
	<-ready
	return nil
}

type queuedKey struct{}

// WithQueued returns a context under which a session calls queued as soon as a
// call has its place in the order of arrival. A server that holds back the next
// request until then keeps that order without waiting for replies.
func WithQueued(ctx context.Context, queued func()) context.Context {
	return context.WithValue(ctx, queuedKey{}, queued)
}

// arrive takes the next place in the session's order of arrival.
func (s *Session) arrive(ctx context.Context, writer bool) *turn {
	arrival := s.arrivals.join(writer)
	if queued, ok := ctx.Value(queuedKey{}).(func()); ok {
		queued()
	}
	return arrival
}
