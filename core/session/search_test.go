package session

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

// decompiler is a provider of four functions, whose last it does not finish while it is stuck.
type decompiler struct {
	stuck    atomic.Bool
	mu       sync.Mutex
	finished []string
}

func (d *decompiler) Describe() Description                { return Description{Installed: true} }
func (d *decompiler) Bind(target.Target) (Analysis, error) { return d, nil }
func (d *decompiler) Close() error                         { return nil }

func (d *decompiler) Terms() Terms {
	return Terms{
		Profile: profile.New(profile.Provider{ID: "decompiler"}, struct{}{}), Build: "build",
		Traits: ops.Traits{Operations: map[string]ops.Capability{ops.ListProcedures: {}, ops.ProcedureAddress: {}, ops.ProcedurePseudoCode: {}}},
	}
}

func (d *decompiler) Call(ctx context.Context, r Request) (Answer, error) {
	if r.Operation == ops.ListProcedures {
		return Answer{Result: canon.MustMarshal([]result.ProcedureRow{{Address: "0x1"}, {Address: "0x2"}, {Address: "0x3"}, {Address: "0x4"}})}, nil
	}
	entry := r.Parameters.Get("procedure").Text()
	for entry == "0x4" && d.stuck.Load() {
		if time.Sleep(fileTime); ctx.Err() != nil {
			return Answer{}, ctx.Err()
		}
	}
	time.Sleep(2 * fileTime) // a quicker answer is not worth storing
	d.mu.Lock()
	defer d.mu.Unlock()
	d.finished = append(d.finished, entry)
	return Answer{Result: canon.Quote("return key;")}, nil
}

func TestACancelledSearchKeepsWhatItHasDecompiled(t *testing.T) {
	search := Request{Operation: ops.SearchPseudocode, Parameters: canon.Value(`{"pattern":"key"}`)}
	for _, nextSession := range []bool{false, true} {
		t.Run(fmt.Sprint("in the next session ", nextSession), func(t *testing.T) {
			provider, request := new(decompiler), rawTarget(t, "a")
			config := Config{Providers: []Registration{{ID: "decompiler", Provider: provider}}}
			if nextSession {
				config.Store = new(memoryStore)
			}
			s, _ := annotated(t, config, request)
			provider.stuck.Store(true)
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			_, err := s.Execute(WithProgress(ctx, func(_, text string) {
				if text == "3 of 4 functions" {
					cancel()
				}
			}), search)
			if !errors.Is(err, context.Canceled) {
				t.Fatalf("the search ended with %v", err)
			}
			if nextSession {
				testenv.Must(t, s.Close(t.Context()))
				s, _ = annotated(t, config, request)
			}

			provider.stuck.Store(false)
			found, err := s.Execute(t.Context(), search)
			testenv.Must(t, err)
			if matches := len(found.Result.Elements()); matches != 4 || len(provider.finished) != 4 {
				t.Errorf("there are %d matches, after decompiling %v", matches, provider.finished)
			}
		})
	}
}
