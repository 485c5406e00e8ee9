package workflow

import (
	"context"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// API is the result of inspect_native_api.
type API struct {
	Procedure           result.ProcedureRef `json:"procedure"`
	Boundary            result.NativeAPI    `json:"boundary"`
	Substeps            []Substep           `json:"substeps"`
	UnsupportedBranches []string            `json:"unsupported_branches"`
	ResidualUnknowns    []string            `json:"residual_unknowns"`
}

// Substep says what one provider operation contributed.
type Substep struct {
	Operation    string   `json:"operation"`
	Status       string   `json:"status"`
	Observations []string `json:"observations"`
}

func inspectAPI(ctx context.Context, r *run, parameters canon.Value) (any, error) {
	var dossier struct {
		Procedure result.ProcedureRef `json:"procedure"`
		NativeAPI result.NativeAPI    `json:"native_api"`
	}
	if _, err := r.ask(ctx, ops.AnalyzeFunction, canon.Object{"procedure": parameters.Get("procedure")}, &dossier); err != nil {
		return nil, err
	}
	api := API{Procedure: dossier.Procedure, Boundary: dossier.NativeAPI, ResidualUnknowns: dossier.NativeAPI.ResidualUnknowns}
	step := Substep{ops.AnalyzeFunction, "completed", []string{"procedure"}}
	if boundary := dossier.NativeAPI.Boundary; boundary == nil {
		api.UnsupportedBranches = []string{dossier.NativeAPI.Reason}
	} else {
		step.Observations = append(step.Observations, "calling_convention", "return_type", "parameters", "jump_tables")
		for _, table := range boundary.JumpTables {
			for _, mapping := range table.Mappings {
				if mapping.CaseValue == nil {
					api.ResidualUnknowns = append(api.ResidualUnknowns, "Which case of the jump at "+table.DispatchAddress+" leads to "+mapping.TargetAddress+"?")
				}
			}
		}
	}
	api.Substeps = []Substep{step}
	return api, nil
}
