package capture

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"slices"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/batch"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// Program is a command to record, with its standard streams.
type Program struct {
	Command        []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Recorded says how a recording went.
type Recorded struct {
	ExitStatus int
	// Unreadable means that the program printed something, but not JSON, so nothing can be replayed.
	Unreadable bool
}

// stopGrace is how long a program gets to close its session after it is told to stop.
const stopGrace = 30 * time.Second

// Record runs a program, passes its streams through unchanged, and adds its
// output or its MCP conversation to the capture file at path.
func Record(ctx context.Context, path string, p Program) (Recorded, error) {
	if len(p.Command) == 0 {
		return Recorded{}, errors.New("there is no command to record")
	}
	if err := transcript.ExtendCapture(path, nil); err != nil {
		return Recorded{}, err
	}
	r := &recorder{path: path, masks: newMasks()}
	r.messages.Save = r.save
	arguments, isCommand := reaArguments(p.Command)
	subject := subjectOf(arguments) // before the run, in case the file changes

	cmd := exec.CommandContext(ctx, p.Command[0], p.Command[1:]...)
	cmd.Cancel, cmd.WaitDelay = func() error { return stop(cmd) }, stopGrace
	cmd.Env = append(cmd.Environ(), "REA_EPHEMERAL=1") // what is recorded is the provider's answer, never a stored one
	var output bytes.Buffer
	replies := &tap{other: &output, hear: r.hear("response")}
	shown := &tolerantWriter{Writer: p.Stdout}
	cmd.Stdout, cmd.Stderr = io.MultiWriter(replies, p.Stdout), p.Stderr
	if isCommand { // reading its input for it would take that from whoever runs next
		cmd.Stdin, cmd.Stdout = p.Stdin, io.MultiWriter(replies, shown)
	} else if err := r.relayRequests(cmd, p.Stdin); err != nil {
		return Recorded{}, err
	}
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Recorded{}, fmt.Errorf("cannot run the command: %w", err)
	}
	replies.flush()
	recorded := Recorded{ExitStatus: exitStatus(cmd)}
	if err := r.messages.Close(); err != nil || r.talked.Load() {
		return recorded, cmp.Or(err, r.damage)
	}
	command := transcript.Command{Arguments: r.masks.arguments(arguments), Target: subject, ExitStatus: recorded.ExitStatus}
	if value, err := canon.Parse(output.Bytes()); err == nil {
		if reply, _ := transcript.ParseOutput(value); r.leavesOut(reply) {
			return recorded, r.damage
		}
		command.Output = r.masks.value(value)
	} else {
		command.Text, recorded.Unreadable = r.masks.text(output.String()), output.Len() > 0
	}
	return recorded, cmp.Or(transcript.ExtendCapture(path, func(int) []canon.Value { return []canon.Value{canon.MustMarshal(command)} }), shown.err)
}

// tolerantWriter takes all of a command's output even when its reader does not, so that all is recorded.
type tolerantWriter struct {
	io.Writer
	err error
}

func (p *tolerantWriter) Write(text []byte) (int, error) {
	if p.err == nil {
		_, p.err = p.Writer.Write(text)
	}
	return len(text), nil
}

// reaArguments returns a command line from the name of its analysis command on.
// Whatever has no such name may be a server, and keeps all its arguments.
func reaArguments(command []string) (arguments []string, isCommand bool) {
	for i, word := range command[1:] {
		if word == "mcp" {
			break
		}
		if _, known := transcript.OperationOf(word); known {
			return command[1+i:], true
		}
	}
	return command[1:], slices.ContainsFunc(command[1:], func(word string) bool { return word == "doctor" || word == "capabilities" })
}

// subjectOf identifies the target of a command line, since an error does not name it.
func subjectOf(arguments []string) target.Identity {
	line, _, ok := transcript.ParseCommandLine(arguments)
	if !ok {
		return target.Identity{}
	}
	var options target.Options
	for _, flag := range line.Flags {
		switch flag.Name {
		case "target-format":
			options.Format = flag.Value
		case "architecture":
			options.Architecture = flag.Value
		case "entry-point":
			options.EntryPoint = flag.Value
		}
	}
	t, _ := target.Open(line.Path, options) // the command will report what is wrong with it
	return t.Identity
}

func stop(cmd *exec.Cmd) error {
	if cmd.Process.Signal(syscall.SIGTERM) == nil {
		return nil
	}
	return cmd.Process.Kill() // Windows has no gentler way
}

func exitStatus(cmd *exec.Cmd) int {
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return cmd.ProcessState.ExitCode()
}

// recorder keeps the messages of one conversation.
type recorder struct {
	path     string
	masks    *masks
	messages batch.Saver[message]
	talked   atomic.Bool
	number   int   // of the conversation, once it is in the file
	damage   error // of the first reply that was left out for it
}

// leavesOut reports whether a reply, whole or brief, is a damaged answer, and remembers why.
func (r *recorder) leavesOut(reply transcript.Reply) bool {
	var answer evidence.Answer
	_ = reply.Value.Get("limitations").Decode(&answer.Limitations) // a reply of another shape has none
	if err := answer.Damage(); err != nil && r.damage == nil {
		r.damage = fmt.Errorf("not every reply is in %s. %w", r.path, err)
	}
	return answer.Damaged()
}

type message struct {
	direction string // request or response
	text      []byte
}

func (r *recorder) hear(direction string) func([]byte) {
	return func(line []byte) {
		r.talked.Store(true)
		r.messages.Add(message{direction, bytes.Clone(line)})
	}
}

// relayRequests feeds the program. It cannot use cmd.Stdin: Wait would then
// wait for the client's next line even after the server had gone.
func (r *recorder) relayRequests(cmd *exec.Cmd, client io.Reader) error {
	server, err := cmd.StdinPipe()
	if err != nil || client == nil {
		return cmp.Or(err, server.Close())
	}
	go func() {
		// The tap comes first, so that a request is always kept before its response.
		requests := &tap{other: io.Discard, hear: r.hear("request")}
		_, _ = io.Copy(io.MultiWriter(requests, server), client) // either side may hang up
		requests.flush()
		server.Close()
	}()
	return nil
}

// save does the parsing and masking, away from the conversation's path.
func (r *recorder) save(messages []message) error {
	var lines []canon.Object
	for _, m := range messages {
		value, err := canon.Parse(m.text)
		// What a server asks and announces, and the client's replies, hold no answers but may hold paths.
		if err != nil || (value.Get("method") != nil) != (m.direction == "request") {
			continue
		}
		if reply, _ := transcript.ParseResponse(value); !r.leavesOut(reply) {
			lines = append(lines, canon.Object{m.direction: r.masks.message(value)})
		}
	}
	number := r.number
	err := transcript.ExtendCapture(r.path, func(free int) (values []canon.Value) {
		number = cmp.Or(number, free)
		for _, line := range lines {
			line["conversation"] = canon.MustMarshal(number)
			values = append(values, canon.Join(line))
		}
		return values
	})
	if err == nil && len(lines) > 0 {
		r.number = number
	}
	return err
}

// tap splits a stream into lines, and tells JSON-RPC messages from the rest.
type tap struct {
	hear    func(line []byte)
	other   io.Writer
	partial []byte
}

func (t *tap) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		t.partial = append(t.partial, line...)
		if line[len(line)-1] == '\n' {
			t.flush()
		}
	}
	return len(p), nil
}

func (t *tap) flush() {
	if isMessage(t.partial) {
		t.hear(t.partial)
	} else {
		_, _ = t.other.Write(t.partial) // it is in memory
	}
	t.partial = t.partial[:0]
}

// isMessage looks for the member's name with its colon: a binary's string "jsonrpc" is only ever a value.
func isMessage(line []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(line), []byte("{")) && (bytes.Contains(line, []byte(`"jsonrpc":`)) || bytes.Contains(line, []byte(`"jsonrpc" :`)))
}
