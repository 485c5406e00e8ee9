package ghidra

import (
	"context"
	"errors"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin"
)

// OnDemand is Ghidra's decompiler without its loader and its analysis, for another provider to build on.
// It works from the built-in provider's atlas, one function at a time, and shares nothing between questions.
type OnDemand struct {
	session.Engine
	// Installation is what a profile must say of the engine.
	Installation Installation
	// Build fingerprints the bridge, the engine and the reading. It is empty if nothing may be kept.
	Build string

	analysis    *analysis
	annotations *annotations.Set
}

// Installation identifies a Ghidra.
type Installation struct {
	Version string
	engineFacts
}

// AddTo adds the facts to the parameters of a profile.
func (in Installation) AddTo(parameters canon.Value) canon.Value {
	facts := canon.MustMarshal(in.engineFacts)
	return parameters.With("engine_build", facts.Get("engine_build")).With("extensions", facts.Get("extensions"))
}

// InstallationOf returns the Ghidra that a saved profile describes.
func InstallationOf(saved profile.Profile) Installation {
	found := Installation{Version: saved.Provider.Version}
	_ = saved.Parameters.Decode(&found.engineFacts) // a profile that lacks these facts then does not match
	return found
}

// AnalysisSetting returns the name of a variable that the user has set to steer Ghidra's analysis, or "".
func (p *Provider) AnalysisSetting() string {
	for _, name := range []string{languageVariable, compilerVariable, analyzersVariable} {
		if p.env(name) != "" {
			return name
		}
	}
	return ""
}

// OnDemand readies the decompiler for a target. Ghidra starts with the first question.
func (p *Provider) OnDemand(t target.Target, reading *builtin.Reading) (*OnDemand, error) {
	l, engine, build, err := p.newLauncher(t)
	if err != nil {
		return nil, err
	}
	l.atlas = func(ctx context.Context) (*builtin.Atlas, error) { return reading.Atlas(ctx, ops.ProcedurePseudoCode) }
	terms := reading.Terms() // which, with the build, are the key of the worker
	if terms.Build == "" || build == "" {
		terms.Build = ""
	} else {
		terms.Build += " " + build
	}
	a := newAnalysis(l, terms, p.workers && terms.Build != "")
	return &OnDemand{a, Installation{p.survey().version, engine}, terms.Build, a, nil}, nil
}

// Under returns the same decompiler, answering under other annotations.
func (d *OnDemand) Under(set *annotations.Set) *OnDemand {
	under := *d
	under.annotations = set
	return &under
}

// Close ends a Ghidra that is not a worker.
func (d *OnDemand) Close() error { return d.analysis.Close() }

// Decompilation is what the decompiler made of a function.
type Decompilation struct {
	// Pseudocode is nil if the function has no code.
	Pseudocode *string  `json:"pseudocode"`
	Warnings   []string `json:"warnings"`
	// Reached holds the instructions that the pseudocode stands for.
	Reached []builtin.Range `json:"-"`

	// The rest are members of a dossier, and are there only if its facets were asked for.
	Signature canon.Value `json:"signature"`
	Locals    canon.Value `json:"locals"`
	NativeAPI canon.Value `json:"native_api"`
	ValueFlow canon.Value `json:"native_value_flow"`
}

// Decompile decompiles the function with an entry in the image. An error is reported in the operation's name.
// If the decompiler gives up on the function, the error is an execution_failure that is evidence.Repeatable.
func (d *OnDemand) Decompile(ctx context.Context, operation, entry string, facets bool) (found Decompilation, err error) {
	reply, err := d.ask(ctx, operation, "decompile", canon.MustMarshal(struct {
		Address string `json:"address"`
		Facets  bool   `json:"facets"`
	}{entry, facets}))
	var decoded struct {
		*Decompilation
		Reached []struct {
			Start  int64 `json:"start,string"`
			Length int64 `json:"length"`
		} `json:"reached"`
	}
	if decoded.Decompilation = &found; err == nil {
		err = decodeReply(reply, &decoded)
	}
	for _, r := range decoded.Reached {
		found.Reached = append(found.Reached, builtin.Range{Start: uint64(r.Start), End: uint64(r.Start + r.Length)})
	}
	if err == nil && found.NativeAPI != nil {
		found.NativeAPI, found.ValueFlow, err = completeFacets(found.NativeAPI, found.ValueFlow)
	}
	return found, err
}

// DataType describes a type that an import's prototype uses, or the data at an address in the image.
func (d *OnDemand) DataType(ctx context.Context, params ops.DataTypeParams) (found result.DataType, err error) {
	reply, err := d.ask(ctx, ops.InspectDataType, ops.InspectDataType, canon.MustMarshal(params))
	if err == nil {
		err = decodeReply(reply, &found)
	}
	return found, err
}

// DataTypes lists the annotated types, and those that the prototypes of the imports use.
func (d *OnDemand) DataTypes(ctx context.Context) (rows []result.DataTypeRow, err error) {
	reply, err := d.ask(ctx, ops.ListDataTypes, ops.ListDataTypes, canon.Value("{}"))
	if err == nil {
		err = decodeReply(reply, &rows)
	}
	return rows, err
}

// Variables lists those of the function with an entry in the image.
func (d *OnDemand) Variables(ctx context.Context, entry string) (found result.Variables, err error) {
	reply, err := d.ask(ctx, ops.ListVariables, ops.ListVariables, canon.MustMarshal(ops.AddressParams{Address: entry}))
	if err == nil {
		err = decodeReply(reply, &found)
	}
	return found, err
}

func (d *OnDemand) ask(ctx context.Context, operation, method string, parameters canon.Value) (canon.Value, error) {
	reply, err := askUnder(ctx, &caller{analysis: d.analysis}, d.annotations, method, parameters)
	if refused, ok := errors.AsType[*refusal](err); ok {
		return nil, refused.explain(operation)
	}
	if err != nil {
		return nil, fault.From(err)
	}
	return reply, nil
}
