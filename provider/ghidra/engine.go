package ghidra

import (
	"context"

	"github.com/rea-conform/rea/core/canon"
)

// engine answers questions about one analysed program.
type engine interface {
	ask(ctx context.Context, operation string, parameters canon.Value) (canon.Value, error)
}

// refusal is the bridge's reply to a question that does not fit the program.
type refusal struct {
	Code    string      `json:"code"`
	Message string      `json:"message"`
	Data    canon.Value `json:"data"`
}

func (r *refusal) Error() string { return r.Message }
