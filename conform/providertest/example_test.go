package providertest_test

import (
	"bytes"
	"context"
	"debug/macho"
	"fmt"
	"log"
	"testing"

	"github.com/rea-conform/rea/conform/providertest"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/serve"
)

// symbols is a provider that finds a function in a Mach-O symbol table.
type symbols struct{}

var identity = profile.Provider{ID: "symbols", Name: "Symbol table", Version: "1"}

// The provider serves what it has handlers for.
var handlers = serve.Handlers[analysis]{
	serve.Result(ops.ProcedureAddressOp, procedureAddress, "Any symbol is taken for a function."),
}

func (symbols) Describe() session.Description {
	return session.Description{Provider: identity, Traits: handlers.Traits(), Installed: true}
}

func (symbols) Bind(t target.Target) (session.Analysis, error) {
	if t.Format != target.MachO {
		return nil, fault.New(fault.UnsupportedTarget, "%s is not a Mach-O file.", t.Path).Remedy("Choose another provider.")
	}
	return analysis{t}, nil
}

type analysis struct{ target target.Target }

func (analysis) Terms() session.Terms {
	return session.Terms{Traits: handlers.Traits(), Profile: profile.New(identity, map[string]string{"resolution": "exact-symbol-v1"})}
}

func (a analysis) Call(ctx context.Context, request session.Request) (session.Answer, error) {
	return handlers.Call(ctx, identity.ID, a, request)
}

func procedureAddress(_ context.Context, a analysis, params ops.ProcedureParams) (string, error) {
	var image bytes.Buffer
	if err := a.target.CopyTo(&image); err != nil {
		return "", err
	}
	file, err := macho.NewFile(bytes.NewReader(image.Bytes()))
	if err != nil || file.Symtab == nil {
		return "", fault.New(fault.UnsupportedTarget, "%s has no readable symbol table.", a.target.Path).Remedy("Choose another provider.")
	}
	var names []string
	for _, symbol := range file.Symtab.Syms {
		if symbol.Name == params.Procedure && symbol.Sect != 0 {
			return result.FormatAddress(symbol.Value), nil
		}
		names = append(names, symbol.Name)
	}
	return "", lookup.NotFound(ops.ProcedureAddress, "function", params.Procedure, names)
}

func (analysis) Close() error { return nil }

func TestContract(t *testing.T) { providertest.Run(t, symbols{}) }

// A session gives any provider its ids and its cache.
func Example() {
	ctx := context.Background()
	s := session.New(session.Config{Providers: []session.Registration{{ID: identity.ID, Provider: symbols{}}}})
	if _, err := s.Open(ctx, session.OpenRequest{Path: "../../fixtures/ledger-arm64-O1"}); err != nil {
		log.Fatal(err)
	}
	defer s.Close(ctx)
	for range 2 {
		record, err := s.Execute(ctx, session.Request{Operation: ops.ProcedureAddress, Parameters: canon.Value(`{"procedure":"_grade"}`)})
		if err != nil {
			log.Panic(err)
		}
		fmt.Println(record.Result, record.Replayed)
	}
	// Output:
	// "0x100000650" false
	// "0x100000650" true
}
