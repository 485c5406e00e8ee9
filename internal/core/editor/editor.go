// Package editor works out the edit operations for every provider.
//
// An edit never changes an engine. It reads under the annotations as they are, to find what the caller
// means, and then under the annotations as they will be, which both proves that they apply and gives the reply.
// So an edit that fails or is cancelled leaves nothing to undo.
package editor

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// Reader answers a read under a set of annotations.
type Reader func(ctx context.Context, under *annotations.Set, operation string, parameters canon.Value) (evidence.Answer, error)

// Edit is one edit operation, whose parameters are normalized and hold addresses in place of the names that rea resolves.
type Edit struct {
	Operation  string
	Parameters canon.Value
	Before     *annotations.Set
	Read       Reader
	Lasting    bool // the outcome will be saved in a file
}

// Outcome is what a successful edit leads to.
type Outcome struct {
	Change annotations.Change
	After  *annotations.Set
	Result canon.Value
	// Limitations are those of the last read, from which the result comes.
	Limitations []string
}

var handlers = map[string]func(*run) (any, error){
	ops.AnnotateFunction:  handle(ops.AnnotateFunctionOp, (*run).annotateFunction),
	ops.AnnotateVariable:  handle(ops.AnnotateVariableOp, (*run).annotateVariable),
	ops.AnnotateAddress:   handle(ops.AnnotateAddressOp, (*run).annotateAddress),
	ops.DefineDataTypes:   handle(ops.DefineDataTypesOp, (*run).defineTypes),
	ops.SetAddressName:    handle(ops.SetAddressNameOp, (*run).setName),
	ops.SetAddressesNames: handle(ops.SetAddressesNamesOp, (*run).setNames),
}

// Operations returns the names of the edit operations.
func Operations() []string { return slices.Sorted(maps.Keys(handlers)) }

func handle[P, R any](op ops.Typed[P, R], do func(*run, P) (any, error)) func(*run) (any, error) {
	return func(r *run) (any, error) {
		params, err := op.Decode(r.Parameters)
		if err != nil {
			return nil, err
		}
		return do(r, params)
	}
}

// run is an edit in progress.
type run struct {
	Edit
	Outcome
	ctx context.Context
}

// Run works out an edit. It changes nothing: the caller keeps the outcome.
func (e Edit) Run(ctx context.Context) (Outcome, error) {
	r := &run{Edit: e, Outcome: Outcome{After: e.Before}, ctx: ctx}
	reply, err := handlers[e.Operation](r)
	if err != nil {
		return Outcome{}, r.explain(err)
	}
	r.Result, err = canon.Marshal(reply)
	return r.Outcome, err
}

// read asks about the annotations as they stand, so before any change is proposed it asks about the old ones.
func (r *run) read(operation string, parameters, into any) error {
	answer, err := r.Read(r.ctx, r.After, operation, canon.MustMarshal(parameters))
	if err != nil {
		return err
	}
	r.Limitations = answer.Limitations
	return answer.Result.Decode(into)
}

func (r *run) propose(change annotations.Change) (err error) {
	r.Change = change
	if r.After, err = r.Before.Apply(change); err != nil {
		return r.refuse("%s.", capitalized(err.Error()))
	}
	return nil
}

func (r *run) refuse(format string, args ...any) error {
	return fault.Rejected(r.Operation, fault.Unusable, format, args...)
}

func capitalized(text string) string {
	first, size := utf8.DecodeRuneInString(text)
	return string(unicode.ToUpper(first)) + text[size:]
}

// explain words a read's error as the edit's own.
func (r *run) explain(err error) error {
	problems := annotations.ProblemsOf(err)
	switch e := *fault.From(err); {
	case problems != nil && r.After != r.Before:
		if i := slices.IndexFunc(problems, func(p annotations.Problem) bool { return r.proposes(p.ID) }); i >= 0 {
			return r.refuse("%s", problems[i].Reason)
		}
		entry := fmt.Sprintf("the annotation %q", problems[0].ID)
		if line := r.After.LineOf(problems[0].ID); line > 0 {
			entry += fmt.Sprintf(" in line %d", line)
		}
		return r.refuse("The edit was not made, since %s would not apply with it: %s", entry, problems[0].Reason)
	case e.Code == fault.InvalidRequest && e.Details.Get("operation") != nil:
		e.Details = e.Details.With("operation", canon.Quote(r.Operation))
		return &e
	}
	return err
}

func (r *run) proposes(id string) bool {
	return slices.ContainsFunc(r.Change.Facts, func(f annotations.Fact) bool { return f.String() == id }) ||
		slices.ContainsFunc(r.Change.Declared, func(d annotations.Declaration) bool { return d.Name == id })
}

// given holds the values that a caller gave about one address or variable. Nil is left out.
type given map[annotations.Kind]*string

func (g given) facts(about annotations.Key) (facts []annotations.Fact) {
	for _, kind := range []annotations.Kind{annotations.Name, annotations.Signature, annotations.Type, annotations.Comment, annotations.InlineComment} {
		if about.Kind = kind; g[kind] != nil {
			facts = append(facts, annotations.Fact{Key: about, Value: *g[kind]})
		}
	}
	return facts
}

func (r *run) effects() result.AnnotationEffects {
	if r.Lasting {
		return result.AnnotationEffects{Scope: "annotations-file", PersistsAfterClose: true}
	}
	return result.AnnotationEffects{Scope: "session-analysis-database"}
}

// annotated returns what the annotations now say about an address or a variable.
func (r *run) annotated(about annotations.Key) result.Annotated {
	value := func(kind annotations.Kind) *string {
		if about.Kind = kind; r.After.Get(about) == "" {
			return nil
		}
		return new(r.After.Get(about))
	}
	return result.Annotated{
		Address: about.Address.String(), Variable: about.Variable,
		Name: value(annotations.Name), Type: value(annotations.Type), Comment: value(annotations.Comment),
	}
}

// showing returns the reply to an edit that a function's pseudocode shows.
func (r *run) showing(about annotations.Key, entry string) (result.Edit, error) {
	reply := result.Edit{Annotations: r.annotated(about), Effects: r.effects()}
	err := r.read(ops.ProcedurePseudoCode, ops.FunctionParams{Procedure: entry}, &reply.Pseudocode)
	return reply, err
}
