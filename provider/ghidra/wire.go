package ghidra

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/rea-conform/rea/core/canon"
)

// The wire carries lines of the form "KIND ID JSON".
//
//	to the bridge    open 0 job | OPERATION id parameters | cancel id null | stop 0 null
//	from the bridge  progress 0 status | ready 0 readiness | alive 0 null | fatal 0 refusal
//	                 result id value | refusal id refusal | failure id refusal
//
// The bridge sends progress until it is ready or has failed. From then on it says twice a second
// that it is alive, and each operation gets exactly one reply, even if it was cancelled, in any order.

// status is what an import is doing.
type status struct {
	Phase string `json:"phase"`
	Text  string `json:"text"`
}

// readiness describes an open program.
type readiness struct {
	Analyzed bool `json:"analyzed"` // by this process, and not restored
	Gaps     gaps `json:"gaps"`
}

// failure is a fault of the bridge, as opposed to a refusal of the question.
type failure refusal

func (f *failure) Error() string { return f.Message }

// errHungUp ends a wire whose other side went away without a word.
var errHungUp = errors.New("the bridge hung up")

type message struct {
	kind string
	body []byte
}

// wire is one connection to a bridge. It is safe for concurrent use.
type wire struct {
	in    io.ReadCloser
	out   io.WriteCloser
	queue chan []byte // so that no caller is stuck writing to a process that does not read

	ready     chan struct{} // closed once readiness is set
	readiness readiness
	done      chan struct{} // closed once err is set
	err       error
	noise     tail // lines that were not messages: a JVM that cannot start says why on standard output

	silence atomic.Int32 // the ticks for which a reply has been due, and nothing has come
	heap    atomic.Int64 // the size of Java's heap, as the bridge last gave it

	mu      sync.Mutex
	status  status
	lastID  int
	pending map[int]chan message
}

func newWire(in io.ReadCloser, out io.WriteCloser) *wire {
	w := &wire{in: in, out: out, queue: make(chan []byte, 256), ready: make(chan struct{}), done: make(chan struct{}), pending: map[int]chan message{}}
	go func() {
		w.err = w.read()
		close(w.done)
	}()
	go w.write()
	return w
}

func (w *wire) read() error {
	lines := bufio.NewReaderSize(w.in, 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return errHungUp
		}
		w.silence.Store(0)
		kind, rest, _ := bytes.Cut(line, []byte(" "))
		number, body, _ := bytes.Cut(rest, []byte(" "))
		id, err := strconv.Atoi(string(number))
		if err != nil {
			w.noise.add(line)
			continue
		}
		if err := w.receive(id, message{string(kind), body}); err != nil {
			return err
		}
	}
}

func (w *wire) receive(id int, m message) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch m.kind {
	case "progress":
		return m.decode(&w.status)
	case "ready":
		if isClosed(w.ready) {
			return errors.New("the bridge was ready twice")
		}
		if err := m.decode(&w.readiness); err != nil {
			return err
		}
		close(w.ready)
	case "fatal":
		return m.asError(new(failure))
	default:
		if reply, waiting := w.pending[id]; waiting {
			delete(w.pending, id)
			reply <- m
		}
	}
	return nil
}

func (m message) value() (canon.Value, error) {
	v, err := canon.Parse(m.body)
	if err != nil {
		return nil, fmt.Errorf("the bridge sent a %s that cannot be read: %w", m.kind, err)
	}
	return v, nil
}

func (m message) decode(into any) error {
	v, err := m.value()
	if err != nil {
		return err
	}
	return v.Decode(into)
}

func (m message) asError(into error) error {
	if err := m.decode(into); err != nil {
		return err
	}
	return into
}

func (w *wire) write() {
	for {
		select {
		case line := <-w.queue:
			_, _ = w.out.Write(line) // the reader finds out that the other side has gone
		case <-w.done:
			return
		}
	}
}

func (w *wire) send(kind string, id int, body canon.Value) {
	select {
	case w.queue <- fmt.Appendf(nil, "%s %d %s\n", kind, id, body.OrNull()):
	case <-w.done:
	}
}

func (w *wire) currentStatus() status {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.status
}

// waiting reports whether anybody needs the bridge to speak.
func (w *wire) waiting() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return len(w.pending) > 0 || !isClosed(w.ready)
}

// call sends one operation and waits for its reply. When ctx ends it cancels the operation, and
// returns at once unless settle is set: nothing may be asked while an edit can still take effect.
func (w *wire) call(ctx context.Context, operation string, parameters canon.Value, settle bool) (canon.Value, error) {
	reply := make(chan message, 1)
	w.mu.Lock()
	w.lastID++
	id := w.lastID
	w.pending[id] = reply
	w.mu.Unlock()

	w.send(operation, id, parameters)
	select {
	case m := <-reply:
		return m.outcome()
	case <-w.done:
		if len(reply) > 0 {
			return (<-reply).outcome()
		}
		return nil, w.err
	case <-ctx.Done():
	}
	w.send("cancel", id, nil)
	if settle {
		select {
		case <-reply:
		case <-w.done:
		}
	}
	return nil, ctx.Err()
}

func (m message) outcome() (canon.Value, error) {
	switch m.kind {
	case "result":
		return m.value()
	case "refusal":
		return nil, m.asError(new(refusal))
	}
	return nil, m.asError(new(failure))
}

func (w *wire) close() {
	w.out.Close()
	w.in.Close()
}

func isClosed(c <-chan struct{}) bool {
	select {
	case <-c:
		return true
	default:
		return false
	}
}
