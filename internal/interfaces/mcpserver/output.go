package mcpserver

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/rea-conform/rea/core/canon"
)

// output writes whole lines, with large values spliced in. The SDK scans a
// result four times on its way out, which for a cached dossier costs several
// times all the rest; so it gets short placeholders, and never the values.
type output struct {
	w      io.Writer
	marker string // starts every placeholder, and cannot be guessed

	nullID atomic.Bool // the client's revision is one of nullIDRevisions

	writing sync.Mutex
	mu      sync.Mutex
	issued  int
	values  map[string][]byte
}

func newOutput(w io.Writer) *output {
	return &output{w: w, marker: rand.Text(), values: map[string][]byte{}}
}

// placeholder returns a text that, as a JSON string, will be written as the given JSON instead.
func (o *output) placeholder(value []byte) string {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.issued++
	name := o.marker + strconv.Itoa(o.issued)
	o.values[name] = value
	return name
}

// take returns a placeholder's value, and forgets it.
func (o *output) take(placeholder string) []byte {
	o.mu.Lock()
	defer o.mu.Unlock()
	value := o.values[placeholder]
	delete(o.values, placeholder)
	return value
}

func (o *output) Write(line []byte) (int, error) {
	var parts [][]byte
	for rest, found := line, true; found; {
		var before, serial []byte
		before, rest, found = bytes.Cut(rest, []byte(`"`+o.marker))
		if parts = append(parts, before); found {
			serial, rest, _ = bytes.Cut(rest, []byte(`"`))
			parts = append(parts, o.take(o.marker+string(serial)))
		}
	}
	o.writing.Lock()
	defer o.writing.Unlock()
	if _, err := o.w.Write(bytes.Join(parts, nil)); err != nil {
		return 0, err
	}
	return len(line), nil
}

// refuse answers a message that the SDK will not see. The id is JSON, or nil if there is none to use.
func (o *output) refuse(id []byte, code int, message string) {
	member := ""
	if id != nil {
		member = `"id":` + string(id) + ","
	} else if o.nullID.Load() {
		member = `"id":null,`
	}
	fmt.Fprintf(o, `{"jsonrpc":"2.0",%s"error":{"code":%d,"message":%s}}`+"\n", member, code, canon.Quote(message))
}

func (o *output) Close() error { return nil }
