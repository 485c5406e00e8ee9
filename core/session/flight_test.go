package session

import (
	"context"
	"errors"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
)

const clientTimeout = time.Minute

func decompile(procedure string) Request {
	return Request{Operation: ops.ProcedurePseudoCode, Parameters: canon.Value(`{"procedure":"` + procedure + `"}`)}
}

// slowDecompiler takes ten times as long as a client waits, and counts the decompilations under way.
func slowDecompiler() (*fake, *atomic.Int64) {
	busy := new(atomic.Int64)
	return &fake{decompiles: true, gate: func(ctx context.Context, r Request) {
		if r.Operation == ops.ProcedurePseudoCode {
			busy.Add(1)
			defer busy.Add(-1)
			select {
			case <-time.After(10*clientTimeout + time.Second):
			case <-ctx.Done():
			}
		}
	}}, busy
}

func askImpatiently(t *testing.T, s *Session, r Request) error {
	ctx, cancel := context.WithTimeout(t.Context(), clientTimeout)
	defer cancel()
	_, err := s.Execute(ctx, r)
	return err
}

func TestLongDecompilationArrivesByRetrying(t *testing.T) {
	batch := Request{Operation: ops.BatchDecompile, Parameters: canon.Value(`{"addresses":["f","g"]}`)}
	for name, before := range map[string][]Request{"one function": nil, "after an edit": {edit("x")}, "a batch": nil} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, _ := slowDecompiler()
				s, request := openFake(t, Config{}, f), decompile("f")
				defer s.Close(t.Context())
				for _, r := range before {
					if _, err := s.Execute(t.Context(), r); err != nil {
						t.Fatal(err)
					}
				}
				if name == "a batch" {
					request = batch
				}
				start := time.Now()
				for range 20 {
					if err := askImpatiently(t, s, request); err == nil {
						if time.Since(start) < 10*clientTimeout {
							t.Error("the answer came without a decompilation")
						}
						return
					} else if !errors.Is(err, context.DeadlineExceeded) {
						t.Fatal(err)
					}
					time.Sleep(clientTimeout) // so that the work ends between two tries
				}
				t.Error("twenty tries gave no answer")
			})
		})
	}
}

func TestAbandonedDecompilationEnds(t *testing.T) {
	for name, c := range map[string]struct {
		then func(*testing.T, *Session) error
		left int64
	}{
		"when nobody asks again": {then: func(*testing.T, *Session) error { time.Sleep(3 * clientTimeout); return nil }},
		"before an edit":         {then: func(t *testing.T, s *Session) error { return askImpatiently(t, s, edit("x")) }},
		"before a close":         {then: func(t *testing.T, s *Session) error { return s.CloseTarget(t.Context(), "") }},
		"for a later one":        {then: func(t *testing.T, s *Session) error { _ = askImpatiently(t, s, decompile("g")); return nil }, left: 1},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				f, busy := slowDecompiler()
				s := openFake(t, Config{}, f)
				defer s.Close(t.Context())
				_ = askImpatiently(t, s, decompile("f"))
				if synctest.Wait(); busy.Load() != 1 {
					t.Fatal("it ended with its call")
				}
				err := c.then(t, s)
				if synctest.Wait(); err != nil || busy.Load() != c.left {
					t.Errorf("%d are under way, %v", busy.Load(), err)
				}
			})
		})
	}
}
