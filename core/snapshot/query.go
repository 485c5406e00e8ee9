// Package snapshot holds the exact-match answer cache: query ids, a session's
// table of answers, and the file that the table is saved in.
package snapshot

import (
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
)

// QueryID names a question: "query_" and the SHA-256 of a Query's canonical JSON.
type QueryID string

// Query is the four things that make a question.
type Query struct {
	Target     target.Identity `json:"target"`
	Binding    profile.Binding `json:"binding"`
	Operation  string          `json:"operation"`
	Parameters canon.Value     `json:"parameters"`
}

// ID returns the query's id.
func (q Query) ID() QueryID { return QueryID("query_" + canon.Hash(q)) }
