package mcpserver

import (
	"fmt"
	"io"
	"sync"
	"sync/atomic"

	"github.com/rea-conform/rea/core/canon"
)

// output keeps the SDK's lines and the server's own refusals from mixing.
type output struct {
	mu sync.Mutex
	w  io.Writer

	nullID atomic.Bool // the client's revision is one of nullIDRevisions
}

func (o *output) Write(line []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.w.Write(line)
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
