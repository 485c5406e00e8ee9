package mcpserver

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin"
	"github.com/rea-conform/rea/provider/replay"
)

// client speaks to a server line by line.
type client struct {
	testing.TB
	requests *io.PipeWriter
	replies  *bufio.Reader
	served   <-chan error
	id       int
}

// start starts a server with one provider.
func start(t testing.TB, provider session.Provider) *client {
	return startWith(t, provider, Options{MaxResponseBytes: MinResponseBytes})
}

func startWith(t testing.TB, provider session.Provider, options Options) *client {
	in, requests := io.Pipe()
	replies, out := io.Pipe()
	served := make(chan error, 1)
	go func() {
		defer close(served)
		options.Log = slog.New(slog.DiscardHandler)
		options.Session = session.Config{Providers: []session.Registration{{ID: "only", Provider: provider}}, Default: "only"}
		served <- Serve(t.Context(), in, out, options)
	}()
	t.Cleanup(func() {
		replies.Close()
		if err := <-served; err != nil {
			t.Error(err)
		}
	})
	return &client{TB: t, served: served, requests: requests, replies: bufio.NewReaderSize(replies, 1<<20)}
}

// greet opens the connection as a client of the given revision of MCP does.
func (c *client) greet(revision string) {
	const handshake = `"initialize","params":{"protocolVersion":%q,"capabilities":{},"clientInfo":{"name":"test","version":"1"}}`
	const discovery = `"server/discover","params":{"_meta":{"io.modelcontextprotocol/protocolVersion":%q,"io.modelcontextprotocol/clientCapabilities":{}}}`
	opening := handshake
	if revision >= "2026-07-28" {
		opening = discovery
	}
	c.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":0,"method":`+opening+`}`, revision))
	if reply := c.reply(); reply.Get("result") == nil {
		c.Fatal(reply)
	}
}

// connect starts a server, and opens a fixture with a provider.
func connect(t testing.TB, provider session.Provider) *client {
	c := start(t, provider)
	c.greet("2025-06-18")
	c.call("open_binary", fmt.Sprintf(`{"path":%s}`, canon.Quote(testenv.Fixture(t, "ledger-arm64-O1"))))
	if reply := c.reply(); reply.Get("result", "structuredContent") == nil {
		t.Fatal(reply)
	}
	return c
}

func (c *client) send(line string) {
	if _, err := io.WriteString(c.requests, line+"\n"); err != nil {
		c.Error(err)
	}
}

func (c *client) call(tool, arguments string) {
	c.id++
	c.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, c.id, tool, arguments))
}

func (c *client) line() []byte {
	line, err := c.replies.ReadBytes('\n')
	if err != nil {
		c.Fatal(err)
	}
	return line
}

func (c *client) reply() canon.Value {
	reply, err := canon.Parse(c.line())
	if err != nil {
		c.Fatal(err)
	}
	return reply
}

func TestBadLinesAreAnsweredAndTheSessionSurvives(t *testing.T) {
	c := connect(t, replay.New(replay.Options{}))
	const call = `{"jsonrpc":"2.0","id":"x","method":"tools/call"`
	for line, want := range map[string]string{
		`{"jsonrpc":`:                   `-32700`,
		strings.Repeat("[", 1<<20):      `-32700`,
		`{"id":1}`:                      `-32600`,
		`[` + call + `},` + call + `}]`: `-32600`,
		`{"jsonrpc":"2.0","method":"tools/call","params":{"name":"close_binary"}}` + "\n" + call + `,"params":{"name":"list_names"}}`: `_grade`,
		`[]`:                                   `-32600`,
		strings.Repeat(" ", MaxRequestBytes+1): `limit of 64 MiB`,
		call + `}`:                             `"error"`,
		call + `,"params":{"name":"nothing"}}`: `-32602`,
		call + `,"params":{"name":"xrefs","arguments":{"address":"a","address":"b"}}}`: `duplicate`,
		call + `,"params":{"name":"xrefs","arguments":[1]}}`:                           `must be a JSON object`,
		"\r\n\ufeff" + call + `,"params":{"name":"list_segments"}}` + "\r":             `__text`,
	} {
		c.send(line)
		if reply := c.reply(); !strings.Contains(reply.String(), want) {
			t.Errorf("%.80q: %.300s, want %s", line, reply, want)
		}
	}
}

func TestRefusalHasTheIDThatTheRevisionAsksFor(t *testing.T) {
	for revision, unknown := range map[string]string{"": "", "2024-11-05": "null", "2025-03-26": "null", "2025-06-18": "null", "2025-11-25": "", "2026-07-28": ""} {
		c := start(t, builtin.New())
		if revision != "" {
			c.greet(revision)
		}
		for line, want := range map[string]string{
			`{"jsonrpc":`: unknown,
			`[]`:          unknown,
			`{"id":7}`:    unknown, // not a request, so its id is not one that the client waits on
			`{"jsonrpc":"2.0","id":{},"method":"ping"}`: unknown,
			`{"id":1.5,"method":"ping"}`:                unknown,
			`{"id":7,"method":"ping"}`:                  `7`,
			`{"id":9007199254740993,"method":"ping"}`:   `9007199254740993`,
			`{"jsonrpc":"2.0","id":"x","method":1}`:     `"x"`,
		} {
			c.send(line)
			var reply struct{ ID, Error json.RawMessage }
			if text := c.line(); json.Unmarshal(text, &reply) != nil || reply.Error == nil || string(reply.ID) != want {
				t.Errorf("under %q, %s gets %s; want the id %q", revision, line, text, want)
			}
		}
	}
}

func TestSchemaRequiresWhatTheToolRequires(t *testing.T) {
	c := start(t, builtin.New())
	c.greet("2025-06-18")
	c.send(`{"jsonrpc":"2.0","id":"list","method":"tools/list"}`)
	list := c.reply()
	tools := list.Get("result", "tools").Elements()
	t.Logf("%d tools in %d bytes", len(tools), len(list))
	if len(tools) == 0 {
		t.Fatal(list)
	}
	for _, tool := range tools {
		c.call("open_binary", fmt.Sprintf(`{"path":%s}`, canon.Quote(testenv.Fixture(t, "ledger-arm64-O1"))))
		c.reply()
		c.call(tool.Get("name").Text(), `{}`)
		text := c.reply().Get("result", "content").Elements()[0].Get("text").Text()
		var missed canon.Array[canon.Value]
		for _, issue := range canon.Value(text).Get("error", "details", "issues").Elements() {
			missed = append(missed, issue.Get("path").Elements()...)
		}
		if required := tool.Get("inputSchema", "required"); !slices.EqualFunc(required.Elements(), missed, canon.Value.Equal) {
			t.Errorf("%s declares %s as required, but misses %s", tool.Get("name"), required, missed)
		}
	}
}

func TestRecordInsideAStringIsCompared(t *testing.T) {
	c := connect(t, builtin.New())
	c.call("analyze_function", `{"procedure":"_grade"}`)
	record := c.reply().Get("result", "structuredContent")
	var ids []string
	for _, side := range []canon.Value{record, canon.Quote(record.String())} {
		c.call("compare_functions", fmt.Sprintf(`{"left":%s,"right":%[1]s}`, side))
		ids = append(ids, c.reply().Get("result", "structuredContent", "evidence_id").Text())
	}
	if ids[0] == "" || ids[0] != ids[1] {
		t.Errorf("the comparisons have the ids %q", ids)
	}
}

func TestRequestsBeforeTheEndOfInputAreAnswered(t *testing.T) {
	c := connect(t, replay.New(replay.Options{}))
	go func() {
		c.call("list_strings", `{}`)
		c.call("close_binary", `{}`)
		c.requests.Close()
	}()
	for range 2 {
		if reply := c.reply(); reply.Get("result", "structuredContent") == nil {
			t.Error(reply)
		}
	}
}

// BenchmarkRepeatedQuestion times the server from a request's first byte to its reply's last.
func BenchmarkRepeatedQuestion(b *testing.B) {
	for _, view := range []string{"full", "brief"} {
		b.Run(view, func(b *testing.B) {
			c := connect(b, replay.New(replay.Options{}))
			arguments := `{"procedure":"_percent_change","view":"` + view + `"}`
			c.call("analyze_function", arguments)
			c.line()
			for b.Loop() {
				c.call("analyze_function", arguments)
				b.SetBytes(int64(len(c.line())))
			}
		})
	}
}

// BenchmarkLongSession reports the memory that a server still holds after 100,000 calls.
func BenchmarkLongSession(b *testing.B) {
	const calls = 100_000
	held := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc+stats.StackInuse) / 1e6
	}
	for name, distinct := range map[string]int{"100 questions": 100, "all different": calls} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				c, before := connect(b, builtin.New()), held()
				for i := range calls {
					c.call("read_bytes", fmt.Sprintf(`{"address":"%#x","length":%d}`, 0x100000000+i%distinct/16, 1+i%distinct%16))
					c.line()
				}
				b.ReportMetric(held()-before, "MB-held")
			}
		})
	}
}

func TestBusyServerAnswersPingsAndStopsAtTheEndOfInput(t *testing.T) {
	c := connect(t, replay.New(replay.Options{Faults: "search_strings=delay:1h"}))
	c.call("search_strings", `{"pattern":"total"}`)
	c.send(`{"jsonrpc":"2.0","id":"ping","method":"ping"}`)
	if reply := c.reply(); reply.Get("id").Text() != "ping" {
		t.Fatal(reply)
	}
	c.requests.Close()
	if err := <-c.served; err != nil { // the test times out if the call is left running
		t.Error(err)
	}
}

func TestCancelledCallHoldsUpNoBatch(t *testing.T) {
	c := connect(t, replay.New(replay.Options{Faults: "search_strings=delay:1h"}))
	c.send(`[{"jsonrpc":"2.0","id":"slow","method":"tools/call","params":{"name":"search_strings","arguments":{"pattern":"total"}}},` +
		`{"jsonrpc":"2.0","id":"ping","method":"ping"}]`)
	c.send(`{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":"slow"}}`)
	c.call("close_binary", `{}`) // which waits for the cancelled call
	replies := []canon.Value{c.reply(), c.reply()}
	if !slices.ContainsFunc(replies, func(reply canon.Value) bool { return len(reply.Elements()) == 2 }) {
		t.Errorf("no reply to the batch in %s", replies)
	}
}
