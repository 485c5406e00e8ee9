package workflow

import (
	"context"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// Overview is the result of binary_overview.
type Overview struct {
	Document       string            `json:"document"`
	ImageBase      string            `json:"image_base,omitzero"` // if all segments agree
	Segments       []OverviewSegment `json:"segments"`
	SegmentCount   int               `json:"segment_count"`
	ProcedureCount int               `json:"procedure_count"`
	StringCount    int               `json:"string_count"`
}

// OverviewSegment is one memory block. Its end is exclusive.
type OverviewSegment struct {
	Name         string `json:"name"`
	Start        string `json:"start"`
	End          string `json:"end"`
	Length       uint64 `json:"length"`
	ImageBase    string `json:"image_base"`
	AddressSpace string `json:"address_space"`
}

func overview(ctx context.Context, r *run, _ canon.Value) (any, error) {
	var summary result.InventorySummary
	if _, err := r.ask(ctx, ops.ReadInventorySummary, nil, &summary); err != nil {
		return nil, err
	}
	o := Overview{Document: summary.Document, SegmentCount: len(summary.Segments), ProcedureCount: summary.ProcedureCount, StringCount: summary.StringCount}
	for _, s := range summary.Segments {
		// An end of 2^64 does not parse, and as zero gives the right length.
		start, _ := result.ParseAddress(s.Start)
		end, _ := result.ParseAddress(s.End)
		o.Segments = append(o.Segments, OverviewSegment{s.Name, s.Start, s.End, end.Offset - start.Offset, s.ImageBase, s.AddressSpace})
		o.ImageBase = s.ImageBase
	}
	if slices.ContainsFunc(o.Segments, func(s OverviewSegment) bool { return s.ImageBase != o.ImageBase }) {
		o.ImageBase = ""
	}
	return o, nil
}
