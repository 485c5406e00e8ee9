package ghidra

import (
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
)

// refusal is the bridge's reply to a question that does not fit the program.
type refusal struct {
	Code    string      `json:"reason"`
	Message string      `json:"-"`
	Data    canon.Value `json:"details"`
}

func (r *refusal) Error() string { return r.Message }

// explain words a refusal for the user.
func (r *refusal) explain(operation string) error {
	switch r.Code {
	case "not_found", "ambiguous":
		return r.explainLookup(operation)
	case "invalid_request":
		return fault.Rejected(operation, fault.Unusable, "%s", r.Message)
	case "unsupported_target":
		return fault.Unsupported(ID, operation, r.Message)
	case "resource_constraint":
		return fault.New(fault.ResourceConstraint, "%s", r.Message).Remedy("Ask for less, or use a simpler pattern.")
	case "undecompilable": // two decompilers have said so, which makes it an answer about the function
		return fault.New(fault.ExecutionFailure, "%s", r.Message).
			Remedy("Run `rea doctor`. If only one function fails, procedure_assembly can still show it.")
	}
	// Having a cause keeps a recorder from taking it for an answer.
	return fault.New(fault.ExecutionFailure, "%w", r).Remedy("Try again. If it fails the same way, run `rea doctor`.")
}

// failedLookup is the data of a not_found or ambiguous refusal.
type failedLookup struct {
	Subject    string             `json:"subject"`
	Query      string             `json:"query"`
	Known      []string           `json:"known"`
	Candidates []lookup.Candidate `json:"candidates"`
}

// respelled returns the request with the name that Ghidra has in place of one that it did not find.
func (r *refusal) respelled(request session.Request) (_ session.Request, ok bool) {
	var failed failedLookup
	if r.Code != "not_found" || r.Data.Decode(&failed) != nil {
		return request, false
	}
	name, ok := lookup.Respell(failed.Query, failed.Known)
	op, _ := ops.Find(request.Operation)
	request.Parameters = op.RewritePlaces(request.Parameters, func(ops.Param, string) string { return name })
	return request, ok
}

func (r *refusal) explainLookup(operation string) error {
	var failed failedLookup
	if err := decodeReply(r.Data, &failed); err != nil {
		return err
	}
	if r.Code == "ambiguous" {
		return lookup.Ambiguous(operation, failed.Query, failed.Candidates)
	}
	return lookup.NotFound(operation, failed.Subject, failed.Query, failed.Known)
}
