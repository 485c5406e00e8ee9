package capture

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// client asks a `rea mcp` one thing at a time.
type client struct {
	cmd      *exec.Cmd
	kill     context.CancelFunc
	requests io.WriteCloser
	replies  *bufio.Reader
	log      bytes.Buffer // to be read only after close
	sent     int
	failure  error // once set, the server is gone
}

// connect starts a server. If that fails, every call says so.
func connect(ctx context.Context, rea Rea, folder, fed string) *client {
	c := new(client)
	ctx, c.kill = context.WithCancel(ctx)
	c.cmd = rea(ctx, "mcp", "--transcript", fed)
	// The recorded server's budget is unknown, so no reply is to be refused for its size.
	c.cmd.Env = append(c.cmd.Environ(), "REA_MCP_MAX_RESPONSE_BYTES=2147483647")
	c.cmd.Dir, c.cmd.Stderr, c.cmd.WaitDelay = folder, &c.log, stopGrace
	stdout, err := c.cmd.StdoutPipe()
	if err == nil {
		c.requests, err = c.cmd.StdinPipe()
	}
	if err == nil {
		err = c.cmd.Start()
	}
	if err != nil {
		c.failure = fmt.Errorf("cannot start rea: %w", err)
		return c
	}
	context.AfterFunc(ctx, func() { stdout.Close() }) // a child of the server may hold the other end
	c.replies = bufio.NewReaderSize(stdout, 64<<10)
	if _, err := c.request(transcript.InitializeMethod, canon.Value(`{"capabilities":{},"clientInfo":{"name":"rea-conform","version":"1"},"protocolVersion":"2025-06-18"}`)); err == nil {
		_, _ = io.WriteString(c.requests, `{"jsonrpc":"2.0","method":"notifications/initialized"}`+"\n") // the next request notices a failure
	}
	return c
}

func (c *client) request(method string, params canon.Node) (canon.Value, error) {
	if c.failure != nil {
		return nil, c.failure
	}
	limit := time.AfterFunc(replyLimit, c.kill)
	response, err := c.exchange(method, params)
	if !limit.Stop() {
		err = fmt.Errorf("no reply came in %v", replyLimit)
	}
	if err != nil {
		c.kill()
		c.close()
		c.failure = fmt.Errorf("`rea mcp` stopped answering: %w (%v)", err, c.cmd.ProcessState)
	}
	return response, c.failure
}

func (c *client) exchange(method string, params canon.Node) (canon.Value, error) {
	c.sent++
	id := canon.MustMarshal(c.sent)
	request := canon.Join(canon.Object{"jsonrpc": canon.Quote("2.0"), "id": id, "method": canon.Quote(method), "params": params})
	if _, err := c.requests.Write(append(request, '\n')); err != nil {
		return nil, err
	}
	for {
		line, err := c.replies.ReadBytes('\n')
		if err != nil {
			return nil, errors.New("its output ended")
		}
		message, err := canon.Parse(line)
		if err != nil {
			return nil, fmt.Errorf("it wrote a line that is not JSON: %.80q", line)
		}
		if message.Get("id").Equal(id) && message.Get("method") == nil {
			return message, nil
		}
	}
}

func (c *client) close() {
	defer c.kill()
	if c.cmd.Process != nil && c.cmd.ProcessState == nil {
		defer time.AfterFunc(stopGrace, c.kill).Stop()
		c.requests.Close()
		_ = c.cmd.Wait() // every reply has been judged
	}
}
