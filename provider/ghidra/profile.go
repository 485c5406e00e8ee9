package ghidra

import (
	"cmp"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
)

// parameters are a profile's: the facts of the target and of the engine, and one version
// for each contract that the adapter keeps. A change to what it observes must move one.
type parameters struct {
	TargetKind    string   `json:"target_kind"`
	TargetFormat  string   `json:"target_format"`
	Architecture  string   `json:"architecture"`
	Architectures []string `json:"available_architectures"`

	ImportMode          string `json:"import_mode"`
	AnnotationPolicy    string `json:"annotation_policy"`
	LoadImage           string `json:"load_image_observations"`
	FunctionBody        string `json:"function_body_evidence"`
	FunctionReferences  string `json:"function_references"`
	CallCoverage        string `json:"call_relationship_coverage"`
	DossierCoverage     string `json:"function_dossier_coverage"`
	StringInventory     string `json:"string_inventory_evidence"`
	LocationResolution  string `json:"location_resolution"`
	FileOffsets         string `json:"procedure_file_offset_resolution"`
	InstructionFlow     string `json:"instruction_flow_evidence"`
	InstructionRefs     string `json:"instruction_references"`
	FunctionBoundaries  string `json:"function_boundary_observations"`
	NoReturnRepair      string `json:"no_return_repair"`
	ProcessLaunch       string `json:"process_launch"`
	LostWork            string `json:"lost_work"`
	Outline             string `json:"outline"`
	JumpTables          string `json:"jump_table_evidence"`
	DecompilerJumpLoads bool   `json:"decompiler_jump_loads"`
	Loader              string `json:"loader"`
	Language            string `json:"language_id"`
	Compiler            string `json:"compiler_spec_id"`
	AnalyzerPreset      string `json:"analyzer_preset"`

	engineFacts

	// The rest appear only where they apply.
	Role              string           `json:"executable_role,omitzero"`
	Managed           *bool            `json:"managed,omitzero"`
	DebugFile         string           `json:"debug_file,omitzero"`
	LanguageSelection string           `json:"language_selection,omitzero"`
	EntryPoint        string           `json:"entry_point,omitzero"`
	EntrySeed         string           `json:"entry_seed,omitzero"`
	LoadImageEvidence string           `json:"load_image_evidence,omitzero"`
	AnalysisOptions   *analysisOptions `json:"analysis_options,omitzero"`
}

type analysisOptions struct {
	DisabledAnalyzers []string `json:"disabled_analyzers"`
}

func identity(version string) profile.Provider {
	return profile.Provider{ID: ID, Name: "Ghidra", Version: version}
}

func newProfile(version string, t target.Target, s settings, engine engineFacts) (profile.Profile, error) {
	p := parameters{
		TargetKind:    t.Kind,
		TargetFormat:  t.Format,
		Architecture:  t.Architecture,
		Architectures: t.Architectures,

		ImportMode:          "ephemeral-source-immutable",
		AnnotationPolicy:    "atomic-function-entry-metadata-v1",
		LoadImage:           "source-mappings-entry-context-v2",
		FunctionBody:        "inclusive-ranges-with-handlers-v2",
		FunctionReferences:  "body-entry-and-outline-references-v3",
		CallCoverage:        "calls-through-stubs-and-jumps-v6",
		DossierCoverage:     "observed-facets-and-call-relationships-v3",
		StringInventory:     "defined-and-outline-text-with-tails-v2",
		LocationResolution:  "address-then-one-thing-per-name-v4",
		FileOffsets:         "explicit-unique-target-source-mapping-v3",
		InstructionFlow:     "decoded-return-pcode-v1",
		InstructionRefs:     "incoming-with-outline-without-synthetic-entry-v3",
		FunctionBoundaries:  "ghidra-function-boundary-limitations-v5",
		NoReturnRepair:      "returning-imports-decoded-return-but-go-v3",
		ProcessLaunch:       "inspected-jvm-isolated-v2",
		LostWork:            "processor-time-limits-or-not-kept-v1",
		Outline:             outlineVersion(),
		JumpTables:          "typed-case-default-blocks-v1",
		DecompilerJumpLoads: true,
		Loader:              "auto-from-header",
		Language:            "auto-from-header",
		Compiler:            "auto-default",
		AnalyzerPreset:      "ghidra-default",

		engineFacts: engine,
	}
	switch t.Format {
	case target.PE:
		p.Role, p.Managed = t.Role, &t.Managed
	case target.Raw:
		if s.language != "" {
			return profile.Profile{}, fault.New(fault.ConfigurationInvalid, "%s does not apply to a raw image, whose architecture chooses the language.", languageVariable).
				Remedy("Unset %s.", languageVariable)
		}
		p.Loader, p.LanguageSelection = "BinaryLoader", "caller-supplied-v1"
		language, compiler := rawLanguage(t.Architecture)
		p.Language, p.Compiler = language, cmp.Or(compiler, defaultCompiler)
		p.EntryPoint, p.EntrySeed = t.EntryPoint, "external-entry-and-function-before-analysis-v1"
		p.LoadImageEvidence = "independent-raw-mapping-context-v4"
	}
	if t.Debug != nil {
		p.DebugFile = target.DigestPrefix + t.Debug.SHA256
	}
	if s.language != "" {
		p.Language, p.Compiler, p.LanguageSelection = s.language, cmp.Or(s.compiler, defaultCompiler), "configured-v1"
	}
	if len(s.disabledAnalyzers) > 0 {
		p.AnalyzerPreset += "+disabled:" + strings.Join(s.disabledAnalyzers, ",")
		p.AnalysisOptions = &analysisOptions{s.disabledAnalyzers}
	}
	return profile.New(identity(version), p), nil
}
