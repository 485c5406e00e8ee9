package snapshot

import (
	"sync"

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

// QueryIDs returns a function that gives what Query.ID would, for many questions under one target and binding.
// It encodes those two once, which is most of the work.
func QueryIDs(id target.Identity, binding profile.Binding) func(operation string, parameters canon.Value) QueryID {
	fixed := sync.OnceValues(func() (canon.Value, canon.Value) { return canon.MustMarshal(id), canon.MustMarshal(binding) })
	return func(operation string, parameters canon.Value) QueryID {
		target, binding := fixed()
		return QueryID("query_" + canon.Digest(canon.Object{"target": target, "binding": binding, "operation": canon.Quote(operation), "parameters": parameters}))
	}
}
