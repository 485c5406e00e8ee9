package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/rea-conform/rea/core/canon"
)

// MaxRequestBytes is the length of the longest request line.
const MaxRequestBytes = 64 << 20

// nullIDRevisions of MCP follow JSON-RPC, where an error whose id is unknown has a null one. Later revisions leave it out, and forbid null.
var nullIDRevisions = []string{"2024-11-05", "2025-03-26", "2025-06-18"}

// lineFilter answers a line that is not a JSON-RPC message with an error, and
// hides it from the SDK, which would end the connection and so lose the session.
type lineFilter struct {
	in    *bufio.Reader
	out   *output
	ready []byte

	batched sync.Map // holds the id of each call that came in a batch, until the transport takes it
}

func newLineFilter(in io.Reader, out *output) *lineFilter {
	return &lineFilter{in: bufio.NewReaderSize(in, 64<<10), out: out}
}

func (f *lineFilter) Read(p []byte) (int, error) {
	for len(f.ready) == 0 {
		line, tooLong, err := f.nextLine()
		if len(line) == 0 && !tooLong {
			if err != nil {
				return 0, err
			}
			continue
		}
		switch {
		case tooLong:
			f.out.refuse(nil, jsonrpc.CodeInvalidRequest, fmt.Sprintf("The request is longer than the limit of %d MiB.", MaxRequestBytes>>20))
		case !json.Valid(line):
			f.out.refuse(nil, jsonrpc.CodeParseError, "The line is not one JSON value.")
		case !f.accept(line):
			f.out.refuse(requestID(line), jsonrpc.CodeInvalidRequest, "The line is not a JSON-RPC 2.0 message.")
		default:
			f.ready = append(line, '\n') //nolint:gocritic // line is not used again
		}
	}
	n := copy(p, f.ready)
	f.ready = f.ready[n:]
	return n, nil
}

// nextLine returns a line without the white space around it. It keeps none of a line that is too long.
func (f *lineFilter) nextLine() (line []byte, tooLong bool, err error) {
	for {
		part, err := f.in.ReadSlice('\n')
		if tooLong = tooLong || len(line)+len(part) > MaxRequestBytes; tooLong {
			line = nil
		} else {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return bytes.Trim(line, " \t\r\n\ufeff"), tooLong, err
		}
	}
}

// requestID returns the id of a malformed request, so that its sender stops waiting, or nil if it has no valid one.
func requestID(line []byte) []byte {
	var request struct{ ID, Method json.RawMessage }
	if json.Unmarshal(line, &request) != nil || request.Method == nil {
		return nil
	}
	if id, _ := canon.Parse(request.ID); id.IsString() {
		return id
	}
	if _, err := strconv.ParseInt(string(request.ID), 10, 64); err != nil {
		return nil
	}
	return request.ID
}

// accept reports whether a line is a message, or a batch of them.
func (f *lineFilter) accept(line []byte) bool {
	batch := []json.RawMessage{line}
	if line[0] == '[' {
		if batch = nil; json.Unmarshal(line, &batch) != nil {
			return false
		}
	}
	used := map[jsonrpc.ID]bool{}
	for _, text := range batch {
		message, err := jsonrpc.DecodeMessage(text)
		if err != nil {
			return false
		}
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			if used[request.ID] {
				return false
			}
			if used[request.ID] = true; request.Method == "initialize" {
				params, _ := canon.Parse(request.Params) // the SDK refuses bad ones
				f.out.nullID.Store(slices.Contains(nullIDRevisions, params.Get("protocolVersion").Text()))
			}
		}
	}
	if line[0] == '[' {
		for id := range used {
			f.batched.Store(id, true)
		}
	}
	return len(batch) > 0
}
