package mcpserver

import (
	"context"
	"io"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// lastReplyGrace is how long, after the end of input, the server waits for each
// next reply before it cancels the calls that remain.
const lastReplyGrace = 2 * time.Second

// transport keeps tool calls in their order of arrival. The SDK runs each in a
// goroutine of its own, so the next message is held back until the last call
// has its place in the session's line, or has been answered.
type transport struct {
	mcp.Connection
	stop    context.Context // ends the input
	streams *mcp.IOTransport
	input   *lineFilter
	output  *output
	replied chan struct{} // signals that a reply was written

	mu       sync.Mutex
	pending  map[jsonrpc.ID]*pendingCall
	entering *pendingCall // the last tool call
}

type pendingCall struct {
	admitted  chan struct{}
	admit     func()
	alone     bool // not in a batch. The replies to a batch go out together, so none can be left out
	cancelled bool
}

func newTransport(stop context.Context, in io.Reader, out io.Writer) *transport {
	output := &output{w: out}
	input := newLineFilter(in, output)
	return &transport{
		stop: stop, input: input, output: output, replied: make(chan struct{}, 1), pending: map[jsonrpc.ID]*pendingCall{},
		streams: &mcp.IOTransport{Reader: io.NopCloser(input), Writer: output, MaxLineLength: -1},
	}
}

func (t *transport) Connect(ctx context.Context) (_ mcp.Connection, err error) {
	t.Connection, err = t.streams.Connect(ctx)
	return t, err
}

// current returns the tool call whose handler is starting. The handler must ask before it admits the next one.
func (t *transport) current() *pendingCall {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.entering
}

func (t *transport) Read(context.Context) (jsonrpc.Message, error) {
	if t.entering != nil {
		select {
		case <-t.entering.admitted:
		case <-t.stop.Done():
		}
	}
	for {
		message, err := t.Connection.Read(t.stop)
		if err != nil {
			t.awaitLastReplies()
			if t.stop.Err() != nil {
				err = io.EOF
			}
			return nil, err
		}
		if request, ok := message.(*jsonrpc.Request); !ok || !request.IsCall() || t.track(request) {
			return message, nil
		}
		t.output.refuse(nil, jsonrpc.CodeInvalidRequest, "The request's id is in use.") // under that id, it would pass for the first call's reply
	}
}

// track notes a call, unless its id is in use.
func (t *transport) track(request *jsonrpc.Request) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.pending[request.ID] != nil {
		return false
	}
	call := &pendingCall{admitted: make(chan struct{})}
	_, batched := t.input.batched.LoadAndDelete(request.ID)
	call.alone = !batched
	call.admit = sync.OnceFunc(func() { close(call.admitted) })
	if t.pending[request.ID] = call; request.Method == "tools/call" {
		t.entering = call
	}
	return true
}

func (t *transport) awaitLastReplies() {
	for {
		t.mu.Lock()
		remaining := len(t.pending)
		t.mu.Unlock()
		if remaining == 0 {
			return
		}
		select {
		case <-t.replied:
		case <-time.After(lastReplyGrace):
			return
		case <-t.stop.Done():
			return
		}
	}
}

// DropResponse is called by the SDK when the client cancels a call, which by the protocol gets no reply.
func (t *transport) DropResponse(id jsonrpc.ID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if call := t.pending[id]; call != nil && call.alone {
		call.cancelled = true
	}
}

func (t *transport) Write(ctx context.Context, message jsonrpc.Message) error {
	if response, ok := message.(*jsonrpc.Response); ok {
		defer func() {
			select {
			case t.replied <- struct{}{}:
			default:
			}
		}()
		switch call := t.settle(response.ID); {
		case call.cancelled:
			return nil
		case call.alone && response.Error == nil:
			return t.output.reply(response)
		}
	}
	return t.Connection.Write(ctx, message)
}

// settle forgets a call, and returns what was known of it.
func (t *transport) settle(id jsonrpc.ID) (known pendingCall) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if call := t.pending[id]; call != nil {
		delete(t.pending, id)
		call.admit()
		known = *call
	}
	return known
}
