// Package mcpclient talks to a `rea mcp` that is under test. It speaks bare JSON-RPC,
// because a client library would hide the order of messages and mend malformed ones.
package mcpclient

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"time"

	"github.com/rea-conform/rea/core/canon"
)

// Client is connected to one server process. It is not safe for concurrent use.
type Client struct {
	cmd   *exec.Cmd
	stdin io.WriteCloser
	log   strings.Builder // to be read only once the process has been waited for
	lines chan []byte     // closed when the server's output ends

	numbered int
	labels   map[string]bool          // every request so far; the label is its id
	replies  map[string]canon.Value   // by label
	progress map[string][]canon.Value // by progress token
}

// Start starts a server, whose standard streams it takes over. End it with Hangup, Stop or Kill.
func Start(cmd *exec.Cmd) (*Client, error) {
	// The buffer lets the server go on writing while the caller is busy sending.
	c := &Client{cmd: cmd, lines: make(chan []byte, 1<<10),
		labels: map[string]bool{}, replies: map[string]canon.Value{}, progress: map[string][]canon.Value{}}
	cmd.Stderr = &c.log
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		c.stdin, err = cmd.StdinPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("cannot start rea: %w", err)
	}
	go func() {
		defer close(c.lines)
		reader := bufio.NewReaderSize(stdout, 64<<10)
		for {
			line, err := reader.ReadBytes('\n')
			if err != nil {
				return
			}
			c.lines <- line
		}
	}()
	return c, nil
}

// Greet opens the session, and returns the server's greeting.
func (c *Client) Greet(ctx context.Context) (canon.Value, error) {
	reply, err := c.Call(ctx, "initialize", canon.Value(`{"capabilities":{},"clientInfo":{"name":"rea-conform","version":"1"},"protocolVersion":"2025-06-18"}`))
	if err != nil {
		return nil, err
	}
	if reply.Get("result") == nil {
		return nil, fmt.Errorf("initialize failed: %.500s", reply)
	}
	return reply.Get("result"), c.Notify("notifications/initialized", canon.Object{})
}

// Call sends a request, and returns the response without keeping it.
func (c *Client) Call(ctx context.Context, method string, params canon.Node) (canon.Value, error) {
	label := c.FreshLabel()
	if err := c.Send(label, method, params); err != nil {
		return nil, err
	}
	defer delete(c.replies, label)
	return c.Await(ctx, label)
}

// FreshLabel returns a label that it has not returned before.
func (c *Client) FreshLabel() string {
	c.numbered++
	return fmt.Sprintf("#%d", c.numbered)
}

// Send sends a request whose id is the label, and does not wait.
func (c *Client) Send(label, method string, params canon.Node) error {
	if c.labels[label] {
		return fmt.Errorf("the label %s is taken", label)
	}
	c.labels[label] = true
	return c.write(canon.Object{"id": canon.Quote(label)}, method, params)
}

// Notify sends a notification.
func (c *Client) Notify(method string, params canon.Node) error {
	return c.write(canon.Object{}, method, params)
}

func (c *Client) write(message canon.Object, method string, params canon.Node) error {
	message["jsonrpc"], message["method"], message["params"] = canon.Quote("2.0"), canon.Quote(method), params
	if _, err := c.stdin.Write(append(canon.Join(message), '\n')); err != nil {
		return c.gone()
	}
	return nil
}

// Sent reports whether a request has had the label.
func (c *Client) Sent(label string) bool { return c.labels[label] }

// Reply returns the response to a request, or nil if none has been read yet.
func (c *Client) Reply(label string) canon.Value { return c.replies[label] }

// Await waits for the response to a request.
func (c *Client) Await(ctx context.Context, label string) (canon.Value, error) {
	err := c.readUntil(ctx, func() bool { return c.replies[label] != nil })
	return c.replies[label], err
}

// Progress returns the progress notifications that have been read, by token.
func (c *Client) Progress() map[string][]canon.Value { return c.progress }

// AwaitProgress waits until there is a progress notification with the token.
func (c *Client) AwaitProgress(ctx context.Context, token string) error {
	return c.readUntil(ctx, func() bool { return c.progress[token] != nil })
}

func (c *Client) readUntil(ctx context.Context, done func() bool) error {
	for !done() {
		select {
		case line, open := <-c.lines:
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if !open {
				return c.gone()
			}
			if err := c.keep(line); err != nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (c *Client) keep(line []byte) error {
	message, err := canon.Parse(line)
	if err != nil || message.Get("jsonrpc").Text() != "2.0" {
		return fmt.Errorf("the server wrote a line that is not JSON-RPC: %.200q", line)
	}
	switch label := message.Get("id").Text(); {
	case message.Get("method").Text() == "notifications/progress":
		token := message.Get("params", "progressToken").Text()
		c.progress[token] = append(c.progress[token], message.Get("params"))
	case message.Get("method") != nil:
	case !c.labels[label]:
		return fmt.Errorf("the server answered a request that nobody sent: %.200s", message)
	default:
		c.replies[label] = message
	}
	return nil
}

func (c *Client) gone() error {
	c.Kill()
	return fmt.Errorf("the server has gone (%v)", c.cmd.ProcessState)
}

// Hangup ends the server's input, discards the rest of its output, and returns what Cmd.Wait does.
func (c *Client) Hangup() error {
	c.stdin.Close()
	go func() {
		for range c.lines {
		}
	}()
	return c.cmd.Wait() // it closes the pipe, which a stray child may hold open
}

// Stop lets the server clean up after its provider, and kills one that has not exited in time.
func (c *Client) Stop(grace time.Duration) {
	if c.cmd.ProcessState == nil {
		defer time.AfterFunc(grace, func() { _ = c.cmd.Process.Kill() }).Stop()
		_ = c.Hangup()
	}
}

// Kill ends the server at once, unless it has ended, and returns its standard error.
func (c *Client) Kill() (log string) {
	if c.cmd.ProcessState == nil {
		_ = c.cmd.Process.Kill()
		_ = c.Hangup()
	}
	return c.log.String()
}
