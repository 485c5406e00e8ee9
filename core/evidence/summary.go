package evidence

import (
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
)

// Filters select records by exact value. An empty one selects all.
type Filters struct {
	EvidenceID       ID     `json:"evidence_id,omitzero"`
	Operation        string `json:"operation,omitzero"`
	TargetSHA256     string `json:"target_sha256,omitzero"`
	ProfileDigest    string `json:"analysis_profile_digest,omitzero"`
	ProcedureAddress string `json:"procedure_address,omitzero"`
}

// InspectParams holds the arguments that say how to show a bundle, for Inspect.
var InspectParams = []ops.Param{
	{Name: "detail", Enum: []string{"summary", "full"}, Default: `"summary"`, Help: "summary lists the records; full returns them as a bundle"},
	{Name: "filters", Kind: ops.JSON, Help: "Object of exact values for evidence_id, operation, target_sha256, analysis_profile_digest or procedure_address"},
}

// FilterParams are the members of Filters, as arguments.
var FilterParams = []ops.Param{
	{Name: "evidence_id", Help: "Only the record with this id"},
	{Name: "operation", Help: "Only the records of this operation"},
	{Name: "target_sha256", Help: "Only the records about the binary with this digest"},
	{Name: "analysis_profile_digest", Help: "Only the records made under this profile"},
	{Name: "procedure_address", Help: "Only the dossiers of the function at this address"},
}

// Inspect returns the Summary, or the part of the bundle, that normalized InspectParams arguments ask for.
func (b Bundle) Inspect(arguments canon.Value) (canon.Value, error) {
	var f Filters
	given, err := ops.Operation{Name: "filters", Params: FilterParams}.Normalize(arguments.Get("filters"))
	if err == nil {
		err = given.Decode(&f)
	}
	switch {
	case err != nil:
		return nil, err
	case arguments.Get("detail").Text() == "full":
		return canon.Join(b.Select(f)), nil
	}
	return canon.Marshal(b.Summarize(f))
}

// Summary lists a bundle's records without their results.
type Summary struct {
	Kind             string          `json:"kind"`
	Filters          Filters         `json:"filters"`
	TotalRecords     int             `json:"total_retained_records"`
	MatchingRecords  int             `json:"matching_records"`
	UnknownRevisions int             `json:"unknown_revisions"`
	Records          []RecordSummary `json:"records"`
}

// RecordSummary is one row of a Summary.
type RecordSummary struct {
	ID              ID               `json:"evidence_id"`
	Subject         *Subject         `json:"subject"`
	Provider        profile.Provider `json:"provider"`
	Operation       string           `json:"operation"`
	Confidence      string           `json:"confidence"`
	Authority       string           `json:"authority"`
	ProfileDigest   *string          `json:"analysis_profile_digest"`
	Retention       string           `json:"retention"`
	LimitationCount int              `json:"limitation_count"`
	Dossier         DossierSummary   `json:"native_dossier"`
}

// DossierSummary says which function a record describes, if it is a dossier.
type DossierSummary struct {
	Available bool        `json:"available"`
	Reason    string      `json:"reason,omitzero"`
	Address   string      `json:"procedure_address,omitzero"`
	Name      string      `json:"procedure_name,omitzero"`
	ValueFlow canon.Value `json:"value_flow,omitzero"`
}

// Select returns the records that match, with all the unknowns.
func (b Bundle) Select(f Filters) Bundle {
	selected := Bundle{Unknowns: b.Unknowns}
	for _, r := range b.Records {
		if f.match(r) {
			selected.Records = append(selected.Records, r)
		}
	}
	return selected
}

func (f Filters) match(r *Record) bool {
	return (f.EvidenceID == "" || f.EvidenceID == r.ID) &&
		(f.Operation == "" || f.Operation == r.Operation) &&
		(f.TargetSHA256 == "" || r.Subject != nil && f.TargetSHA256 == r.Subject.Digest.SHA256) &&
		(f.ProfileDigest == "" || r.Profile != nil && f.ProfileDigest == r.Profile.Digest) &&
		(f.ProcedureAddress == "" || strings.EqualFold(f.ProcedureAddress, r.summarizeDossier().Address))
}

// Summarize lists the records that match.
func (b Bundle) Summarize(f Filters) Summary {
	s := Summary{Kind: "evidence-bundle-summary", Filters: f, TotalRecords: len(b.Records), UnknownRevisions: len(b.Unknowns)}
	for _, r := range b.Select(f).Records {
		s.Records = append(s.Records, r.Summarize())
	}
	s.MatchingRecords = len(s.Records)
	return s
}

// Summarize describes a record without its result.
func (r *Record) Summarize() RecordSummary {
	s := RecordSummary{
		ID: r.ID, Subject: r.Subject, Provider: r.Provider, Operation: r.Operation, Confidence: r.Confidence, Authority: r.Authority,
		Retention: "complete-record", LimitationCount: len(r.Limitations), Dossier: r.summarizeDossier(),
	}
	if r.Profile != nil {
		s.ProfileDigest = &r.Profile.Digest
	}
	return s
}

func (r *Record) summarizeDossier() DossierSummary {
	if r.Operation != ops.AnalyzeFunction {
		return DossierSummary{Reason: "different-operation"}
	}
	procedure := r.Result.Get("procedure")
	if procedure.Get("address").Text() == "" {
		return DossierSummary{Reason: "unrecognized-result"}
	}
	summary := canon.Object{"status": canon.Quote("unavailable")}
	for name, value := range r.Result.Get("native_value_flow").Members() {
		switch name {
		case "operations":
			summary["status"] = canon.Quote("observed")
		case "reason", "truncated", "omitted_operations_lower_bound", "known_omitted_inputs", "known_omitted_edges":
			summary[name] = value
		}
	}
	return DossierSummary{Available: true, Address: procedure.Get("address").Text(), Name: procedure.Get("name").Text(), ValueFlow: canon.Join(summary)}
}
