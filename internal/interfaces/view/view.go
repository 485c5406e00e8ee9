// Package view shortens a record for one reply. Nothing here is hashed or kept.
package view

import (
	"context"
	"math"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
)

// The views.
const (
	Full  = "full"
	Brief = "brief"
)

const (
	compactPage = 100  // the page size of a compact server
	maxRows     = 1000 // the most on a compact page, and the most places that are named one by one
)

// Params returns the arguments that shape the reply to an operation.
func Params(op ops.Operation) []ops.Param {
	params := []ops.Param{{Name: "view", Enum: []string{Full, Brief}, Help: "The whole Evidence record, or only its result and id"}}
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
	Handle bool   `json:"-"` // a Reply names its target
	// Changes leaves the unchanged functions out of a comparison of binaries, as the brief view does.
	Changes bool `json:"-"`

	bounded bool // a page must fit MaxReply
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
	if s.bounded = true; s.View == "" {
		s.View = Brief
	}
	if s.View == Brief && s.Limit == nil {
		s.Limit = new(compactPage)
	}
	return s
}

func (s Shape) paged() bool { return s.Offset != nil || s.Limit != nil || s.Filter != "" }

func (s Shape) offset() int {
	if s.Offset == nil {
		return 0
	}
	return *s.Offset
}

// Answer gets a record by execute, which calls a session, and returns its page. If the reply will show names,
// because it is brief or is for reading, they are gathered within that call.
func (s Shape) Answer(ctx context.Context, forReading bool, execute func(context.Context) (*evidence.Record, error)) (*Page, error) {
	var named *Page
	if forReading || s.View == Brief {
		ctx = session.WithPeek(ctx, func(r *evidence.Record, peek session.Peek) {
			named = s.Page(r)
			named.gatherNames(peek)
		})
	}
	record, err := execute(ctx)
	switch {
	case err != nil:
		return nil, err
	case named != nil && named.Record == record:
		return named, nil
	}
	return s.Page(record), nil
}
