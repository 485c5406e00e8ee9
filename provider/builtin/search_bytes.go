package builtin

import (
	"bytes"
	"context"
	"math"

	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

func searchBytes(q *question, p ops.SearchBytesParams) (result.ByteSearch, error) {
	pattern, err := lookup.ParseBytePattern(p.Pattern, p.Mask)
	if err != nil {
		return result.ByteSearch{}, q.reject("The pattern is unusable: %w.", err)
	}
	search := lookup.ByteSearch{TargetSHA256: q.target.SHA256, ProfileDigest: q.terms.Profile.Digest, Parameters: q.parameters}
	cursor, err := search.Resume()
	if err != nil {
		return result.ByteSearch{}, err
	}
	first, last, err := q.searchBounds(p)
	if err != nil {
		return result.ByteSearch{}, err
	}
	resume, err := q.addressOr(cursor, first)
	if err != nil {
		return result.ByteSearch{}, err
	}
	page := result.ByteSearch{Complete: true}
	for i := range q.image.Sections {
		s := &q.image.Sections[i]
		start, end := max(s.Addr, first.Offset), min(s.End()-1, last.Offset)
		if start > end || first.Space != "" {
			continue
		}
		searched := result.SearchedRange{Segment: s.Name, Start: result.FormatAddress(start), End: result.FormatAddress(end), Bytes: jsonSize(end - start + 1)}
		if s.Bytes == nil {
			page.Searched.SkippedUninitialized = append(page.Searched.SkippedUninitialized, searched)
			continue
		}
		page.Searched.Blocks = append(page.Searched.Blocks, searched)
		page.Searched.Bytes += searched.Bytes
		for addr := max(start, resume.Offset); page.Complete && addr <= end; addr++ {
			skipped := indexPattern(q.ctx, s.Bytes[addr-s.Addr:end-s.Addr+1], pattern)
			if skipped < 0 {
				break
			}
			addr += uint64(skipped)
			if len(page.Matches) == p.Limit {
				page.Complete, page.NextCursor = false, new(search.Cursor(result.FormatAddress(addr)))
			} else {
				page.Matches = append(page.Matches, q.byteMatch(s, addr))
			}
		}
	}
	return page, q.ctx.Err()
}

// searchBounds gives the first and the last address to search. One that is left
// out is the edge of the other's address space.
func (q *question) searchBounds(p ops.SearchBytesParams) (first, last result.Address, err error) {
	if last, err = q.addressOr(p.End, result.Address{Offset: math.MaxUint64}); err != nil {
		return first, last, err
	}
	if first, err = q.addressOr(p.Start, result.Address{Space: last.Space}); err != nil {
		return first, last, err
	}
	if p.End == "" {
		last.Space = first.Space
	}
	if first.Space != last.Space || first.Offset > last.Offset {
		err = q.reject("The start and the end must be in one address space, with the start first.")
	}
	return first, last, err
}

func (q *question) addressOr(text string, absent result.Address) (result.Address, error) {
	if text == "" {
		return absent, nil
	}
	return q.parseAddress(text)
}

func (q *question) byteMatch(s *objfile.Section, addr uint64) result.ByteMatch {
	match := result.ByteMatch{Address: result.FormatAddress(addr), Segment: s.Name, FileOffset: new(q.fileOffset(s, addr))}
	if f := q.program.FunctionContaining(addr); f != nil {
		match.Procedure = &result.ProcedureRef{Address: entryOf(f), Name: q.program.FunctionName(f)}
	}
	return match
}

// indexPattern returns where the pattern first matches in b, or -1. It skips
// ahead to the longest run of exact bytes.
func indexPattern(ctx context.Context, b []byte, pattern lookup.BytePattern) int {
	var anchorAt, anchorSize, run int
	for i, mask := range pattern.Mask {
		run++
		if mask != 0xff {
			run = 0
		} else if run > anchorSize {
			anchorAt, anchorSize = i+1-run, run
		}
	}
	for at := 0; at+len(pattern.Bytes) <= len(b) && ctx.Err() == nil; at++ {
		skipped := bytes.Index(b[at+anchorAt:], pattern.Bytes[anchorAt:anchorAt+anchorSize])
		if at += skipped; skipped < 0 || at+len(pattern.Bytes) > len(b) {
			break
		}
		matched := 0
		for matched < len(pattern.Bytes) && b[at+matched]&pattern.Mask[matched] == pattern.Bytes[matched] {
			matched++
		}
		if matched == len(pattern.Bytes) {
			return at
		}
	}
	return -1
}
