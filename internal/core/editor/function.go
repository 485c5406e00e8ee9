package editor

import (
	"slices"
	"strings"
	"unicode"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/core/pseudocode"
)

// entryOf finds a function that has code.
func (r *run) entryOf(function ops.FunctionParams) (entry result.Address, err error) {
	var text string
	if err := r.read(ops.ProcedureAddress, function, &text); err != nil {
		return entry, err
	}
	if entry, err = result.ParseAddress(text); err != nil || entry.Space != result.ExternalSpace {
		return entry, err
	}
	if err := r.read(ops.AddressName, ops.AddressParams{Address: text}, &text); err != nil {
		return entry, err
	}
	return entry, r.refuse("%s is an import, which has no code to annotate.", text)
}

func (r *run) annotateFunction(p ops.AnnotateParams) (any, error) {
	entry, err := r.entryOf(p.FunctionParams)
	if err != nil {
		return nil, err
	}
	function := ops.FunctionParams{Procedure: entry.String()}
	facts := given{
		annotations.Name: p.Name, annotations.Signature: p.Signature, annotations.Comment: p.Comment, annotations.InlineComment: p.InlineComment,
	}.facts(annotations.Key{Address: entry})
	if p.Signature != nil && *p.Signature == "" {
		if facts, err = r.withoutSignature(entry, facts); err != nil {
			return nil, err
		}
	}
	if err := r.propose(annotations.Change{Facts: facts}); err != nil {
		return nil, err
	}
	var reply struct {
		Annotations result.Annotations       `json:"annotations"`
		Dossier     canon.Value              `json:"dossier"` // large, so never decoded
		Effects     result.AnnotationEffects `json:"effects"`
	}
	if err := r.read(ops.AnalyzeFunction, function, &reply.Dossier); err != nil {
		return nil, err
	}
	reply.Annotations, reply.Effects = result.Annotations{Address: entry.String(), Name: reply.Dossier.Get("procedure", "name").Text()}, r.effects()
	var comments []result.Comment
	err = reply.Dossier.Get("comments").Decode(&comments)
	for _, comment := range comments {
		switch {
		case comment.Address != entry.String():
		case comment.Kind == "inline":
			reply.Annotations.InlineComment = &comment.Text
		default:
			reply.Annotations.Comment = &comment.Text
		}
	}
	return reply, err
}

// withoutSignature adds where the parameters live once a signature no longer says so, if any of them is annotated.
func (r *run) withoutSignature(entry result.Address, facts []annotations.Fact) ([]annotations.Fact, error) {
	bare := slices.Clone(facts)
	for _, fact := range r.Before.At(entry) {
		if fact.IsParameter() {
			bare = append(bare, annotations.Fact{Key: fact.Key})
		}
	}
	if len(bare) == len(facts) {
		return facts, nil
	}
	if err := r.propose(annotations.Change{Facts: bare}); err != nil {
		return nil, err
	}
	var found result.Variables
	err := r.read(ops.ListVariables, ops.FunctionParams{Procedure: entry.String()}, &found)
	return append(facts, parametersFact(entry, found)), err
}

func parametersFact(entry result.Address, found result.Variables) annotations.Fact {
	return annotations.Fact{Key: annotations.Key{Address: entry, Kind: annotations.Parameters}, Value: found.Parameters}
}

func (r *run) annotateVariable(p ops.VariableParams) (any, error) {
	entry, err := r.entryOf(p.FunctionParams)
	if err != nil {
		return nil, err
	}
	function := ops.FunctionParams{Procedure: entry.String()}
	var found result.Variables
	if err := r.read(ops.ListVariables, function, &found); err != nil {
		return nil, err
	}
	about, err := r.keyOf(entry, p.Variable, found.Variables)
	if err != nil {
		return nil, err
	}
	facts := given{annotations.Name: p.Name, annotations.Type: p.Type}.facts(about)
	about.Kind = annotations.Name
	switch pinned, named := parametersFact(entry, found), r.Before.Get(about); {
	case about.IsParameter() && r.Before.Get(pinned.Key) == "":
		facts = append(facts, pinned)
	case about.Variable == "" || p.Name != nil:
	case *p.Type != "" && named == "" && pseudocode.IsTemporary(p.Variable): // a type alone would cost the variable the name that the caller knows it by
		facts = append(facts, annotations.Fact{Key: about, Value: p.Variable})
	case *p.Type == "" && pseudocode.IsTemporary(named):
		facts = append(facts, annotations.Fact{Key: about})
	}
	if err := r.propose(annotations.Change{Facts: facts}); err != nil {
		return nil, err
	}
	if p.Name != nil && *p.Name != "" && about.Variable != "" {
		if err := r.read(ops.ListVariables, function, &found); err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(found.Variables, func(v result.Variable) bool { return v.Name == *p.Name }) {
			return nil, r.refuse("The decompiler would not show the name %.80q for %.80s, so the edit was not made.", *p.Name, p.Variable)
		}
	}
	return r.showing(about, function.Procedure)
}

// keyOf finds a variable by its name in the pseudocode. One that is annotated
// may no longer be shown, so it also answers to the name or the place in the file.
func (r *run) keyOf(entry result.Address, name string, shown []result.Variable) (key annotations.Key, err error) {
	var names []string
	for _, v := range shown {
		switch names = append(names, v.Name); {
		case v.Name != name && strings.Map(legalInC, v.Name) != name:
		case v.Place != "":
			return annotations.Key{Address: entry, Variable: v.Place}, nil
		default:
			key.Address, err = result.ParseAddress(v.Address)
			return key, err
		}
	}
	for _, fact := range r.Before.At(entry) {
		if fact.Variable != "" && (fact.Variable == name || fact.Kind == annotations.Name && fact.Value == name) {
			return fact.Key, nil
		}
	}
	if address, generated := lookup.GeneratedAddress(name); generated {
		return annotations.Key{Address: result.Address{Offset: address}}, nil
	}
	return key, lookup.NotFound(r.Operation, "variable", name, names).Remedy("Give the name that the variable has in the pseudocode now; names such as iVar1 can change with each edit.")
}

// legalInC spells a name as pseudocode does.
func legalInC(r rune) rune {
	if unicode.IsLetter(r) || unicode.IsDigit(r) {
		return r
	}
	return '_'
}
