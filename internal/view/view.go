// Package view shortens a record for one reply. Nothing here is hashed or kept.
package view

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/workflow"
)

// The views.
const (
	Full  = "full"
	Brief = "brief"
)

const (
	compactPage = 100 // the page size of a compact server
	maxNotes    = 20  // a call graph has notes about each of its functions
)

// Params returns the arguments that shape the reply to an operation.
func Params(op ops.Operation) []ops.Param {
	params := []ops.Param{{Name: "view", Enum: []string{Full, Brief}, Help: "brief gives only the essentials"}}
	if op.Lists {
		params = append(params,
			ops.Param{Name: "offset", Kind: ops.Int, Max: math.MaxInt32, Help: "Rows to skip"},
			ops.Param{Name: "limit", Kind: ops.Int, Min: 1, Max: math.MaxInt32, Help: "Most rows to return"})
	}
	return params
}

// Shape says how to shorten a reply. The zero value leaves the record whole.
type Shape struct {
	View   string `json:"view"`
	Offset *int   `json:"offset"`
	Limit  *int   `json:"limit"`
	Filter string `json:"-"` // keeps the rows whose value holds this text, in any case
}

// Take removes the shaping arguments from a call's arguments.
func Take(op ops.Operation, arguments canon.Value) (shape Shape, rest canon.Value, err error) {
	shaping, given := ops.Operation{Name: op.Name, Params: Params(op)}, canon.Value("{}")
	for _, param := range shaping.Params {
		if value := arguments.Get(param.Name); value != nil {
			given, arguments = given.With(param.Name, value), arguments.With(param.Name, nil)
		}
	}
	if given, err = shaping.Normalize(given); err == nil {
		err = given.Decode(&shape)
	}
	return shape, arguments, err
}

// Compact returns the shape with brief and paged in place of whatever was not asked for.
func (s Shape) Compact() Shape {
	if s.View == "" {
		s.View = Brief
	}
	if s.View == Brief && s.Limit == nil {
		s.Limit = new(compactPage)
	}
	return s
}

func (s Shape) paged() bool { return s.Offset != nil || s.Limit != nil || s.Filter != "" }

// Reply is a brief or paged answer.
type Reply struct {
	EvidenceID  evidence.ID `json:"evidence_id"`
	Result      canon.Value `json:"result"`
	Total       *int        `json:"total,omitzero"`
	NextOffset  *int        `json:"next_offset,omitzero"`
	Limitations []string    `json:"limitations"`
}

// Apply returns the record, or the Reply that the shape asks for.
func (s Shape) Apply(r *evidence.Record) canon.Value {
	if s.View != Brief && !s.paged() {
		return canon.Join(r)
	}
	reply := s.Page(r)
	if s.View == Brief {
		reply.Result, reply.Limitations = brief(r.Operation, reply.Result), Particular(r)
	}
	return canon.MustMarshal(reply)
}

// Page returns the rows that the shape selects, in full.
func (s Shape) Page(r *evidence.Record) Reply {
	reply := Reply{EvidenceID: r.ID, Result: r.Result, Limitations: r.ShownLimitations()}
	if !s.paged() || !r.Result.IsArray() {
		return reply
	}
	var rows canon.Array[canon.Value]
	wanted := strings.ToLower(s.Filter)
	for _, row := range r.Result.Elements() {
		if wanted == "" || strings.Contains(strings.ToLower(row.Text()+row.Get("value").Text()+row.Get("name").Text()), wanted) {
			rows = append(rows, row)
		}
	}
	start, end := 0, len(rows)
	if s.Offset != nil {
		start = min(*s.Offset, end)
	}
	if s.Limit != nil && *s.Limit < end-start {
		end = start + *s.Limit
		reply.NextOffset = &end
	}
	reply.Total, reply.Result = new(len(rows)), canon.Join(rows[start:end])
	return reply
}

// foundNothing reports whether an answer is a "no", which a limit of the provider could explain.
func foundNothing(r *evidence.Record) bool {
	switch v := r.Result; r.Operation {
	case ops.TraceFeature:
		return workflow.IsEmpty(v.Get("references"))
	case ops.FindXrefsToName:
		return workflow.IsEmpty(v.Get("xrefs"))
	case ops.SearchBytes:
		return workflow.IsEmpty(v.Get("matches"))
	case ops.ProcedureReferences:
		return workflow.IsEmpty(v.Get("references"))
	case ops.TraceCallPath:
		return !v.Get("goal").IsNull() && workflow.IsEmpty(v.Get("traversal_path"))
	case ops.GetCallGraph:
		return v.Get("graph", "1") == nil
	default:
		return v.IsArray() && workflow.IsEmpty(v)
	}
}

// Particular returns the limitations that are about this one answer. It leaves out those that
// every answer to the operation carries, unless nothing was found: they say what was searched.
func Particular(r *evidence.Record) []string {
	var notes []string
	for _, gap := range r.Coverage.Get("limitations").Elements() {
		notes = append(notes, gap.Text())
	}
	if reason := r.Coverage.Get("reason").Text(); reason != "" {
		notes = append(notes, reason)
	}
	var standing []string
	empty := foundNothing(r)
	for _, text := range r.ShownLimitations() {
		if start := strings.Index(text, result.NotePrefix); start >= 0 && !evidence.IsDamage(text) {
			// Each part of a composed answer repeats a note about the whole file. One past the limit is only counted.
			if !slices.Contains(notes[:min(len(notes), maxNotes)], text[start:]) {
				notes = append(notes, text[start:])
			}
		} else if empty || evidence.IsDamage(text) || text == evidence.EditedSentence || text == evidence.ReplaySentence {
			standing = append(standing, text)
		}
	}
	if more := len(notes) - maxNotes; more > 1 {
		notes = append(notes[:maxNotes], fmt.Sprintf("The full record has %d more such notes.", more))
	}
	return append(notes, standing...)
}
