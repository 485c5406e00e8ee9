package script

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"time"
)

// grace is how long a process that should be ending is given.
const grace = 10 * time.Second

// limits are shell commands that run just before rea does.
type limits struct{ umask, fileSize string }

func (s *state) umask(args []string) {
	_, err := strconv.ParseUint(args[0], 8, 9)
	s.Check(err)
	s.limits.umask = "umask " + args[0] + "; "
}

func (s *state) maxFileSize(args []string) {
	const block = 512
	s.limits.fileSize = fmt.Sprintf("ulimit -f %d; ", s.number(args[0])/block)
}

func (s *state) number(text string) int {
	n, err := strconv.Atoi(text)
	s.Check(err)
	return n
}

func (s *state) command(args ...string) *exec.Cmd {
	cmd := s.sandbox.engine.Command(s.ctx, args...)
	if prelude := s.limits.umask + s.limits.fileSize; prelude != "" {
		// Both are properties of a whole process, and scripts share this one.
		cmd = exec.CommandContext(s.ctx, "sh", append([]string{"-c", prelude + `exec "$0" "$@"`, s.sandbox.link}, args...)...)
	}
	cmd.Dir, cmd.Env = s.MkAbs("."), s.environ()
	cmd.WaitDelay = grace // a stray child may hold the pipes
	return cmd
}

// rea runs one command. Negated, it demands status 1, so that a crash is never the failure that a script expects.
func (s *state) rea(args []string) {
	cmd := s.command(args...)
	cmd.Stdout, cmd.Stderr = s.Stdout(), s.Stderr()
	want := 0
	if s.negated {
		want = 1
	}
	s.expectStatus(cmd, cmd.Run(), want)
}

func (s *state) expectStatus(cmd *exec.Cmd, err error, want int) {
	if s.ctx.Err() != nil {
		s.Fatalf("gave up waiting for rea: %v", context.Cause(s.ctx))
	}
	if _, exited := errors.AsType[*exec.ExitError](err); !exited {
		s.Check(err)
	}
	if cmd.ProcessState.ExitCode() != want {
		s.Fatalf("rea ended with %v, want exit status %d", cmd.ProcessState, want)
	}
}

// interrupt runs a command, and presses Ctrl-C once the provider holds its call.
func (s *state) interrupt(args []string) {
	cmd := s.command(args[1:]...)
	var stdout, stderr bytes.Buffer // not the script's own, which a failure would read while rea still writes
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	s.Check(cmd.Start())
	defer func() { _ = cmd.Process.Kill() }()
	s.held(args[:1])
	s.Check(cmd.Process.Signal(os.Interrupt))
	err := cmd.Wait()
	s.print(stdout.Bytes())
	fmt.Fprint(s.Stderr(), &stderr)
	const afterInterrupt = 128 + 2
	s.expectStatus(cmd, err, afterInterrupt)
}
