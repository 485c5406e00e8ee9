package replay_test

import (
	"bufio"
	"context"
	"errors"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay"
)

const (
	readLine   = `call address_name {"address":"0x10"}` + "\n"
	renameLine = `call set_address_name {"address":"0x10","name":"a"}` + "\n"
)

// faulty opens a session on a recording of a read, a rename and the read again.
func faulty(t *testing.T, e engine, faults string) (s *session.Session, log string) {
	t.Helper()
	log = filepath.Join(t.TempDir(), "calls")
	path := recorded(t, e, readName, rename("a"), readName)
	return open(t, replay.New(replay.Options{Transcripts: []string{path}, Faults: faults, Log: log})), log
}

func TestLogShowsExactlyWhatReachedTheProvider(t *testing.T) {
	s, log := faulty(t, engine{admits: true}, "")
	if _, err := os.Stat(log); !errors.Is(err, fs.ErrNotExist) {
		t.Fatalf("opening a target left a log: %v", err)
	}
	ask(t, s, readName)
	ask(t, s, readName)
	testenv.Must(t, s.Close(t.Context()))
	if got, want := testenv.Content(t, log), "start\n"+readLine+"admit\nclose\n"; got != want {
		t.Errorf("got\n%swant\n%s", got, want)
	}
}

func TestFailuresDifferInWhatBecomesOfTheWrite(t *testing.T) {
	for _, c := range []struct {
		faults string
		code   fault.Code
		name   string
		starts int
	}{
		{"set_address_name=fail", fault.ExecutionFailure, "original", 1},
		{"*#1=fail:provider_timeout", fault.ProviderTimeout, "original", 1},
		{"set_address_name=fail-after", fault.ExecutionFailure, "a", 1},
		{"address_name=delay:1ms, set_address_name=die", fault.ProviderUnavailable, "original", 2},
	} {
		t.Run(c.faults, func(t *testing.T) {
			s, log := faulty(t, engine{}, c.faults)
			_, err := s.Execute(t.Context(), rename("a"))
			wantError(t, err, c.code, "injected")
			if got := ask(t, s, readName).Result.Text(); got != c.name {
				t.Errorf("the name is %q, want %q", got, c.name)
			}
			if got := strings.Count(testenv.Content(t, log), "start\n"); got != c.starts {
				t.Errorf("started %d times, want %d", got, c.starts)
			}
		})
	}
}

func TestDeathLosesEarlierEdits(t *testing.T) {
	s, _ := faulty(t, engine{}, "address_name#1=die")
	ask(t, s, rename("a"))
	_, err := s.Execute(t.Context(), readName)
	wantError(t, err, fault.ProviderUnavailable)
	if got := ask(t, s, readName).Result.Text(); got != "original" {
		t.Errorf("the name is %q", got)
	}
}

func TestRefusedAdmissionBlocksAReplay(t *testing.T) {
	s, _ := faulty(t, engine{admits: true}, "admit=fail:access_denied")
	ask(t, s, readName)
	_, err := s.Execute(t.Context(), readName)
	wantError(t, err, fault.AccessDenied)
}

func TestHeldCallWaitsForItsListener(t *testing.T) {
	for name, c := range map[string]struct {
		release func(net.Conn, context.CancelFunc)
		code    fault.Code
	}{
		"hang up": {release: func(conn net.Conn, _ context.CancelFunc) { conn.Close() }},
		"fail":    {func(conn net.Conn, _ context.CancelFunc) { _, _ = io.WriteString(conn, "fail\n") }, fault.ExecutionFailure},
		"typo":    {func(conn net.Conn, _ context.CancelFunc) { _, _ = io.WriteString(conn, "fial\n") }, fault.ConfigurationInvalid},
		"cancel":  {func(_ net.Conn, cancel context.CancelFunc) { cancel() }, fault.Cancelled},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := faulty(t, engine{}, "set_address_name=hold:s")
			t.Chdir(t.TempDir()) // a socket's path must be short
			listener, err := net.Listen("unix", "s")
			testenv.Must(t, err)
			defer listener.Close()
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			done := make(chan error, 1)
			go func() {
				_, err := s.Execute(ctx, rename("a"))
				done <- err
			}()
			conn, err := listener.Accept()
			testenv.Must(t, err)
			defer conn.Close()
			if line, _ := bufio.NewReader(conn).ReadString('\n'); line != renameLine || len(done) > 0 {
				t.Fatalf("the listener read %q, and %d calls had ended", line, len(done))
			}
			c.release(conn, cancel)
			if err := <-done; c.code == "" {
				testenv.Must(t, err)
			} else {
				wantError(t, err, c.code)
			}
		})
	}
}

func TestMistypedFaultIsRefused(t *testing.T) {
	for _, rule := range []string{"xref=fail", "xrefs", "xrefs=explode", "xrefs#0=fail", "xrefs=fail:oops", "xrefs=delay:soon", "xrefs=hold", "xrefs=die:now"} {
		t.Setenv(replay.FaultsVariable, rule)
		_, err := tryOpen(t, playing(), testenv.Fixture(t, fixture))
		wantError(t, err, fault.ConfigurationInvalid, rule)
	}
}
