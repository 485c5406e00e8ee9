package ghidra

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/rea-conform/rea/core/canon"
)

// The wire carries JSON-RPC 2.0, one message to a line. Each operation is a method, and gets
// exactly one response, even if it was cancelled, in any order. The rest are notifications:
//
//	to the bridge    open (job), cancel (id), stop
//	from the bridge  progress (status), ready (readiness), fatal (an error object), alive (heap_bytes)
//
// The bridge sends progress until it is ready or has failed, and says at least twice a second that it is alive.

// codeRefused is the error code of a refusal. Any other is a failure.
const codeRefused = 1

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
	pending map[jsonrpc.ID]chan *jsonrpc.Response
}

func newWire(in io.ReadCloser, out io.WriteCloser) *wire {
	w := &wire{in: in, out: out, queue: make(chan []byte, 256), ready: make(chan struct{}), done: make(chan struct{}), pending: map[jsonrpc.ID]chan *jsonrpc.Response{}}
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
		if !bytes.HasPrefix(line, []byte("{")) {
			w.noise.add(line)
			continue
		}
		message, err := jsonrpc.DecodeMessage(line)
		switch m := message.(type) {
		case *jsonrpc.Response:
			w.deliver(m)
		case *jsonrpc.Request:
			if err := w.notice(m.Method, m.Params); err != nil {
				return err
			}
		default:
			w.failPending(unreadable(err))
		}
	}
}

func (w *wire) deliver(response *jsonrpc.Response) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if reply, waiting := w.pending[response.ID]; waiting {
		delete(w.pending, response.ID)
		reply <- response
	}
}

// failPending is for a line that may have been the response to any call.
func (w *wire) failPending(err error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, reply := range w.pending {
		reply <- &jsonrpc.Response{Error: err}
	}
	clear(w.pending)
}

// notice takes in a notification. An error ends the wire.
func (w *wire) notice(method string, params []byte) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	switch method {
	case "progress":
		return decode(params, &w.status)
	case "alive":
		var sign struct {
			Heap int64 `json:"heap_bytes"`
		}
		err := decode(params, &sign)
		w.heap.Store(sign.Heap)
		return err
	case "ready":
		if isClosed(w.ready) {
			return errors.New("the bridge was ready twice")
		}
		if err := decode(params, &w.readiness); err != nil {
			return err
		}
		close(w.ready)
	case "fatal":
		var fatal jsonrpc.Error
		if err := decode(params, &fatal); err != nil {
			return err
		}
		return fromWire(&fatal)
	}
	return nil
}

func decode(text []byte, into any) error {
	if err := json.Unmarshal(text, into); err != nil {
		return unreadable(err)
	}
	return nil
}

func unreadable(err error) error {
	return fmt.Errorf("the bridge sent a message that cannot be read: %w", err)
}

// fromWire returns the refusal or the failure that an error object holds.
func fromWire(e *jsonrpc.Error) error {
	r := &refusal{Message: e.Message}
	if err := decode(e.Data, r); err != nil {
		return err
	}
	if e.Code == codeRefused {
		return r
	}
	return (*failure)(r)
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

func (w *wire) send(request *jsonrpc.Request) {
	line, _ := jsonrpc.EncodeMessage(request) // only invalid JSON fails, and a canon.Value is valid
	select {
	case w.queue <- append(line, '\n'):
	case <-w.done:
	}
}

func (w *wire) notify(method string, params canon.Value) {
	w.send(&jsonrpc.Request{Method: method, Params: []byte(params)})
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

// call sends one operation and waits for its reply. When ctx ends it cancels the operation, and returns at once.
func (w *wire) call(ctx context.Context, operation string, parameters canon.Value) (canon.Value, error) {
	reply := make(chan *jsonrpc.Response, 1)
	w.mu.Lock()
	w.lastID++
	id, _ := jsonrpc.MakeID(float64(w.lastID))
	w.pending[id] = reply
	w.mu.Unlock()

	w.send(&jsonrpc.Request{ID: id, Method: operation, Params: []byte(parameters)})
	select {
	case response := <-reply:
		return outcome(response)
	case <-w.done:
		if len(reply) > 0 {
			return outcome(<-reply)
		}
		return nil, w.err
	case <-ctx.Done():
	}
	w.notify("cancel", canon.Value("{}").With("id", canon.MustMarshal(id.Raw())))
	return nil, ctx.Err()
}

func outcome(response *jsonrpc.Response) (canon.Value, error) {
	if e, ok := errors.AsType[*jsonrpc.Error](response.Error); ok {
		return nil, fromWire(e)
	}
	if response.Error != nil {
		return nil, response.Error
	}
	value, err := canon.Parse(response.Result)
	if err != nil {
		return nil, unreadable(err)
	}
	return value, nil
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
