package ghidra

import (
	"context"
	"errors"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
)

// askUnder puts a question about the program as a set of annotations makes it.
// The bridge knows the last few sets by their digest, so a large one is seldom sent.
func askUnder(ctx context.Context, e engine, set *annotations.Set, operation string, parameters canon.Value) (canon.Value, error) {
	if set.Len() == 0 {
		return e.ask(ctx, operation, parameters)
	}
	parameters = parameters.With("annotations", canon.Quote(set.Digest()))
	reply, err := e.ask(ctx, operation, parameters)
	if refused, ok := errors.AsType[*refusal](err); ok && refused.Code == "unknown_annotations" {
		reply, err = e.ask(ctx, operation, parameters.With("annotation_entries", canon.MustMarshal(set.Entries())))
	}
	if refused, ok := errors.AsType[*refusal](err); ok && refused.Code == "annotations" {
		var problems []annotations.Problem
		if err = decodeReply(refused.Data, &problems); err == nil {
			err = annotations.Inapplicable(problems...)
		}
	}
	return reply, err
}
