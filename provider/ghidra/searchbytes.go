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

func searchBytes(ctx context.Context, q question, params ops.SearchBytesParams) (session.Answer, error) {
	search := lookup.ByteSearch{TargetSHA256: q.target.SHA256, ProfileDigest: q.profile.Digest, Parameters: q.Parameters}
	pattern, err := lookup.ParseBytePattern(params.Pattern, params.Mask)
	if err != nil {
		return session.Answer{}, fault.Rejected(ops.SearchBytes, fault.Unusable, "The pattern is unusable: %w.", err)
	}
	resume, err := search.Resume()
	if err != nil {
		return session.Answer{}, err
	}
	asked := q.Parameters.
		With("bytes", canon.Quote(hex.EncodeToString(pattern.Bytes))).
		With("mask", canon.Quote(hex.EncodeToString(pattern.Mask)))
	if resume != "" {
		asked = asked.With("resume", canon.Quote(resume))
	}
	reply, err := q.ask(ctx, asked)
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
