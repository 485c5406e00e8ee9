package quick_test

import (
	"context"
	"os"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider/ghidra"
)

// liveGhidra returns a provider that keeps nothing about a target, or skips the test.
func liveGhidra(t *testing.T) *ghidra.Provider {
	t.Helper()
	full := ghidra.New(ghidra.Options{})
	if !full.Describe().Installed {
		if os.Getenv("REA_TEST_REQUIRE_GHIDRA") != "" {
			t.Fatal("Ghidra was not found")
		}
		t.Skip("Ghidra was not found; set GHIDRA_INSTALL_DIR")
	}
	return full
}

func open(t *testing.T, provider session.Provider, path string) *session.Session {
	t.Helper()
	s := session.New(session.Config{Providers: []session.Registration{{ID: "tested", Provider: provider}}})
	if _, err := s.Open(t.Context(), session.OpenRequest{Path: path, ProviderID: "tested"}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := s.Close(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return s
}

func request(operation string, parameters any) session.Request {
	if parameters == nil {
		return session.Request{Operation: operation}
	}
	return session.Request{Operation: operation, Parameters: canon.MustMarshal(parameters)}
}

func ask[T any](t *testing.T, s *session.Session, operation string, parameters any) (answer T) {
	t.Helper()
	record, err := s.Execute(t.Context(), request(operation, parameters))
	if err == nil {
		err = record.Result.Decode(&answer)
	}
	if err != nil {
		t.Fatal(err)
	}
	return answer
}
