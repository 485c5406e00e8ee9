package ghidra

import (
	"context"
	"encoding/hex"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
)

func searchBytes(ctx context.Context, e engine, search lookup.ByteSearch) (session.Answer, error) {
	pattern, err := lookup.ParseBytePattern(search.Parameters.Get("pattern").Text(), search.Parameters.Get("mask").Text())
	if err != nil {
		return session.Answer{}, fault.Rejected(ops.SearchBytes, fault.Unusable, "The pattern is unusable: %w.", err)
	}
	resume, err := search.Resume()
	if err != nil {
		return session.Answer{}, err
	}
	question := search.Parameters.
		With("bytes", canon.Quote(hex.EncodeToString(pattern.Bytes))).
		With("mask", canon.Quote(hex.EncodeToString(pattern.Mask)))
	if resume != "" {
		question = question.With("resume", canon.Quote(resume))
	}
	reply, err := e.ask(ctx, ops.SearchBytes, question)
	if err != nil {
		return session.Answer{}, err
	}
	page, err := complete(reply, func(page *result.ByteSearch) {
		next := reply.Get("next").Text()
		if page.Complete = next == ""; !page.Complete {
			cursor := search.Cursor(next)
			page.NextCursor = &cursor
		}
	})
	return session.Answer{Result: page, Raw: page}, err
}
