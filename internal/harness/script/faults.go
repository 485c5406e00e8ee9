package script

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rea-conform/rea/provider/replay"
)

// gate is where the replay provider holds calls: each connects, names itself, and waits.
type gate struct {
	net.Listener
	calls []net.Conn // held, oldest first
}

func (s *state) mustNeed(feature string) {
	if reason := s.lacks(feature); reason != "" {
		s.Fatalf("write `needs %s` first, or [replay] before this line: %s", feature, reason)
	}
}

// fault adds a rule for every rea that starts from now on.
func (s *state) fault(args []string) {
	s.mustNeed("faults")
	rules := ""
	switch {
	case len(args) == 2 && args[1] == "hold":
		rules = s.Getenv(replay.FaultsVariable) + "," + args[0] + "=hold:" + s.openGate().Addr().String()
	case len(args) == 2:
		rules = s.Getenv(replay.FaultsVariable) + "," + args[0] + "=" + args[1]
	case args[0] != "none":
		s.Fatalf("the fault for %s has no action", args[0])
	}
	s.export(replay.FaultsVariable, strings.TrimPrefix(rules, ","))
}

func (s *state) openGate() *gate {
	if s.gate == nil {
		// A socket's path must be short, and $WORK is not.
		listener, err := net.Listen("unix", filepath.Join(s.sandbox.folder, fmt.Sprint(s.sandbox.sockets.Add(1))))
		s.Check(err)
		s.gate = &gate{Listener: listener}
		s.closeWithScript(listener)
	}
	return s.gate
}

// closeWithScript also ends any wait on c when the script's time is up.
func (s *state) closeWithScript(c io.Closer) {
	context.AfterFunc(s.ctx, func() { c.Close() })
	s.Defer(func() { c.Close() })
}

// held waits until a call is inside the provider.
func (s *state) held(args []string) {
	if s.gate == nil {
		s.Fatalf("no fault holds a call")
	}
	call, err := s.gate.Accept()
	var event string
	if err == nil {
		s.closeWithScript(call)
		s.gate.calls = append(s.gate.calls, call)
		event, err = bufio.NewReader(call).ReadString('\n')
	}
	if err != nil {
		s.Fatalf("%s never reached the provider: %v", args[0], errors.Join(context.Cause(s.ctx), err))
	}
	if eventName(event) != args[0] {
		s.Fatalf("the provider holds another call: %s", event)
	}
}

func (s *state) oldestHeld() net.Conn {
	if s.gate == nil || len(s.gate.calls) == 0 {
		s.Fatalf("no call is held")
	}
	call := s.gate.calls[0]
	s.gate.calls = s.gate.calls[1:]
	return call
}

// release lets the oldest held call go on, perhaps to another fault.
func (s *state) release(action []string) {
	call := s.oldestHeld()
	defer call.Close()
	if _, err := io.WriteString(call, strings.Join(action, "")+"\n"); err != nil {
		s.Fatalf("the provider had given up the call: %v", err)
	}
}

// abandoned waits until the provider gives up the oldest held call.
func (s *state) abandoned([]string) {
	_, _ = io.Copy(io.Discard, s.oldestHeld())
	if s.ctx.Err() != nil {
		s.Fatalf("the provider still holds the call: %v", context.Cause(s.ctx))
	}
}

// eventName returns start, admit, close, or the operation of a call.
func eventName(line string) string {
	name, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), "call "), " ")
	return name
}

// saw asserts all that has happened in the provider since the last saw.
func (s *state) saw(want []string) {
	s.mustNeed("call-log")
	log, err := os.ReadFile(s.Getenv(replay.LogVariable))
	if !errors.Is(err, fs.ErrNotExist) {
		s.Check(err)
	}
	var got []string
	for line := range strings.Lines(string(log[min(s.logSeen, len(log)):])) {
		got = append(got, eventName(line))
	}
	s.logSeen = len(log)
	if got == nil {
		got = []string{"nothing"}
	}
	if !slices.Equal(got, want) && want[0] != "anything" {
		s.Fatalf("the provider saw %s, want %s", strings.Join(got, " "), strings.Join(want, " "))
	}
}
