package workflow

import (
	"context"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// The status of an item or a node.
const (
	OK    = "ok"
	Error = "error"
)

// Batch is the result of batch_decompile.
type Batch struct {
	Items     []BatchItem `json:"items"`
	Total     int         `json:"total"`
	Succeeded int         `json:"succeeded"`
	Failed    int         `json:"failed"`
}

// BatchItem is one function's pseudocode, or the reason that it has none.
type BatchItem struct {
	Address    string         `json:"address"` // as given
	Procedure  BatchProcedure `json:"procedure"`
	Status     string         `json:"status"`
	Pseudocode string         `json:"pseudocode,omitzero"`
	Error      *fault.Error   `json:"error,omitzero"`
}

// BatchProcedure is the function that an item's name or address stands for.
type BatchProcedure struct {
	Status  string       `json:"status"` // resolved or unknown
	Address string       `json:"address,omitzero"`
	Name    string       `json:"name,omitzero"`
	Error   *fault.Error `json:"error,omitzero"`
}

func batchDecompile(ctx context.Context, r *run, parameters canon.Value) (any, error) {
	items, err := each(ctx, parameters.Get("addresses").Elements(), func(ctx context.Context, given canon.Value) (BatchItem, error) {
		return r.decompile(ctx, given.Text())
	})
	batch := Batch{Items: items, Total: len(items)}
	for _, item := range items {
		if item.Status == OK {
			batch.Succeeded++
		}
	}
	batch.Failed = batch.Total - batch.Succeeded
	return batch, err
}

func (r *run) decompile(ctx context.Context, given string) (item BatchItem, err error) {
	item = BatchItem{Address: given, Status: Error}
	if item.Procedure, err = r.identify(ctx, given); err != nil {
		item.Error, err = embed(err)
		item.Procedure = BatchProcedure{Status: "unknown", Error: item.Error}
		return item, err
	}
	if item.Pseudocode, item.Error, err = r.pseudocodeOf(ctx, given); item.Error == nil && err == nil {
		item.Status = OK
	}
	return item, err
}

// pseudocodeOf returns a function's pseudocode, or the failure that concerns it alone, or an error that ends the composition.
func (r *run) pseudocodeOf(ctx context.Context, procedure string) (text string, failure *fault.Error, err error) {
	var pseudocode *string
	switch _, err = r.ask(ctx, ops.ProcedurePseudoCode, with("procedure", procedure), &pseudocode); {
	case fault.Is(err, fault.ExecutionFailure):
		// The decompiler gave up on this function. An engine that stays dead fails the next item's lookup.
		if !evidence.Repeatable(err) {
			r.keepNotes(ops.ProcedurePseudoCode, evidence.DamagePrefix+"the decompiler failed in a way that may not recur.")
		}
		return "", fault.From(err), nil
	case err != nil:
		failure, err = embed(err)
		return "", failure, err
	case pseudocode == nil:
		return "", fault.Rejected(ops.BatchDecompile, fault.Unusable, "The function is an import or has no body, so it has no pseudocode."), nil
	}
	return *pseudocode, nil, nil
}

func (r *run) identify(ctx context.Context, given string) (BatchProcedure, error) {
	entry, err := r.entryOf(ctx, given)
	if err != nil {
		return BatchProcedure{}, err
	}
	var containment result.Containment
	if _, err := r.ask(ctx, ops.ResolveContainingProcedure, with("address", entry), &containment); err != nil {
		return BatchProcedure{}, err
	}
	identified := BatchProcedure{Status: "resolved", Address: entry}
	if containment.Procedure != nil {
		identified.Name = containment.Procedure.Name
	}
	return identified, nil
}

func (r *run) entryOf(ctx context.Context, procedure string) (entry string, err error) {
	_, err = r.ask(ctx, ops.ProcedureAddress, with("procedure", procedure), &entry)
	return entry, err
}
