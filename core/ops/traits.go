package ops

import (
	"slices"

	"github.com/rea-conform/rea/core/canon"
)

// Traits are what a provider declares about itself.
type Traits struct {
	Operations map[string]Capability `json:"operations"`
	// SeveralDocuments is false for a provider that only ever holds one
	// document, where an omitted document counts as named.
	SeveralDocuments bool `json:"several_documents"`
	// Cursor is true for a provider whose current address can stand in for an omitted one.
	Cursor bool `json:"cursor"`
	// AdmitsSource is true for a provider that must accept the file before any answer is replayed.
	AdmitsSource bool `json:"admits_source"`
}

// Capability is what a provider declares about one operation.
type Capability struct {
	Effects     []Effect    `json:"effects"`
	CachePolicy CachePolicy `json:"cache_policy,omitzero"`
	// Unavailable, if not empty, says why the provider refuses the operation.
	Unavailable string `json:"unavailable,omitzero"`
	// Limitations are shown by `rea capabilities`.
	Limitations []string `json:"limitations,omitempty"`
}

// Effect is something that an operation does besides answering.
type Effect string

// The effects.
const (
	MutatesArtifact    Effect = "mutates_artifact"
	LaunchesProcess    Effect = "launches_process"
	MayWriteFilesystem Effect = "may_write_filesystem"
	ChangesPermissions Effect = "changes_permissions"
)

// CachePolicy is a provider's word on caching an operation. It may be empty.
type CachePolicy string

// The cache policies.
const (
	Snapshot CachePolicy = "snapshot"
	Live     CachePolicy = "live"
)

// Capability returns what follows from the row for any provider that serves it exactly.
func (op Operation) Capability() Capability {
	switch {
	case op.Mutates:
		return Capability{Effects: []Effect{MutatesArtifact}}
	case op.Stateful:
		return Capability{}
	}
	return Capability{CachePolicy: Snapshot}
}

// Has reports whether the operation has the effect.
func (c Capability) Has(effect Effect) bool { return slices.Contains(c.Effects, effect) }

// Refusal says why the provider cannot serve an operation, or is empty if it can.
// A composed operation that it does not declare needs all its parts.
func (t Traits) Refusal(operation string) string {
	if capability, declared := t.Operations[operation]; declared {
		return capability.Unavailable
	}
	op := findRow(operation)
	if op == nil || !op.Composed() {
		return "it lacks the operation."
	}
	for _, part := range op.Parts {
		if reason := t.Refusal(part); reason != "" {
			return "it needs " + part + ", and " + reason
		}
	}
	return ""
}

// Mutates reports whether an operation may edit the analysis.
func (t Traits) Mutates(operation string) bool {
	op := findRow(operation)
	return op != nil && op.Mutates || t.Operations[operation].Has(MutatesArtifact)
}

// foreign are operations that rea lacks, but that a recording of another engine may declare.
var foreign = []Operation{
	{Name: "health", Stateful: true},
	{Name: "current_address", Stateful: true},
	{Name: "current_procedure", Stateful: true},
	{Name: "current_document", Stateful: true},
	{Name: "goto_address", Stateful: true},
	{Name: "comment", Params: atCursor},
	{Name: "inline_comment", Params: atCursor},
	{Name: "next_address", Params: atCursor},
	{Name: "prev_address", Params: atCursor},
}

var atCursor = []Param{{Name: "address", Cursor: true}}

// Cacheable decides, before any provider runs, whether a call may be answered
// from the cache and stored in it, and says why.
func (t Traits) Cacheable(operation string, parameters canon.Value) (ok bool, why string) {
	op, _ := Find(operation)
	if i := slices.IndexFunc(foreign, func(op Operation) bool { return op.Name == operation }); i >= 0 {
		op = foreign[i]
	}
	_, scoped := op.Param("document")
	capability, declared := t.Operations[operation]
	switch {
	case op.Stateful:
		return false, "the operation is stateful"
	case scoped && t.SeveralDocuments && parameters.Get("document") == nil:
		return false, "the provider can hold several documents, and the call names none"
	case op.FollowsCursor(parameters):
		return false, "the operation defaults to the cursor, and the call names no address"
	case t.Mutates(operation):
		return false, "the operation mutates the analysis"
	case !declared && op.Composed():
		return t.partsCacheable(op)
	case !declared:
		return false, "the provider lacks the operation"
	case capability.CachePolicy == Live:
		return false, "the operation's cache policy is live"
	case capability.Has(ChangesPermissions):
		return false, "the operation changes permissions"
	case capability.CachePolicy != Snapshot && capability.Has(MayWriteFilesystem):
		return false, "the operation may write files, and its cache policy is not snapshot"
	}
	return true, "the call is exact and read-only"
}

func (t Traits) partsCacheable(op Operation) (ok bool, why string) {
	addressed := canon.Value(`{"address":""}`) // a part always names its address, and never a document
	for _, part := range op.Parts {
		if ok, why := t.Cacheable(part, addressed); !ok {
			return false, "it is composed from " + part + ", where " + why
		}
	}
	return true, "every part is exact and read-only"
}
