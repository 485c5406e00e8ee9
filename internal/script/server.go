package script

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/rea-conform/rea/core/canon"
)

// server is a running `rea mcp`. It is spoken to in bare JSON-RPC, because a
// client library would hide the order of messages and mend malformed ones.
type server struct {
	cmd    *exec.Cmd
	stdin  io.WriteCloser
	stderr syncBuffer
	lines  chan []byte // closed when the server's output ends

	sent     int
	labels   map[string]bool          // every request so far; the label is its id
	replies  map[string]canon.Value   // those that have arrived and were not yet taken
	progress map[string][]canon.Value // by progress token
}

func startServer(cmd *exec.Cmd) (*server, error) {
	// The buffer lets the server go on writing while the script is busy sending.
	s := &server{cmd: cmd, lines: make(chan []byte, 1<<10),
		labels: map[string]bool{}, replies: map[string]canon.Value{}, progress: map[string][]canon.Value{}}
	cmd.Stderr = &s.stderr
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		s.stdin, err = cmd.StdinPipe()
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	go func() {
		defer close(s.lines)
		for reader := bufio.NewReader(stdout); ; {
			line, err := reader.ReadBytes('\n')
			if err != nil {
				return
			}
			s.lines <- line
		}
	}()
	return s, nil
}

func (s *server) freshLabel() string {
	s.sent++
	return fmt.Sprintf("#%d", s.sent)
}

// write sends a request, or without a label a notification.
func (s *server) write(label, method string, params canon.Node) error {
	message := canon.Object{"jsonrpc": canon.Quote("2.0"), "method": canon.Quote(method), "params": params}
	if label != "" {
		if s.labels[label] {
			return fmt.Errorf("the label %s is taken", label)
		}
		s.labels[label], message["id"] = true, canon.Quote(label)
	}
	if _, err := s.stdin.Write(append(canon.Join(message), '\n')); err != nil {
		return s.gone()
	}
	return nil
}

// readUntil files the server's messages until done is true.
func (s *server) readUntil(ctx context.Context, done func() bool) error {
	for !done() {
		select {
		case line, open := <-s.lines:
			if ctx.Err() != nil {
				return context.Cause(ctx)
			}
			if !open {
				return s.gone()
			}
			if err := s.file(line); err != nil {
				return err
			}
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
	return nil
}

func (s *server) file(line []byte) error {
	message, err := canon.Parse(line)
	if err != nil || message.Get("jsonrpc").Text() != "2.0" {
		return fmt.Errorf("the server wrote a line that is not JSON-RPC: %.200q", line)
	}
	switch label := message.Get("id").Text(); {
	case message.Get("method").Text() == "notifications/progress":
		token := message.Get("params", "progressToken").Text()
		s.progress[token] = append(s.progress[token], message.Get("params"))
	case message.Get("method") != nil:
	case !s.labels[label]:
		return fmt.Errorf("the server answered a request that nobody sent: %.200s", message)
	default:
		s.replies[label] = message
	}
	return nil
}

func (s *server) gone() error {
	s.kill()
	return fmt.Errorf("the server has gone (%v), and its log is:\n%s", s.cmd.ProcessState, &s.stderr)
}

// wait discards the rest of the server's output, and returns how it exited.
func (s *server) wait() error {
	go func() {
		for range s.lines {
		}
	}()
	return s.cmd.Wait() // it closes the pipe, which a stray child may hold open
}

// stop lets the server clean up after its provider, and kills one that will not exit.
func (s *server) stop() {
	if s != nil && s.cmd.ProcessState == nil {
		defer time.AfterFunc(grace, func() { _ = s.cmd.Process.Kill() }).Stop()
		s.stdin.Close()
		_ = s.wait()
	}
}

func (s *server) kill() {
	if s.cmd.ProcessState == nil {
		_ = s.cmd.Process.Kill()
		_ = s.wait()
	}
}

// syncBuffer may be read while a process writes to it.
type syncBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}
