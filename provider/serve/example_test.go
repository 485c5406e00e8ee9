package serve_test

import (
	"context"
	"fmt"
	"log"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider/serve"
)

// symbols is what the handlers work on.
type symbols map[string]uint64

func procedureAddress(_ context.Context, s symbols, params ops.ProcedureParams) (string, error) {
	address, known := s[params.Procedure]
	if !known {
		return "", lookup.NotFound(ops.ProcedureAddress, "function", params.Procedure, nil)
	}
	return result.FormatAddress(address), nil
}

func Example() {
	handlers := serve.Handlers[symbols]{
		serve.Result(ops.ProcedureAddressOp, procedureAddress, "Any symbol is taken for a function."),
		serve.Refuse[symbols](ops.ProcedurePseudoCodeOp, "it has no decompiler."),
	}
	request := session.Request{Operation: ops.ProcedureAddress, Parameters: canon.Value(`{"procedure":"main"}`)}
	answer, err := handlers.Call(context.Background(), "symbols", symbols{"main": 0x1139}, request)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(answer.Result, answer.Limitations)
	fmt.Println(handlers.Traits().Refusal(ops.BatchDecompile))
	// Output:
	// "0x1139" [Any symbol is taken for a function.]
	// it needs procedure_pseudo_code, and it has no decompiler.
}
