package capture_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform/capture"
	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/harness/engine"
	"github.com/rea-conform/rea/internal/interfaces/cli"
	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/internal/testenv"
)

// asRea makes this test program act as rea when it is a recorded command, whose name cannot be chosen.
const asRea = "as-rea"

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == asRea {
		os.Args = append([]string{"rea"}, os.Args[2:]...)
		os.Setenv("REA_ANALYSIS_PROVIDER", "replay")
		os.Setenv("REA_TRANSCRIPT", "")
	}
	engine.RunIfAsked(cli.Main, registry.Registry{})
	m.Run()
}

func self(t testing.TB) engine.Engine {
	t.Helper()
	rea, err := engine.Find("")
	testenv.Must(t, err)
	return rea
}

func program(t testing.TB, stdin io.Reader, stdout io.Writer, arguments ...string) capture.Program {
	return capture.Program{Command: append([]string{self(t).Path, asRea}, arguments...), Stdin: stdin, Stdout: stdout, Stderr: t.Output()}
}

// record captures one run of rea, and returns what it printed.
func record(t testing.TB, path string, arguments ...string) (string, capture.Recorded) {
	t.Helper()
	var stdout bytes.Buffer
	recorded, err := capture.Record(t.Context(), path, program(t, nil, &stdout, arguments...))
	testenv.Must(t, err)
	return stdout.String(), recorded
}

// talk is a client of a recorded `rea mcp`.
type talk struct {
	t        testing.TB
	requests *io.PipeWriter
	replies  chan string
	done     chan error
	stop     context.CancelFunc
	sent     int
}

func startTalk(t testing.TB, path string, flags ...string) *talk {
	t.Helper()
	ctx, stop := context.WithCancel(t.Context())
	stdin, requests := io.Pipe()
	c := &talk{t: t, requests: requests, replies: make(chan string), done: make(chan error, 1), stop: stop}
	p := program(t, stdin, &lineSender{lines: c.replies}, append([]string{"mcp"}, flags...)...)
	go func() {
		_, err := capture.Record(ctx, path, p)
		c.done <- err
		close(c.replies)
		stdin.Close()
	}()
	c.request("initialize", `{"capabilities":{},"clientInfo":{"name":"test","version":"1"},"protocolVersion":"2025-06-18"}`)
	fmt.Fprintln(requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return c
}

func (c *talk) request(method, params string) canon.Value {
	c.t.Helper()
	c.sent++
	fmt.Fprintf(c.requests, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`+"\n", c.sent, method, params)
	reply, err := canon.Parse([]byte(<-c.replies))
	testenv.Must(c.t, err)
	return reply.Get("result", "structuredContent")
}

// call takes the arguments' names and values in turn.
func (c *talk) call(tool string, pairs ...string) canon.Value {
	c.t.Helper()
	arguments := canon.Object{}
	for i := 0; i < len(pairs); i += 2 {
		arguments[pairs[i]] = canon.Quote(pairs[i+1])
	}
	return c.request("tools/call", canon.Join(canon.Object{"name": canon.Quote(tool), "arguments": arguments}).String())
}

func (c *talk) end() {
	c.t.Helper()
	c.requests.Close()
	testenv.Must(c.t, <-c.done)
}

type lineSender struct {
	lines   chan<- string
	pending string
}

func (s *lineSender) Write(p []byte) (int, error) {
	for s.pending += string(p); strings.Contains(s.pending, "\n"); {
		var line string
		line, s.pending, _ = strings.Cut(s.pending, "\n")
		s.lines <- line
	}
	return len(p), nil
}

func replay(t testing.TB, rea capture.Rea, paths ...string) *report.Report {
	t.Helper()
	r, err := capture.Replay(t.Context(), rea, paths)
	testenv.Must(t, err)
	return r
}

// wantVerdicts spells each case as a character: = same, - skipped, f failed, e error.
func wantVerdicts(t *testing.T, r *report.Report, want string) {
	t.Helper()
	var got, log string
	for _, c := range r.Cases {
		got += map[report.Verdict]string{report.Same: "=", report.Skipped: "-", report.Failed: "f", report.Broken: "e"}[c.Verdict]
		log += fmt.Sprintln(c.Verdict, c.Name, c.Reason, c.Differences, c.Output)
	}
	if got != strings.ReplaceAll(want, " ", "") {
		t.Errorf("got %s, want %s:\n%s", got, want, log)
	}
}

func fresh(t testing.TB) string { return filepath.Join(t.TempDir(), "capture.jsonl") }
