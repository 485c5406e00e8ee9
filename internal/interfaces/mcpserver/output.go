package mcpserver

import (
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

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

// reply writes a result that is already encoded. The SDK would scan all of it once more, which is a third of a repeated question's time.
func (o *output) reply(response *jsonrpc.Response) error {
	id, err := json.Marshal(response.ID.Raw())
	if err == nil {
		_, err = o.Write(slices.Concat([]byte(`{"jsonrpc":"2.0","id":`), id, []byte(`,"result":`), response.Result, []byte("}\n")))
	}
	return err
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
